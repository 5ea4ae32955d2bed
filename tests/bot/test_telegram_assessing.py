"""A study in Telegram."""

from concorde.bot.storage.tables import assessors, ballots
from concorde.bot.study import admin
from concorde.bot.study.report import build_report
from tests.support.studies import LABELS, invite, make_study


def good_label(sent):
    return "Лучше A" if "A: хороший" in sent["text"] else "Лучше B"


def test_an_invitation_opens_the_study_even_on_a_closed_bot(start_bot, telegram, settle):
    bot = start_bot(allowed=frozenset({"999"}))
    make_study(bot.database, questions=2)

    def press(sent, label):
        telegram.press(sent, label)
        settle(bot)
        return telegram.sent[-1]

    first = bot.ask(f"/start {invite(bot.database)}")
    second = press(first, "Оба плохие")
    assert press(first, "Лучше A") is second  # a second press counts for nothing
    again = press(second, "Отменить")
    assert again["text"] in first["text"]
    press(again, good_label(again))
    resumed = bot.ask("/study")
    assert resumed["text"] == second["text"]
    assert "Спасибо" in press(resumed, good_label(resumed))["text"]
    (result,) = bot.database.transact(build_report, "trial")["comparisons"]
    assert (result["wins_a"], result["wins_b"], result["neither"]) == (2, 0, 0)
    assert not any(label in str(telegram.calls) for label in LABELS)


def test_an_invitation_is_one_persons(bot, telegram, settle):
    make_study(bot.database)
    token = invite(bot.database, "Анна")
    ballot = bot.ask(f"/start {token}", chat=1)
    assert "не действует" in bot.ask(f"/start {token}", chat=2)["text"]
    assert "не действует" in bot.ask(f"/start {invite(bot.database)}", chat=1)["text"]
    assert "не действует" in bot.ask(f"/start {'x' * 32}", chat=3)["text"]
    telegram.press(ballot, "Лучше A", sender=2)
    settle(bot)
    bot.database.transact(admin.revoke, "trial", "Анна")
    telegram.press(ballot, "Лучше A")
    settle(bot)
    assert not any(row.choice for row in bot.rows(ballots))
    assert all("не действует" in toast for toast in telegram.toasts)


def test_forget_cuts_the_tie_to_the_account(bot):
    make_study(bot.database)
    bot.ask(f"/start {invite(bot.database)}")
    bot.ask("/forget")
    assert [row.telegram_user_id for row in bot.rows(assessors)] == [None]
