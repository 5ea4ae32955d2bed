"""`concorde answer`: lines to standard output, or a table to a table."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from concorde.bot.cli.lines import as_line, map_lines
from concorde.bot.cli.options import (
    Address,
    Column,
    Device,
    Lang,
    ListenerGender,
    Model,
    Sheet,
    SpeakerGender,
    System,
    Tense,
)
from concorde.normalizer import ConcordeError
from concorde.pipeline.style.base import Style

MOST_BEST = 10


def answer(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Lines, or with -o a table; standard input if left out.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write a table: .xlsx, .csv, .tsv, .jsonl or .txt."),
    ] = None,
    column: Column = None,
    sheet: Sheet = None,
    conversation: Annotated[
        str | None, typer.Option(metavar="NAME", help="A column whose equal values make rows one conversation.")
    ] = None,
    confidence: Annotated[bool, typer.Option("--confidence", help="Add a column with each reply's score.")] = False,
    origin: Annotated[
        bool, typer.Option("--origin", help="Add a column that says where each reply came from.")
    ] = False,
    n_best: Annotated[int, typer.Option(metavar="N", min=1, max=MOST_BEST, help="Give the N best replies.")] = 1,
    separator: Annotated[
        str | None, typer.Option(metavar="MARK", help="Between a CSV's cells; else the input's, or Excel's.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Print a JSON object with each stage of the reply.")
    ] = False,
    system: System = None,
    mmi: Annotated[bool, typer.Option("--mmi/--no-mmi", help="Whether the ranking uses the backward score.")] = True,
    speaker_gender: SpeakerGender = None,
    listener_gender: ListenerGender = None,
    address: Address = None,
    tense: Tense = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Reply to each line or row, independently of the others."""
    from concorde.pipeline.files.lines import extension
    from concorde.pipeline.files.table import TABLES

    style = Style.parse(speaker_gender, listener_gender, address, tense)
    if output is None and file is not None and extension(file) in TABLES:
        raise ConcordeError(f"{file} is a table; say where the answers go, as in -o answers{extension(file)}.")
    if output is None and (
        column or sheet or conversation or separator or (not explain and (confidence or origin or n_best > 1))
    ):
        raise ConcordeError("That option is about a table's columns; add -o FILE.")
    if output is None and os.environ.get("WORLD_SIZE", "1") != "1":
        raise ConcordeError("Several processes would each print every answer; add -o FILE.")
    if output is not None and explain:
        raise ConcordeError("--explain prints to standard output; with -o, use --confidence, --origin or --n-best.")
    from concorde.bot.batch.job import TableOptions, answer_table
    from concorde.pipeline.chatbot import Chatbot

    chatbot = Chatbot.load(model, lang=lang, device=device)

    def replies(messages: Sequence[str]) -> list[str]:
        return [
            as_line(found, explain)
            for found in chatbot.answer(messages, system=system, mmi=mmi, n_best=n_best, style=style)
        ]

    if output is None:
        map_lines(file, chatbot.lang, replies, chatbot.batch_size)
        return
    options = TableOptions(column, sheet, conversation, confidence, origin, n_best, separator, system, mmi, style)
    with _as_file(file) as source:
        answer_table(chatbot, source, output, options)


@contextmanager
def _as_file(file: Path | None) -> Iterator[Path]:
    """A table is read more than once, so standard input is first copied."""
    if file is not None and file != Path("-"):
        yield file
        return
    with TemporaryDirectory() as folder:
        with (copy := Path(folder) / "input.txt").open("wb") as stream:
            shutil.copyfileobj(sys.stdin.buffer, stream)
        yield copy
