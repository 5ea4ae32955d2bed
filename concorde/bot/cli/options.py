"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from concorde.pipeline import answers

Input = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="Lines to read; standard input if left out.", show_default=False)
]
Lang = Annotated[str, typer.Option("--lang", metavar="L", help="The language of the shipped model: ru, fr or pl.")]
Model = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A trained model folder, instead of the shipped one.")
]
Device = Annotated[str, typer.Option("--device", metavar="NAME", help="auto, cpu, cuda or cuda:N.")]
System = Annotated[
    answers.System | None,
    typer.Option("--system", help="What answers: the whole pipeline (the default), or one of its baselines."),
]
Db = Annotated[
    str | None,
    typer.Option(
        "--db", metavar="URL", envvar="CONCORDE_DB", help="A SQLAlchemy URL; else a file in your data folder."
    ),
]
Host = Annotated[str, typer.Option("--host", metavar="ADDRESS", help="The address to listen on.")]
Port = Annotated[int, typer.Option("--port", metavar="N", help="The port to listen on.")]
Column = Annotated[
    str | None, typer.Option("--column", metavar="NAME", help="A table's column of questions, by name or number.")
]
Sheet = Annotated[str | None, typer.Option("--sheet", metavar="NAME", help="A workbook's sheet.")]
SpeakerGender = Annotated[
    str | None,
    typer.Option("--speaker-gender", metavar="GENDER", help="Of я: masculine or feminine.", rich_help_panel="Style"),
]
ListenerGender = Annotated[
    str | None,
    typer.Option(
        "--listener-gender", metavar="GENDER", help="Of ты or вы: masculine or feminine.", rich_help_panel="Style"
    ),
]
Address = Annotated[
    str | None, typer.Option("--address", metavar="FORM", help="ты (informal) or вы (formal).", rich_help_panel="Style")
]
Tense = Annotated[
    str | None, typer.Option("--tense", metavar="TENSE", help="past, present or future.", rich_help_panel="Style")
]
Words = Annotated[Path | None, typer.Option("--words", metavar="FILE", help="A list that adds or corrects words.")]
RowFormat = Annotated[
    Literal["rows", "sigmorphon", "unimorph"] | None,
    typer.Option("--format", help="Of reinflection files, where their names and columns don't tell."),
]
