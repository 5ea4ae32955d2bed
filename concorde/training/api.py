"""`train` and `evaluate`, as the commands of those names call them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import torch

from concorde.normalizer import ConcordeError, check_language
from concorde.normalizer.listed import pack_list
from concorde.pipeline import cluster
from concorde.pipeline.agreement import base as agreement
from concorde.pipeline.agreement.architectures import ARCHITECTURES
from concorde.pipeline.agreement.inflector import Inflector
from concorde.pipeline.chatbot import Chatbot
from concorde.pipeline.devices import choose_device
from concorde.pipeline.files.lines import read_lines
from concorde.pipeline.folder import LANGUAGE_CODE, MANIFEST, SHIPPED, ModelFolder, write_atomically
from concorde.pipeline.lexicon import stored_list
from concorde.pipeline.reinflection import inputs
from concorde.pipeline.reinflection.reinflector import Reinflector
from concorde.pipeline.reinflection.rows import Format, read_rows
from concorde.training.agreement.train import train_agreement
from concorde.training.chatbot import train_chatbot
from concorde.training.corpus.base import ReadOptions
from concorde.training.evaluation import evaluate_agreement, evaluate_chatbot
from concorde.training.fittings import Fittings
from concorde.training.guesser import train_guesser
from concorde.training.matching import train_matching
from concorde.training.ranking import train_ranking
from concorde.training.recipe import Recipe
from concorde.training.reinflection import evaluate_reinflection, train_reinflection
from concorde.training.run import Run
from concorde.training.safety import train_safety
from concorde.training.situations import train_situations

_TRAINERS = {
    "chatbot": train_chatbot,
    "agreement": train_agreement,
    "reinflection": train_reinflection,
    "guesser": train_guesser,
    "safety": train_safety,
    "situations": train_situations,
    "ranking": train_ranking,
    "matching": train_matching,
}
_ARCHITECTURES: dict[str, Sequence[str]] = {
    "chatbot": ["pipeline", "character"],
    "agreement": ARCHITECTURES,
    "reinflection": inputs.ARCHITECTURES,
    "guesser": ["copy"],
    "safety": ["linear"],
    "situations": ["lstm"],
    "ranking": ["linear"],
    "matching": ["linear"],
}


def train(
    kind: Literal["chatbot", "agreement", "reinflection", "guesser", "ranking", "matching", "safety", "situations"],
    files: Sequence[str | Path],
    out: str | Path,
    *,
    faq: str | Path | None = None,
    name: str | None = None,
    gender: str | None = None,
    words: str | Path | None = None,
    lang: str | None = None,
    lexicon: str | Path | None = None,
    arch: str | None = None,
    dev: str | Path | None = None,
    minutes: float | None = None,
    start: str | Path | None = None,
    recipe: str | Path | None = None,
    reading: ReadOptions | None = None,
    device: str = "auto",
) -> Path:
    """Train into the folder `out`, resuming if it holds an earlier run, and return that folder.

    `start` is a model folder to start from, or a language for its shipped model. `minutes` overrides the recipe's.
    `lang` is that of `start` or `out` if either is a model, and Russian unless given.
    """
    if kind not in _TRAINERS:
        raise ConcordeError(f"Can't train {kind!r}; use one of: {', '.join(_TRAINERS)}.")
    if arch is not None and arch not in _ARCHITECTURES[kind]:
        raise ConcordeError(f"There is no {kind} architecture {arch!r}; use: {', '.join(_ARCHITECTURES[kind])}.")
    if (faq or name or gender) and (kind != "chatbot" or arch == "character"):
        raise ConcordeError("--faq, --name and --gender are for the pipeline; use `train chatbot` with no --arch.")
    if not (files or faq or name or gender or words):
        raise ConcordeError(
            f"There is nothing to train on; give at least one FILE{', or --faq' * (kind == 'chatbot')}."
        )
    _check_files(*files, *filter(None, [dev, faq, words, lexicon]))
    plan = _choose_recipe(kind, recipe, arch, Path(out))
    if minutes is not None:
        plan = replace(plan, schedule=replace(plan.schedule, minutes=minutes))
    if not plan.schedule.minutes > 0:
        raise ConcordeError(f"Can't train for {plan.schedule.minutes} minutes; give --minutes a number above zero.")
    base = None
    if start is not None:
        shipped = not Path(start).exists() and (SHIPPED / start).is_dir()
        base = ModelFolder.open(SHIPPED / start if shipped else start)
    torch.manual_seed(plan.schedule.seed)
    with _own_copy(Path(out)) as folder:
        earlier = ModelFolder.open(folder) if (folder / MANIFEST).exists() else None
        lang = base.lang if base else lang or (earlier.lang if earlier else "ru")
        run = Run(
            files=tuple(map(Path, files)),
            out=folder,
            lang=lang,
            arch=arch,
            dev=Path(dev) if dev else None,
            start=base.path if base else None,
            recipe=plan,
            device=choose_device(device),
            reading=reading or ReadOptions(),
            lexicon=_choose_lexicon(kind, lexicon, lang, earlier if earlier and earlier.parts else base),
        )
        fittings = Fittings.read(run, faq, name, gender, words)  # first, so that a mistake costs no time
        if files:
            _TRAINERS[kind](run)
        fittings.install(run)
    return Path(out)


def evaluate(
    kind: Literal["chatbot", "agreement", "reinflection"],
    file: str | Path,
    *,
    model: str | Path | None = None,
    lang: str = "ru",
    format: Format | None = None,
    device: str = "auto",
) -> dict[str, Any]:
    """A model's figures on a file of sentences, dialogues or rows, as plain values ready for JSON."""
    _check_files(file)
    if kind == "agreement":
        return evaluate_agreement(Inflector.load(model, lang=lang, device=device), Path(file))
    if kind == "chatbot":
        return evaluate_chatbot(Chatbot.load(model, lang=lang, device=device), Path(file))
    if kind == "reinflection":
        reinflector = Reinflector.load(model, lang=lang, device=device)
        return evaluate_reinflection(reinflector, read_rows(Path(file), reinflector.lang, format, directed=True))
    raise ConcordeError(f"Can't evaluate {kind!r}; use chatbot, agreement or reinflection.")


