"""`concorde log`."""

import logging
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from concorde.bot.cli.options import Db
from concorde.bot.output import json_line, open_output

app = typer.Typer(help="Export or prune the bot's log of exchanges.")


@app.command()
def export(
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Standard output if left out.")
    ] = None,
    liked: Annotated[bool, typer.Option("--liked", help="Only the replies that got a thumbs-up.")] = False,
    db: Db = None,
) -> None:
    """Write the log as JSONL that `concorde train` reads."""
    from concorde.bot.storage import log
    from concorde.bot.storage.database import Database

    with Database(db, must_exist=True) as database, open_output(output, sparing=database.name) as stream:
        stream.writelines(json_line(record) + "\n" for record in log.export(database, liked_only=liked))


@app.command()
def prune(
    days: Annotated[
        float, typer.Option("--days", "--older-than", metavar="N", min=0, max=36500, help="How many days to keep.")
    ],
    db: Db = None,
) -> None:
    """Erase the exchanges older than a number of days."""
    from concorde.bot.storage import log
    from concorde.bot.storage.database import Database

    with Database(db, must_exist=True) as database:
        logging.getLogger(__name__).info("Exchanges erased: %d.", log.prune(database, timedelta(days=days)))
