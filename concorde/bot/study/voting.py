"""What an assessor does, in the browser or in Telegram: get a pair, vote on it, and take a vote back.

A ballot is one pair in one assessor's hands, with its sides drawn. It takes one vote, however often that is sent.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, Self

import sqlalchemy as sa

from concorde.bot.storage.tables import assessors, ballots, now, pairs, studies
from concorde.bot.study.admin import Row, hash_token
from concorde.bot.study.blinding import blind

LONGEST_COMMENT = 2000
CHECK_EVERY = 10
"""At least one pair in this many is a check, while there are checks left."""


@dataclass(frozen=True)
class Ballot:
    """All that an assessor may know about a pair."""

    key: str
    question: str
    left: str
    right: str
    comment: str


@dataclass(frozen=True)
class Screen:
    """Where an assessor stands."""

    ballot: Ballot | None
    """None when there is nothing for them to judge."""
    done: int
    total: int
    last_key: str | None
    """The ballot whose vote can be undone."""


class Booth:
    """One assessor's dealings with their study, within one transaction. Those of one study take turns."""

    def __init__(self, connection: sa.Connection, assessor: Row) -> None:
        self.connection, self.assessor = connection, assessor
        self.study = connection.execute(
            studies.select().where(studies.c.id == assessor.study_id).with_for_update()
        ).one()
        self._mine = ballots.c.assessor_id == assessor.id
        seen = ballots.alias()
        self._new_to_me = ~sa.exists().where(seen.c.assessor_id == assessor.id, seen.c.pair_id == pairs.c.id)

    @classmethod
    def by_token(cls, connection: sa.Connection, token: str) -> Self | None:
        """The booth that a link opens, unless it is wrong or revoked."""
        assessor = connection.execute(assessors.select().where(assessors.c.token_hash == hash_token(token))).first()
        return cls(connection, assessor) if assessor else None

    @classmethod
    def by_telegram(cls, connection: sa.Connection, user_id: int, key: str | None = None) -> Self | None:
        """A Telegram user's booth: the one that a ballot belongs to, or else that of their latest invitation."""
        holds = sa.exists().where(ballots.c.assessor_id == assessors.c.id, ballots.c.key == key)
        theirs = (
            assessors.select()
            .where(assessors.c.telegram_user_id == user_id)
            .order_by(holds.desc(), assessors.c.id.desc())
        )
        assessor = connection.execute(theirs).first()
        return cls(connection, assessor) if assessor else None

    def claim(self, user_id: int) -> bool:
        """Tie the invitation to the first Telegram user who opens it. One person has one voice in a study."""
        here = sa.select(assessors.c.id, assessors.c.telegram_user_id).where(assessors.c.study_id == self.study.id)
        owners = {row.id: row.telegram_user_id for row in self.connection.execute(here)}
        if owners[self.assessor.id] is None and user_id not in owners.values():
            self.connection.execute(
                assessors.update().where(assessors.c.id == self.assessor.id), {"telegram_user_id": user_id}
            )
            return True
        return bool(owners[self.assessor.id] == user_id)

    def show(self) -> Screen:
        """The open ballot, or a new one. Its time runs from now."""
        counted = sa.select(pairs.c.kind, sa.func.count(ballots.c.choice), sa.func.count()).join_from(ballots, pairs)
        mine = self.connection.execute(counted.where(self._mine).group_by(pairs.c.kind)).all()
        done, held = sum(row[1] for row in mine), {row[0]: row[2] for row in mine}
        left = {"real": self._count(self._available()), "check": self._count(self._pairs("check"))}
        # Checks are spread over the real pairs, and stop when those do.
        real, checks = (held.get(kind, 0) + left[kind] for kind in ("real", "check"))
        every = max(1, min(CHECK_EVERY - 1, real // (checks + 1)))
        total = real + max(held.get("check", 0), min(checks, max(real - 1, 0) // every))
        if done == sum(held.values()):
            check_is_due = left["real"] and left["check"] and held.get("real", 0) >= every * (held.get("check", 0) + 1)
            self._deal(self._pairs("check") if check_is_due else self._available())
        ballot = self._open_ballot()
        return Screen(ballot, done, max(total, done + 1) if ballot else done, self._last_key())

    def vote(self, key: str, choice: str, comment: str = "") -> Literal["counted", "repeated", "gone"]:
        """Store a vote. `gone` is a ballot that isn't this assessor's, as when it waited so long that it passed on."""
        ballot = self.connection.execute(ballots.select().where(self._mine, ballots.c.key == key)).first()
        if ballot is None or ballot.choice is not None:
            return "gone" if ballot is None else "repeated"
        vote = {"choice": choice, "voted_at": now(), "comment": comment.strip()}
        self.connection.execute(ballots.update().where(ballots.c.id == ballot.id), vote)
        return "counted"

    def undo(self, key: str) -> bool:
        """Open the last ballot again. Naming it makes a second click harmless."""
        if key != self._last_key():
            return False
        reopened = ballots.update().where(ballots.c.key == key)
        self.connection.execute(
            reopened.values(choice=None, voted_at=None, shown_at=now(), undone=ballots.c.undone + 1)
        )
        return True

    def _pairs(self, kind: str) -> sa.Select[int]:
        return sa.select(pairs.c.id).where(pairs.c.study_id == self.study.id, pairs.c.kind == kind, self._new_to_me)

    def _abandoned(self) -> sa.ColumnElement[bool]:
        return ballots.c.choice.is_(None) & (ballots.c.shown_at < now() - timedelta(minutes=self.study.hold_minutes))

    def _available(self) -> sa.Select[int]:
        left_open = pairs.c.id.in_(sa.select(ballots.c.pair_id).where(self._abandoned()))
        return self._pairs("real").where((pairs.c.taken < self.study.votes_per_pair) | left_open)

    def _count(self, query: sa.Select[int]) -> int:
        return self.connection.execute(sa.select(sa.func.count()).select_from(query.subquery())).scalar_one()

    def _deal(self, among: sa.Select[int]) -> None:
        """Take the pair with the fewest ballots, so an abandoned one is taken from its holder only as a last resort."""
        query = among.add_columns(pairs.c.kind, pairs.c.taken).order_by(pairs.c.taken, pairs.c.shuffle).limit(1)
        if (pair := self.connection.execute(query).first()) is None:
            return
        if pair.kind == "real" and pair.taken >= self.study.votes_per_pair:
            oldest = sa.select(sa.func.min(ballots.c.id)).where(ballots.c.pair_id == pair.id, self._abandoned())
            self.connection.execute(ballots.delete().where(ballots.c.id == self.connection.scalar(oldest)))
        else:
            self.connection.execute(pairs.update().where(pairs.c.id == pair.id).values(taken=pairs.c.taken + 1))
        drawn = {"key": secrets.token_hex(12), "a_is_left": secrets.choice([True, False]), "shown_at": now()}
        self.connection.execute(
            ballots.insert(), {"assessor_id": self.assessor.id, "pair_id": pair.id, "comment": "", "undone": 0, **drawn}
        )

    def _open_ballot(self) -> Ballot | None:
        columns = sa.select(ballots, pairs.c.question, pairs.c.answer_a, pairs.c.answer_b).join_from(ballots, pairs)
        row = self.connection.execute(
            columns.where(self._mine, ballots.c.choice.is_(None)).order_by(ballots.c.id)
        ).first()
        if row is None:
            return None
        self.connection.execute(ballots.update().where(ballots.c.id == row.id), {"shown_at": now()})
        left, right = (row.answer_a, row.answer_b) if row.a_is_left else (row.answer_b, row.answer_a)
        return Ballot(row.key, row.question, blind(left), blind(right), row.comment)

    def _last_key(self) -> str | None:
        voted = sa.select(ballots.c.key).where(self._mine, ballots.c.choice.is_not(None))
        key: str | None = self.connection.scalar(
            voted.order_by(ballots.c.voted_at.desc(), ballots.c.id.desc()).limit(1)
        )
        return key


def forget_telegram_user(connection: sa.Connection, user_id: int) -> None:
    """Cut every tie between a Telegram account and a study. Its votes stay, under the name the lead gave."""
    connection.execute(assessors.update().where(assessors.c.telegram_user_id == user_id), {"telegram_user_id": None})
