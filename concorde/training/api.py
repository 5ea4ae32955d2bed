"""`train` and `evaluate`, as the commands of those names call them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import torch

from concorde.normalizer import ConcordeError
from concorde.pipeline.agreement.inflector import Inflector
from concorde.pipeline.chatbot import Chatbot
from concorde.pipeline.devices import choose_device
from concorde.pipeline.folder import SHIPPED, ModelFolder
from concorde.training.agreement import train_agreement
from concorde.training.chatbot import train_chatbot
from concorde.training.evaluation import evaluate_agreement, evaluate_chatbot
from concorde.training.ranking import train_ranking
from concorde.training.recipe import Recipe
from concorde.training.run import Run

_TRAINERS = {"chatbot": train_chatbot, "agreement": train_agreement, "ranking": train_ranking}
_ARCHITECTURES = {"chatbot": ["pipeline", "character"], "agreement": ["lexicon"], "ranking": ["linear"]}


def train(
    kind: Literal["chatbot", "agreement", "ranking"],
    files: Sequence[str | Path],
    out: str | Path,
    *,
    lang: str = "ru",
    arch: str | None = None,
    dev: str | Path | None = None,
    minutes: float | None = None,
    start: str | Path | None = None,
    recipe: str | Path | None = None,
    device: str = "auto",
) -> Path:
    """Train into the folder `out`, resuming if it holds an earlier run, and return that folder.

    `start` is a model folder to start from, or a language for its shipped model. `minutes` overrides the recipe's.
    """
    if kind not in _TRAINERS:
        raise ConcordeError(f"Can't train {kind!r}; use one of: {', '.join(_TRAINERS)}.")
    if arch is not None and arch not in _ARCHITECTURES[kind]:
        raise ConcordeError(f"There is no {kind} architecture {arch!r}; use: {', '.join(_ARCHITECTURES[kind])}.")
    _check_files(*files, *filter(None, [dev, recipe]))
    plan = Recipe.read(Path(recipe)) if recipe else Recipe()
    if minutes is not None:
        plan = replace(plan, schedule=replace(plan.schedule, minutes=minutes))
    if not plan.schedule.minutes > 0:
        raise ConcordeError(f"Can't train for {plan.schedule.minutes} minutes; give --minutes a number above zero.")
    base = None
    if start is not None:
        shipped = not Path(start).exists() and (SHIPPED / start).is_dir()
        base = ModelFolder.open(SHIPPED / start if shipped else start)
    torch.manual_seed(plan.schedule.seed)
    run = Run(
        files=tuple(map(Path, files)),
        out=Path(out),
        lang=base.lang if base else lang,
        arch=arch,
        dev=Path(dev) if dev else None,
        start=base.path if base else None,
        recipe=plan,
        device=choose_device(device),
    )
    _TRAINERS[kind](run)
    return run.out


def evaluate(
    kind: Literal["chatbot", "agreement"],
    file: str | Path,
    *,
    model: str | Path | None = None,
    lang: str = "ru",
    device: str = "auto",
) -> dict[str, Any]:
    """A model's figures on a file of sentences or dialogues, as plain values ready for JSON."""
    _check_files(file)
    if kind == "agreement":
        return evaluate_agreement(Inflector.load(model, lang=lang, device=device), Path(file))
    if kind == "chatbot":
        return evaluate_chatbot(Chatbot.load(model, lang=lang, device=device), Path(file))
    raise ConcordeError(f"Can't evaluate {kind!r}; use chatbot or agreement.")


def _check_files(*paths: str | Path) -> None:
    for path in map(Path, paths):
        if not path.is_file():
            raise ConcordeError(
                f"{path} is {'a folder; name the files in it' if path.is_dir() else 'not there; check the path'}."
            )
