"""What the lead does: making a study, inviting assessors, and revoking their links."""

import hashlib
import random
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, count
from typing import Any

import sqlalchemy as sa

from concorde.bot.storage.tables import assessors, ballots, now, pairs, studies
from concorde.bot.study.blinding import blind
from concorde.bot.study.sources import Check, Entrant
from concorde.normalizer import ConcordeError

TOKEN_BYTES = 24
"""An invitation is 32 characters, which fits the 64 that a Telegram start link may carry."""
CHOICES = ("left", "right", "tie", "neither")

Row = sa.Row[Any]


@dataclass(frozen=True)
class Design:
    """How a study is run."""

    lang: str = "ru"
    choices: tuple[str, ...] = CHOICES
    votes_per_pair: int = 3
    hold_minutes: int = 15
    """After this long without a vote, a pair may go to someone else."""
    instructions: str = ""
    note: str = ""


def check_name_is_free(connection: sa.Connection, name: str) -> None:
    """Refuse to replace a study, and its votes with it."""
    if connection.execute(sa.select(studies.c.id).where(studies.c.name == name)).first():
        raise ConcordeError(f"There is already a study named {name!r}; choose another name.")


def create(
    connection: sa.Connection,
    name: str,
    design: Design,
    questions: Sequence[str],
    entrants: Sequence[Entrant],
    checks: Sequence[Check] = (),
) -> tuple[int, int]:
    """Freeze a study. Return how many pairs are to be judged, and how many are identical and so already ties."""
    check_name_is_free(connection, name)
    systems = [{"label": entrant.label, "source": entrant.source} for entrant in entrants]
    values = {"name": name, "created_at": now(), "systems": systems, **vars(design)}
    study_id = connection.execute(studies.insert().returning(studies.c.id), values).scalar_one()
    shown = {entrant.label: list(map(blind, entrant.answers)) for entrant in entrants}
    rows = [
        (
            "identical" if shown[a.label][i] == shown[b.label][i] else "real",
            question,
            a.label,
            b.label,
            a.answers[i],
            b.answers[i],
        )
        for i, question in enumerate(questions)
        for a, b in combinations(entrants, 2)
    ]
    rows += [("check", check.question, "better", "worse", check.better, check.worse) for check in checks]
    columns, order = ("kind", "question", "system_a", "system_b", "answer_a", "answer_b"), random.SystemRandom()
    connection.execute(
        pairs.insert(),
        [
            {"study_id": study_id, "taken": 0, "shuffle": place, **dict(zip(columns, row, strict=True))}
            for row, place in zip(rows, order.sample(range(len(rows)), len(rows)), strict=True)
        ],
    )
    return sum(row[0] == "real" for row in rows), sum(row[0] == "identical" for row in rows)


def find(connection: sa.Connection, name: str, *, lock: bool = False) -> Row:
    """A study by its name. With `lock`, its assessors wait until the transaction ends."""
    query = studies.select().where(studies.c.name == name)
    if study := connection.execute(query.with_for_update() if lock else query).first():
        return study
    names = ", ".join(connection.scalars(sa.select(studies.c.name).order_by(studies.c.id))) or "none yet"
    raise ConcordeError(f"There is no study named {name!r} in this database; its studies are: {names}.")


def invite(connection: sa.Connection, study_name: str, name: str | None = None) -> tuple[str, str]:
    """An assessor's name and new token. A name already there keeps its votes, and its old link stops working."""
    study, token = find(connection, study_name, lock=True), secrets.token_urlsafe(TOKEN_BYTES)
    taken = set(connection.scalars(sa.select(assessors.c.name).where(assessors.c.study_id == study.id)))
    name = name or next(numbered for i in count(len(taken) + 1) if (numbered := f"assessor-{i}") not in taken)
    link = {"token_hash": hash_token(token), "telegram_user_id": None}
    if name in taken:
        connection.execute(assessors.update().where(assessors.c.study_id == study.id, assessors.c.name == name), link)
    else:
        connection.execute(assessors.insert(), {"study_id": study.id, "name": name, **link})
    return name, token


def revoke(connection: sa.Connection, study_name: str, who: str) -> str:
    """End a link, given by its assessor's name or by itself, and return that name. Their votes stay."""
    study, token = find(connection, study_name, lock=True), who.rstrip("/").replace("=", "/").rpartition("/")[2]
    named = (assessors.c.name == who) | (assessors.c.token_hash == hash_token(token))
    ended = (
        assessors.update().where(assessors.c.study_id == study.id, named).values(token_hash=None, telegram_user_id=None)
    )
    if not (assessor := connection.execute(ended.returning(assessors.c.id, assessors.c.name)).first()):
        raise ConcordeError(f"The study {study_name!r} has no such assessor or link; its report lists the names.")
    unanswered = ballots.delete().where(ballots.c.assessor_id == assessor.id, ballots.c.choice.is_(None))
    freed = connection.scalars(unanswered.returning(ballots.c.pair_id)).all()
    connection.execute(pairs.update().where(pairs.c.id.in_(freed)).values(taken=pairs.c.taken - 1))
    return str(assessor.name)


def hash_token(token: str) -> str:
    """Only this is stored, so a copy of the database opens no one's link."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