@contextmanager
def _own_copy(out: Path) -> Iterator[Path]:
    """The first process trains into `out`. Each other one works on a passing copy, so machines need share no disk."""
    place, files = cluster.join(), {}
    if place.leads and place.size > 1 and (out / MANIFEST).exists():
        files = {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}
    files = cluster.broadcast(files)
    if place.leads:
        files.clear()
        yield out
        return
    with TemporaryDirectory() as folder:
        while files:
            name, content = files.popitem()
            write_atomically(folder / name, content)
        yield Path(folder)


def _choose_recipe(kind: str, name: str | Path | None, arch: str | None, out: Path) -> Recipe:
    """The recipe that is named. Without one, the networks that `small` has tables for train by those."""
    earlier = ModelFolder.open(out) if (out / MANIFEST).exists() else None
    default = _ARCHITECTURES[kind][0]
    arch = arch or (earlier.architecture(kind, default) if earlier and kind in earlier.parts else default)
    name = name or ("small" if arch in (*ARCHITECTURES[1:], *inputs.ARCHITECTURES) else None)
    return Recipe.read(name, arch) if name else Recipe()


def _choose_lexicon(kind: str, path: str | Path | None, lang: str, model: ModelFolder | None) -> bytes | None:
    """The list that is given, or that of the model which training goes on from. None for a built-in lexicon."""
    stored = stored_list(model) if model else None
    if path is None:
        if stored is None and not (kind == "reinflection" and LANGUAGE_CODE.fullmatch(lang)):  # that needs no lexicon
            check_language(lang)
        return stored
    if kind != "agreement" or not LANGUAGE_CODE.fullmatch(lang):
        raise ConcordeError("--lexicon is for `train agreement`, with a --lang of two or three letters, such as cs.")
    given = pack_list(read_lines(Path(path), lang), str(path))
    if model and given != stored and agreement.PART in model.parts:
        raise ConcordeError(f"{model.path} was trained with another lexicon; choose a new --out, and no --from.")
    return given


def _check_files(*paths: str | Path) -> None:
    for path in map(Path, paths):
        if not path.is_file():
            raise ConcordeError(
                f"{path} is {'a folder; name the files in it' if path.is_dir() else 'not there; check the path'}."
            )
