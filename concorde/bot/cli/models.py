"""`concorde train` and `concorde evaluate`."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from concorde.bot.cli.options import Column, Device, Lang, Model, RowFormat, Sheet, Words

log = logging.getLogger(__name__)

_USED_BY = {"agreement": "agree", "guesser": "agree", "reinflection": "reinflect"}


def train(
    kind: Annotated[
        Literal["chatbot", "agreement", "reinflection", "guesser", "ranking", "matching", "safety", "situations"],
        typer.Argument(help="What to train."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model folder. If it holds a run, that run resumes.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE...",
            help="Dialogues: tables, JSONL, Telegram's result.json, SRT or lines. For agreement, also sentences. "
            "For reinflection, rows or paradigms.",
        ),
    ] = None,
    faq: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of questions, and answers to give word for word.")
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="What the bot is called.")] = None,
    gender: Annotated[str | None, typer.Option(metavar="WHICH", help="The bot's own: masculine or feminine.")] = None,
    words: Words = None,
    lang: Annotated[
        str | None,
        typer.Option("--lang", metavar="L", help="ru (the default), fr or pl; any for --lexicon or reinflection."),
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lines of lemma TAB form, to serve as the lexicon.")
    ] = None,
    arch: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The default first. Chatbot: pipeline, character. "
            "Agreement: lexicon, concorde, q-concorde, char, bigram, hierarchical. Reinflection: copy, med.",
        ),
    ] = None,
    dev: Annotated[Path | None, typer.Option(metavar="FILE", help="Development data; else some is held out.")] = None,
    minutes: Annotated[float | None, typer.Option(metavar="N", help="When to stop: 10, or the recipe's.")] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="MODEL", help="A model folder to start from, or a language for its shipped one."
        ),
    ] = None,
    recipe: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Sizes, schedule and file shares, in TOML; or large, paper or small."),
    ] = None,
    mask: Annotated[
        bool, typer.Option(help="Hide phone numbers, e-mail addresses and card numbers in dialogues.")
    ] = True,
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a Telegram export, learn only this person's replies.")
    ] = None,
    column: Column = None,
    answer_column: Annotated[str | None, typer.Option(metavar="NAME", help="A table's column of answers.")] = None,
    sheet: Sheet = None,
    row_format: RowFormat = None,
    device: Device = "auto",
) -> None:
    """Train a model into a folder that --model accepts."""
    from concorde.training import api
    from concorde.training.corpus.base import ReadOptions

    api.train(
        kind,
        files or [],
        out,
        faq=faq,
        name=name,
        gender=gender,
        words=words,
        lang=lang,
        lexicon=lexicon,
        arch=arch,
        dev=dev,
        minutes=minutes,
        start=start,
        recipe=recipe,
        reading=ReadOptions(mask, speaker, column, answer_column, sheet, row_format),
        device=device,
    )
    log.info("Done. Try it: concorde %s --model %s", _USED_BY.get(kind, "chat"), out)


def evaluate(
    kind: Annotated[Literal["chatbot", "agreement", "reinflection"], typer.Argument(help="What to measure.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="As for training.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    row_format: RowFormat = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Measure a model on text that it wasn't trained on."""
    from concorde.training import api

    figures = api.evaluate(kind, file, model=model, lang=lang, format=row_format, device=device)
    print(json.dumps(figures) if as_json else "\n".join(_outline(figures)))


def _outline(figures: dict[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in figures.items():
        label = indent + name.replace("_", " ")
        if isinstance(value, dict):
            yield label
            yield from _outline(value, indent + "  ")
        else:
            yield f"{label:<24}{value:>8{'.2f' if isinstance(value, float) else ''}}"
