"""`concorde study`."""

import json
import logging
import re
from pathlib import Path
from typing import Annotated

import typer

from concorde.bot.cli.options import Db, Device, Lang, Model
from concorde.bot.output import open_output
from concorde.normalizer import ConcordeError

log = logging.getLogger(__name__)
app = typer.Typer(help="Blind comparisons of two or more systems by assessors.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The study's name.")]


@app.command()
def create(
    name: Name,
    questions: Annotated[Path, typer.Option(metavar="FILE", help="One question a line.")],
    system: Annotated[
        list[str],
        typer.Option(metavar="LABEL=SOURCE", help="A system's name, a model folder or a file of answers. Two or more."),
    ],
    votes: Annotated[
        int, typer.Option("--votes", "--votes-per-pair", metavar="N", min=1, max=1000, help="Assessors for each pair.")
    ] = 3,
    tie: Annotated[bool, typer.Option(help="Whether assessors may call a tie.")] = True,
    neither: Annotated[bool, typer.Option(help="Whether they may say that both are bad.")] = True,
    forced_choice: Annotated[
        bool, typer.Option("--forced-choice", help="Allow neither of those, as in the paper.")
    ] = False,
    checks: Annotated[Path | None, typer.Option(metavar="FILE", help="Lines of question TAB better TAB worse.")] = None,
    hold_minutes: Annotated[
        int, typer.Option(metavar="N", min=0, max=10**6, help="When an unanswered pair may pass on.")
    ] = 15,
    instructions: Annotated[
        str, typer.Option(metavar="TEXT", help="What assessors read, instead of the standard text.")
    ] = "",
    note: Annotated[str, typer.Option(metavar="TEXT", help="A line for the top of the report.")] = "",
    db: Db = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Make a study, freezing each system's answers."""
    from concorde.bot.storage.database import Database
    from concorde.bot.study import admin, sources

    allowed = {"tie": tie and not forced_choice, "neither": neither and not forced_choice}
    choices = tuple(choice for choice in admin.CHOICES if allowed.get(choice, True))
    known = sources.read_checks(checks, lang) if checks else []
    with Database(db) as database:
        database.transact(admin.check_name_is_free, name)
        asked, entrants = sources.gather(questions, system, model=model, lang=lang, device=device)
        design = admin.Design(lang, choices, votes, hold_minutes, instructions, note)
        real, identical = database.transact(admin.create, name, design, asked, entrants, known)
    print(
        f"Study {name}: {real} pairs to judge, {identical} identical, {len(known)} checks; {real * votes} votes wanted."
    )
    log.info("Next: `concorde study invite %s` for each assessor, and `concorde serve`.", name)


@app.command()
def invite(
    name: Name,
    assessor: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="WHO", help="The assessor's name in the report. Used again, it replaces their link."
        ),
    ] = None,
    base_url: Annotated[
        str, typer.Option(metavar="URL", help="Where assessors reach `concorde serve`.")
    ] = "http://127.0.0.1:8000",
    bot: Annotated[
        str | None, typer.Option(metavar="@NAME", help="Your Telegram bot, to get a link into it too.")
    ] = None,
    db: Db = None,
) -> None:
    """Print a personal link for one assessor."""
    from concorde.bot.storage.database import Database
    from concorde.bot.study import admin

    if not re.match(r"https?://[^/\s]", base_url):
        raise ConcordeError("--base-url is not a web address; start it with https:// or http://.")
    with Database(db, must_exist=True) as database:
        assessor, token = database.transact(admin.invite, name, assessor)
    print(f"{base_url.rstrip('/')}/s/{token}")
    print(
        f"https://t.me/{bot.removeprefix('@')}?start={token}" if bot else f"In Telegram, send the bot: /start {token}"
    )
    log.info("This is %s's invitation. It can't be shown again, only replaced.", assessor)


@app.command()
def revoke(
    name: Name,
    assessor: Annotated[str, typer.Argument(metavar="WHO", help="The assessor's name, or their link.")],
    db: Db = None,
) -> None:
    """End an assessor's link. Their votes stay; `report --exclude` leaves them out."""
    from concorde.bot.storage.database import Database
    from concorde.bot.study import admin

    with Database(db, must_exist=True) as database:
        log.info("%s's link no longer works.", database.transact(admin.revoke, name, assessor))


@app.command()
def report(
    name: Name,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one HTML file with charts.")] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="WHO", help="Leave out an assessor's votes. Repeatable.")
    ] = None,
    db: Db = None,
) -> None:
    """Say what the votes so far prove."""
    from concorde.bot.storage.database import Database
    from concorde.bot.study import rendering
    from concorde.bot.study.report import build_report

    with Database(db, must_exist=True) as database, database.reading() as connection:
        figures = build_report(connection, name, exclude or ())
    if html:
        with open_output(html, sparing=database.name) as stream:
            stream.write(rendering.as_html(figures))
    if as_json:
        print(json.dumps(figures, ensure_ascii=False, indent=2))
    elif not html:
        rendering.print_report(figures)


@app.command()
def export(
    name: Name,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="A .csv or .jsonl file.")],
    db: Db = None,
) -> None:
    """Write the raw votes."""
    from concorde.bot.storage.database import Database
    from concorde.bot.study import admin, votes

    with Database(db, must_exist=True) as database, database.reading() as connection:
        votes.export_votes(votes.read_votes(connection, admin.find(connection, name)), output, database.name)
