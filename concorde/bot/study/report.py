"""A study's report, as plain values. The terminal, JSON and HTML all show this one structure."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from statistics import median
from typing import Any

import numpy as np
import sqlalchemy as sa

from concorde.bot.storage.tables import assessors, pairs
from concorde.bot.study import admin, statistics
from concorde.bot.study.votes import Vote, read_votes
from concorde.normalizer import ConcordeError

EXAMPLES = 5

Figures = dict[str, Any]


def build_report(connection: sa.Connection, name: str, excluded: Collection[str] = ()) -> Figures:
    """The report on a study, leaving out the votes of the `excluded` assessors."""
    study = admin.find(connection, name)
    people = connection.execute(
        assessors.select().where(assessors.c.study_id == study.id).order_by(assessors.c.id)
    ).all()
    if unknown := set(excluded) - {person.name for person in people}:
        raise ConcordeError(f"The study {name!r} has no assessor {min(unknown)!r}; its report lists the names.")
    everything = read_votes(connection, study)
    votes = [vote for vote in everything if vote.kind != "check" and vote.assessor not in excluded]
    cast = [vote for vote in votes if vote.assessor]
    labels = [system["label"] for system in study.systems]
    comparisons = [
        compare(a, b, [vote for vote in votes if (vote.system_a, vote.system_b) == (a, b)])
        for a, b in combinations(labels, 2)
    ]
    for comparison, adjusted in zip(comparisons, statistics.holm([one["p_value"] for one in comparisons]), strict=True):
        comparison |= {"p_adjusted": adjusted, "verdict": _verdict(comparison, adjusted)}
    to_judge = (
        connection.scalar(sa.select(sa.func.count()).where(pairs.c.study_id == study.id, pairs.c.kind == "real")) or 0
    )
    by_person: dict[str | None, list[Vote]] = {}
    for vote in everything:
        by_person.setdefault(vote.assessor, []).append(vote)
    return {
        "study": study.name,
        "note": study.note,
        "created": study.created_at.date().isoformat(),
        "systems": study.systems,
        "votes": len(cast),
        "votes_wanted": to_judge * study.votes_per_pair,
        "comparisons": comparisons,
        "krippendorff_alpha": statistics.krippendorff_alpha([(str(v.assessor), v.pair, v.outcome) for v in cast]),
        "side_bias": _side_bias(cast),
        "bradley_terry": _strengths(labels, cast) if len(labels) > 2 else None,
        "assessors": [
            {"name": one.name, "revoked": one.token_hash is None, "excluded": one.name in excluded}
            | _diligence(by_person.get(one.name, []))
            for one in people
        ],
    }


def compare(a: str, b: str, votes: Sequence[Vote]) -> Figures:
    """The figures for two systems, from the votes between them."""
    outcomes, questions = Counter(vote.outcome for vote in votes), dict[str, Counter[str]]()
    for vote in votes:
        questions.setdefault(vote.question, Counter())[vote.outcome] += 1
    tallies = [(tally["a"], tally["b"]) for tally in questions.values()]
    won, decided = statistics.questions_won(tallies), outcomes["a"] + outcomes["b"]
    return {
        "a": a,
        "b": b,
        "wins_a": outcomes["a"],
        "wins_b": outcomes["b"],
        "ties": outcomes["tie"],
        "neither": outcomes["neither"],
        "identical": sum(vote.kind == "identical" for vote in votes),
        "share_a": outcomes["a"] / decided if decided else None,
        "interval": list(statistics.share_interval(tallies)),
        "questions_a": won[0],
        "questions_b": won[1],
        "p_value": statistics.binomial_test(*won),
        **_extremes(votes),
    }


def _verdict(comparison: Figures, p_value: float) -> str:
    a, b, won, lost = (comparison[key] for key in ("a", "b", "questions_a", "questions_b"))
    if comparison["share_a"] is None:
        return f"There is no decided vote between {a} and {b} yet."
    if p_value >= 1 - statistics.LEVEL:
        return f"The votes don't show a difference between {a} and {b}, which doesn't prove them equal."
    better, worse = (a, b) if won > lost else (b, a)
    return f"{better} is preferred to {worse}: it won {max(won, lost)} questions and lost {min(won, lost)}."


def _extremes(votes: Sequence[Vote]) -> Figures:
    """The pairs that the first system won, and lost, by the widest margins."""
    by_pair: dict[int, list[Vote]] = {}
    for vote in votes:
        by_pair.setdefault(vote.pair, []).append(vote)
    rows: list[Figures] = [
        {name: getattr(own[0], name) for name in ("question", "answer_a", "answer_b")}
        | {f"wins_{side}": sum(vote.outcome == side for vote in own) for side in "ab"}
        | {"comments": [vote.comment for vote in own if vote.comment]}
        for _, own in sorted(by_pair.items())
    ]

    def widest(first: str, second: str) -> list[Figures]:
        return sorted((row for row in rows if row[first] > row[second]), key=lambda row: row[second] - row[first])[
            :EXAMPLES
        ]

    return {"most_won": widest("wins_a", "wins_b"), "most_lost": widest("wins_b", "wins_a")}


def _side_bias(votes: Sequence[Vote]) -> Figures:
    """Sides are drawn for each ballot, so without a bias every decided vote is a fair coin."""
    left, right = (sum(vote.choice == side for vote in votes) for side in ("left", "right"))
    share = left / (left + right) if left + right else None
    return {"left": left, "right": right, "share_left": share, "p_value": statistics.binomial_test(left, right)}


def _diligence(votes: Sequence[Vote]) -> Figures:
    checks = [vote.outcome == "a" for vote in votes if vote.kind == "check"]
    return {
        "votes": len(votes) - len(checks),
        "median_seconds": median(vote.seconds or 0 for vote in votes) if votes else None,
        "share_left": _side_bias(votes)["share_left"],
        "checks": len(checks),
        "checks_passed": sum(checks),
    }


def _strengths(labels: list[str], votes: Sequence[Vote]) -> list[Figures]:
    decided = [vote for vote in votes if vote.winner]
    if not decided:
        return []
    questions = {question: i for i, question in enumerate(dict.fromkeys(vote.question for vote in decided))}
    wins = np.zeros((len(questions), len(labels), len(labels)))
    for vote in decided:
        loser = vote.system_b if vote.outcome == "a" else vote.system_a
        wins[questions[vote.question], labels.index(str(vote.winner)), labels.index(loser)] += 1
    fitted = sorted(zip(statistics.bradley_terry(wins), labels, strict=True), reverse=True)
    return [{"system": label, "strength": strength, "interval": [low, high]} for (strength, low, high), label in fitted]
