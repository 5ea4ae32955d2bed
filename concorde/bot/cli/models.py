"""`concorde train` and `concorde evaluate`."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from concorde.bot.cli.options import Device, Lang, Model

log = logging.getLogger(__name__)


def train(
    kind: Annotated[Literal["chatbot", "agreement", "ranking"], typer.Argument(help="What to train.")],
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="Dialogues (.jsonl); for agreement also sentences; for ranking, labels."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model folder. If it holds a run, that run resumes.")],
    lang: Lang = "ru",
    arch: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a chatbot: pipeline (the default) or character.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(metavar="FILE", help="Development data; else some is held out.")] = None,
    minutes: Annotated[float | None, typer.Option(metavar="N", help="When to stop: 10, or the recipe's.")] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="A model folder to start from, or ru for the shipped one."),
    ] = None,
    recipe: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Sizes, schedule and file shares, in TOML.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Train a model into a folder that --model accepts."""
    from concorde.training import api

    api.train(
        kind, files, out, lang=lang, arch=arch, dev=dev, minutes=minutes, start=start, recipe=recipe, device=device
    )
    log.info("Done. Try it: concorde %s --model %s", "agree" if kind == "agreement" else "chat", out)


def evaluate(
    kind: Annotated[Literal["chatbot", "agreement"], typer.Argument(help="What to measure.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Dialogues (.jsonl); for agreement also sentences.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Measure a model on text that it wasn't trained on."""
    from concorde.training import api

    figures = api.evaluate(kind, file, model=model, lang=lang, device=device)
    print(json.dumps(figures) if as_json else "\n".join(_outline(figures)))


def _outline(figures: dict[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in figures.items():
        label = indent + name.replace("_", " ")
        if isinstance(value, dict):
            yield label
            yield from _outline(value, indent + "  ")
        else:
            yield f"{label:<24}{value:>8{'.2f' if isinstance(value, float) else ''}}"
