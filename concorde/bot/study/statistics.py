"""What votes prove. Votes on one question are not independent, so the question is the unit wherever that matters."""

from collections.abc import Hashable, Sequence

import choix
import numpy as np
from nltk.metrics.agreement import AnnotationTask
from scipy import special, stats

LEVEL = 0.95
RESAMPLES = 200
_PRIOR = 0.01
"""A small regulariser, without which a system that never lost would be infinitely strong."""

Tally = tuple[int, int]
"""One question's votes for the first system and for the second."""


def share_interval(tallies: Sequence[Tally]) -> tuple[float, float]:
    """The 95% interval of the first system's share of decided votes.

    With one vote a question it is Clopper and Pearson's. With more it is Korn and Graubard's form of it, on the
    number of independent votes that would be as precise as these.
    """
    wins, counts = np.array([(a, a + b) for a, b in tallies if a + b], float).reshape(-1, 2).T
    if not (total := counts.sum()):
        return 0.0, 1.0
    share = wins.sum() / total
    variance = ((wins - share * counts) ** 2).sum() / total**2
    size = min(total, share * (1 - share) / variance) if variance > 1e-12 else len(counts)
    tail, won = (1 - LEVEL) / 2, share * size
    low = stats.beta.ppf(tail, won, size - won + 1) if share > 0 else 0
    high = stats.beta.ppf(1 - tail, won + 1, size - won) if share < 1 else 1
    return float(low), float(high)


def questions_won(tallies: Sequence[Tally]) -> Tally:
    """How many questions each system won by a majority of the decided votes."""
    return sum(a > b for a, b in tallies), sum(b > a for a, b in tallies)


def binomial_test(first: int, second: int) -> float:
    """The exact two-sided p-value of a split, if either outcome is as likely."""
    return float(stats.binomtest(first, first + second).pvalue) if first + second else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, so that a 5% risk of a false finding holds for all comparisons together."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(value)) for value in adjusted[np.argsort(order)]]


def krippendorff_alpha(judgements: Sequence[tuple[str, Hashable, str]]) -> float | None:
    """Nominal agreement over (assessor, item, outcome). None if no item has two judgements, or none differ at all."""
    items: dict[Hashable, list[tuple[str, Hashable, str]]] = {}
    for judgement in judgements:
        items.setdefault(judgement[1], []).append(judgement)
    shared = [judgement for group in items.values() if len(group) > 1 for judgement in group]
    if len({outcome for _, _, outcome in shared}) < 2:
        return None
    return float(AnnotationTask(shared).alpha())


def bradley_terry(wins: np.ndarray) -> list[tuple[float, float, float]]:
    """Each system's strength, and a 95% interval from resampling the questions. The strengths sum to one.

    `wins[q, i, j]` counts the votes for system i over system j on question q.
    """

    def strengths(counts: np.ndarray) -> np.ndarray:
        return np.asarray(special.softmax(choix.ilsr_pairwise_dense(counts, alpha=_PRIOR, max_iter=5000, tol=1e-5)))

    draws = np.random.default_rng(0).multinomial(len(wins), np.full(len(wins), 1 / len(wins)), RESAMPLES)
    resampled = [strengths(np.tensordot(draw, wins, 1)) for draw in draws]
    lows, highs = np.quantile(resampled, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return [
        (float(s), float(low), float(high)) for s, low, high in zip(strengths(wins.sum(0)), lows, highs, strict=True)
    ]
