"""Who gets which pair, and what counts."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from concorde import ConcordeError
from concorde.bot.storage.tables import ballots, now
from concorde.bot.study import admin
from concorde.bot.study.blinding import blind
from concorde.bot.study.report import build_report
from concorde.bot.study.sources import Check, Entrant
from concorde.bot.study.votes import read_votes
from concorde.bot.study.voting import Booth
from tests.support.studies import invite, make_study


class Assessor:
    def __init__(self, database, name=None):
        self.database, self.token = database, invite(database, name)

    def __getattr__(self, action):
        return lambda *more: self.database.transact(lambda c: getattr(Booth.by_token(c, self.token), action)(*more))

    def judge_all(self, liking="хороший"):
        while ballot := self.show().ballot:
            self.vote(ballot.key, "left" if liking in ballot.left else "right")


def votes_of(database):
    return database.transact(lambda connection: read_votes(connection, admin.find(connection, "trial")))


def let_an_hour_pass(database):
    database.transact(
        lambda connection: connection.execute(ballots.update().values(shown_at=now() - timedelta(hours=1)))
    )


@pytest.mark.parametrize(
    "styles",
    [
        ("Привет, Анна! Всё хорошо?", "привет , анна ! все хорошо", "ПРИВЕТ,  АННА! ВСЕ ХОРОШО..."),
        ("Это «Ёлки» — фильм…", 'это " елки " - фильм.', "Это “Ёлки” -- фильм!\u200b"),
    ],
)
def test_no_habit_of_writing_shows(styles):
    assert len(set(map(blind, styles))) == 1


@given(st.text('аЁб ,.!?«»"-:)'))
def test_blinding_keeps_the_letters_and_ends_without_a_mark(answer):
    assert [c for c in blind(answer) if c.isalpha()] == [c for c in answer.lower().replace("ё", "е") if c.isalpha()]
    assert not blind(answer).endswith((".", "!", "?", " "))


def test_identical_answers_are_ties_and_never_shown(sqlite):
    entrants = [Entrant("a", "", ["Да.", "Нет"]), Entrant("b", "", ["да!", "Может"])]
    assert sqlite.transact(admin.create, "trial", admin.Design(), ["раз", "два"], entrants) == (1, 1)
    screen = Assessor(sqlite).show()
    assert (screen.ballot.question, screen.total) == ("два", 1)
    (comparison,) = sqlite.transact(build_report, "trial")["comparisons"]
    assert (comparison["ties"], comparison["identical"], comparison["share_a"]) == (1, 1, None)


def test_sides_are_random_stay_put_and_are_undone_in_the_count(sqlite):
    make_study(sqlite, questions=60)
    assessor = Assessor(sqlite)
    assert len({assessor.show().ballot for _ in range(10)}) == 1
    assessor.judge_all()
    assert {vote.winner for vote in votes_of(sqlite)} == {"zebra"}
    assert min(Counter(vote.choice for vote in votes_of(sqlite))[side] for side in ("left", "right")) >= 8


def test_a_second_vote_and_a_strangers_vote_change_nothing(database):
    make_study(database)
    anna, boris = Assessor(database), Assessor(database)
    key = anna.show().ballot.key
    assert [boris.vote(key, "tie"), anna.vote(key, "left"), anna.vote(key, "right")] == ["gone", "counted", "repeated"]
    assert [vote.choice for vote in votes_of(database)] == ["left"]


def test_undo_reopens_the_last_pair_once(database):
    make_study(database)
    anna = Assessor(database)
    anna.vote(anna.show().ballot.key, "tie")
    second = anna.show().ballot
    anna.vote(second.key, "left")
    assert anna.show().last_key == second.key
    assert [anna.undo(second.key), anna.undo(second.key)] == [True, False]
    assert (anna.show().ballot, anna.show().done) == (second, 1)
    anna.vote(second.key, "right")
    assert [(vote.choice, vote.undone) for vote in votes_of(database)] == [("tie", 0), ("right", 1)]


def test_an_abandoned_pair_goes_to_someone_else_but_only_as_a_last_resort(database):
    make_study(database, questions=3, votes_per_pair=1)
    slow, gone, keen = (Assessor(database) for _ in range(3))
    late, never = slow.show().ballot, gone.show().ballot
    let_an_hour_pass(database)
    keen.vote(keen.show().ballot.key, "tie")
    assert slow.vote(late.key, "tie") == "counted"
    assert keen.show().ballot.question == never.question
    assert gone.vote(never.key, "left") == "gone"
    keen.judge_all()
    assert sorted(vote.question for vote in votes_of(database)) == ["Вопрос 0?", "Вопрос 1?", "Вопрос 2?"]


def test_revoking_frees_the_open_pair_and_a_new_link_keeps_the_votes(database):
    make_study(database, questions=2, votes_per_pair=1)
    anna = Assessor(database, "Анна")
    anna.vote(anna.show().ballot.key, "tie")
    held = anna.show().ballot
    assert database.transact(admin.revoke, "trial", f"https://study.example/s/{anna.token}") == "Анна"
    assert database.transact(Booth.by_token, anna.token) is None
    assert Assessor(database).show().ballot.question == held.question
    assert Assessor(database, "Анна").show().done == 1
    with pytest.raises(ConcordeError, match="no such assessor"):
        database.transact(admin.revoke, "trial", "Борис")


@pytest.mark.parametrize("seed", range(3))
def test_however_people_come_and_go_each_pair_gets_its_votes_from_distinct_people(sqlite, seed):
    make_study(sqlite, questions=4, systems=3, votes_per_pair=2)
    chance, people = random.Random(seed), [Assessor(sqlite) for _ in range(4)]
    for _ in range(40):
        screen, roll = (person := chance.choice(people)).show(), chance.random()
        if roll < 0.1:
            let_an_hour_pass(sqlite)
        elif roll < 0.3 and screen.last_key:
            person.undo(screen.last_key)
        elif roll < 0.8 and screen.ballot:
            person.vote(screen.ballot.key, "tie")
    for person in people:
        person.judge_all()
    assert Counter(pair for pair, _ in {(vote.pair, vote.assessor) for vote in votes_of(sqlite)}) == dict.fromkeys(
        range(1, 13), 2
    )
    assert len(votes_of(sqlite)) == 24


def test_checks_score_assessors_and_stay_out_of_the_result(database):
    make_study(database, questions=9, checks=[Check(f"Проверка {i}", "Хороший.", "Плохой.") for i in range(2)])
    careful, contrary = Assessor(database, "careful"), Assessor(database, "contrary")
    assert careful.show().total == 11
    careful.judge_all()
    contrary.judge_all("плохой")
    report = database.transact(build_report, "trial")
    assert [(one["votes"], one["checks_passed"], one["checks"]) for one in report["assessors"]] == [
        (9, 2, 2),
        (9, 0, 2),
    ]
    assert report["krippendorff_alpha"] < 0
    assert [report["comparisons"][0][name] for name in ("wins_a", "wins_b", "p_value")] == [9, 9, 1]
    (without,) = database.transact(build_report, "trial", ["contrary"])["comparisons"]
    assert (without["share_a"], without["p_value"]) == (1, pytest.approx(2 / 2**9))
    assert without["verdict"].startswith("zebra is preferred")
