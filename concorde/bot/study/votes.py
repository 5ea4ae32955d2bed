"""A study's raw votes, with the systems named again, and their export."""

import csv
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from concorde.bot.output import inert, json_line, open_output
from concorde.bot.storage.tables import assessors, ballots, pairs
from concorde.bot.study.admin import Row
from concorde.normalizer import ConcordeError


class Vote(NamedTuple):
    """One vote. A pair of identical answers is one tie that nobody cast."""

    pair: int
    kind: str
    question: str
    system_a: str
    system_b: str
    answer_a: str
    answer_b: str
    outcome: str
    """`a`, `b`, `tie` or `neither`."""
    winner: str | None = None
    assessor: str | None = None
    choice: str | None = None
    left_system: str | None = None
    seconds: float | None = None
    voted_at: str | None = None
    undone: int = 0
    comment: str = ""


def read_votes(connection: sa.Connection, study: Row) -> list[Vote]:
    """The identical pairs, and then every vote in the order it was cast."""
    pair = [pairs.c.id, *(pairs.c[name] for name in Vote._fields[1:7])]
    identical = sa.select(*pair).where(pairs.c.study_id == study.id, pairs.c.kind == "identical").order_by(pairs.c.id)
    votes = [Vote._make([*row, "tie", *Vote._field_defaults.values()]) for row in connection.execute(identical)]
    ballot = (ballots.c[name] for name in ("choice", "a_is_left", "shown_at", "voted_at", "undone", "comment"))
    cast = sa.select(*pair, assessors.c.name, *ballot).select_from(ballots.join(pairs).join(assessors))
    cast = cast.where(pairs.c.study_id == study.id, ballots.c.choice.is_not(None)).order_by(ballots.c.voted_at)
    for row in connection.execute(cast):
        sides = {"left": "a", "right": "b"} if row.a_is_left else {"left": "b", "right": "a"}
        systems, outcome = {"a": row.system_a, "b": row.system_b}, sides.get(row.choice, row.choice)
        seconds = round((row.voted_at - row.shown_at).total_seconds(), 2)
        who = [outcome, systems.get(outcome), row.name, row.choice, systems[sides["left"]]]
        votes.append(Vote._make([*row[:7], *who, seconds, _iso(row.voted_at), row.undone, row.comment]))
    return votes


def export_votes(votes: Sequence[Vote], path: Path, database: str | None) -> None:
    """Write JSONL, or CSV that Excel opens right, by the file's extension."""
    if (kind := path.suffix.lower()) not in (".csv", ".jsonl"):
        raise ConcordeError(f"Can't tell the format of {path}; name it .csv or .jsonl.")
    with open_output(path, sparing=database, encoding="utf-8-sig" if kind == ".csv" else "utf-8") as stream:
        if kind == ".csv":
            csv.writer(stream).writerows([Vote._fields, *(map(_inert, vote) for vote in votes)])
        else:
            stream.writelines(json_line(vote._asdict()) + "\n" for vote in votes)


def _iso(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


def _inert(value: object) -> object:
    return inert(value) if isinstance(value, str) else value
