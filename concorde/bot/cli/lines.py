"""The line commands: one line out for each line in, in order, and a blank line stays blank."""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from concorde.bot.cli.options import Device, Input, Lang, Model
from concorde.bot.output import json_line, one_line

if TYPE_CHECKING:
    from concorde.pipeline.answers import Answer


def normalize(
    file: Input = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Annotated[str, typer.Option(hidden=True)] = "auto",  # every command takes it; this one runs no network
) -> None:
    """Turn each line into lemmas, with spaces between the tokens."""
    from concorde.normalizer import get_normalizer

    if model is not None:
        from concorde.pipeline.folder import ModelFolder

        lang = ModelFolder.open(model).lang
    normalizer = get_normalizer(lang)
    map_lines(file, lang, lambda lines: [" ".join(normalizer.normalize(line)) for line in lines], 512)


def agree(file: Input = None, lang: Lang = "ru", model: Model = None, device: Device = "auto") -> None:
    """Inflect each line of lemmas. A line may start with a question and a TAB."""
    from concorde.pipeline.agreement.inflector import Inflector

    inflector = Inflector.load(model, lang=lang, device=device)

    def texts(lines: Sequence[str]) -> list[str]:
        fields = [line.rstrip().rpartition("\t") for line in lines]
        return inflector.agree_batch([lemmas for _, _, lemmas in fields], [question for question, _, _ in fields])

    map_lines(file, inflector.normalizer.lang, texts, 2048)


def as_line(found: "Answer", explain: bool) -> str:
    """An answer as one line of output."""
    return json_line(found.to_dict()) if explain else one_line(found.reply)


def map_lines(file: Path | None, lang: str, convert: Callable[[Sequence[str]], Iterable[str]], at_once: int) -> None:
    """Print what `convert` makes of the lines that aren't blank, a batch at a time; typed lines go one by one."""
    from concorde.pipeline.files.lines import read_lines

    file = None if file == Path("-") else file
    lines = read_lines(file, lang)
    while batch := list(islice(lines, 1 if file is None and sys.stdin.isatty() else at_once)):
        results = iter(convert([line for line in batch if line.strip()]))
        print("\n".join(next(results) if line.strip() else "" for line in batch), flush=True)
