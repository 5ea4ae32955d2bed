"""The statistics, against worked values and in simulation."""

import numpy as np
import pytest

from concorde.bot.study import statistics


def single_votes(wins, losses):
    return [(1, 0)] * wins + [(0, 1)] * losses


def test_the_binomial_test_is_exact():
    assert statistics.binomial_test(9, 1) == pytest.approx(2 * (1 + 10) / 2**10)
    assert statistics.binomial_test(60, 40) == pytest.approx(0.05689, abs=1e-5)
    assert statistics.binomial_test(0, 0) == 1


@pytest.mark.parametrize(
    ("wins", "losses", "interval"),
    [
        (5, 5, (0.1871, 0.8129)),
        (60, 40, (0.4972, 0.6967)),
        (10, 0, (0.025**0.1, 1)),
        (0, 10, (0, 1 - 0.025**0.1)),
        (0, 0, (0, 1)),
    ],
)
def test_with_one_vote_a_question_the_interval_is_clopper_pearsons(wins, losses, interval):
    assert statistics.share_interval(single_votes(wins, losses)) == pytest.approx(interval, abs=1e-4)


def test_assessors_who_always_agree_add_no_certainty():
    unanimous = [(5 * a, 5 * b) for a, b in single_votes(14, 6)]
    assert statistics.share_interval(unanimous) == pytest.approx(statistics.share_interval(single_votes(14, 6)))
    assert statistics.questions_won([*unanimous, (2, 2), (0, 0)]) == (14, 6)


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_alpha_on_krippendorffs_own_example_with_missing_values():
    coders = {"A": "12332141 2   ", "B": "12332241 25 3", "C": " 3332342 251 ", "D": "12332441 251 "}
    judgements = [
        (coder, unit, value) for coder, row in coders.items() for unit, value in enumerate(row) if value != " "
    ]
    assert statistics.krippendorff_alpha(judgements) == pytest.approx(0.743, abs=1e-3)
    assert statistics.krippendorff_alpha([("A", 1, "a"), ("A", 2, "b")]) is None


def test_bradley_terry_recovers_strengths_of_four_two_and_one():
    wins = np.array([[0, 20, 24], [10, 0, 20], [6, 10, 0]])
    fitted = statistics.bradley_terry(np.stack([wins] * 3))
    assert [strength for strength, _, _ in fitted] == pytest.approx([4 / 7, 2 / 7, 1 / 7], abs=0.005)


def test_bradley_terry_survives_a_system_that_never_lost_and_one_with_no_votes():
    (best, *_), (worst, *_), (unseen, *_) = statistics.bradley_terry(np.array([[[0, 9, 0], [0, 0, 0], [0, 0, 0]]]))
    assert best > unseen > worst > 0


@pytest.mark.parametrize("votes", [1, 2, 5])
def test_equal_systems_are_called_different_in_about_five_percent_of_studies(votes):
    """Each question favours one system or the other, so its votes are far from independent."""
    chance, studies = np.random.default_rng(votes), 1000
    wins = chance.binomial(votes, chance.beta(0.7, 0.7, (studies, 200))).tolist()
    tallies = [[(won, votes - won) for won in study] for study in wins]
    called = np.mean([statistics.binomial_test(*statistics.questions_won(study)) < 0.05 for study in tallies])
    missed = np.mean([not low <= 0.5 <= high for low, high in map(statistics.share_interval, tallies)])
    assert 0.025 < called < 0.065
    assert 0.025 < missed < 0.065
    if votes == 5:  # what counting votes instead of questions would do
        assert np.mean([statistics.binomial_test(sum(study), 1000 - sum(study)) < 0.05 for study in wins]) > 0.15
