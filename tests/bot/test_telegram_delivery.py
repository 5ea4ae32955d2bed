"""No message is lost, whatever Telegram, the model or the machine does."""

import random
import signal
import threading
import time
from itertools import groupby

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from concorde.bot.storage.inbox import Inbox
from concorde.bot.storage.tables import exchanges, inbox
from concorde.bot.telegram import dispatcher, pacing, polling, sender, service
from tests.support.bots import bot_process
from tests.support.commands import wait_for
from tests.support.fake_telegram import Refusal, units

GROUP, SUPERGROUP = -500, -1_001_234_567_890


class Watched:
    """The real chatbot, with a hook that sees each batch."""

    def __init__(self, chatbot, hook):
        self.chatbot, self.hook, self.lang, self.version = chatbot, hook, chatbot.lang, chatbot.version

    def answer(self, messages, histories, **options):
        self.hook(messages)
        return self.chatbot.answer(messages, histories, **options)


@pytest.fixture
def no_waiting(monkeypatch):
    for module in (polling, sender, service):
        monkeypatch.setattr(module, "back_off", lambda: iter(lambda: 0.01, None))


def test_hard_kills_lose_nothing_and_keep_each_chats_order(telegram, any_database_url):
    chance, chats, kills = random.Random(1), range(-506, -500), 2
    asked = {chat: [telegram.say(f"/ask у меня {i} котов", chat)["message_id"] for i in range(12)] for chat in chats}
    for _ in range(kills):
        enough = len(telegram.sent) + chance.randint(3, 15)
        with bot_process(telegram.url, any_database_url):
            wait_for(lambda: len(telegram.sent) >= enough)  # noqa: B023
    with bot_process(telegram.url, any_database_url) as process:
        wait_for(lambda: len({sent["quotes"] for sent in telegram.sent}) == 12 * len(chats))
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
    for chat in chats:
        replies = [(sent["quotes"], sent["text"]) for sent in telegram.sent_to(chat)]
        assert [quoted for (quoted, _), _ in groupby(replies)] == asked[chat]
        assert len(replies) <= 12 + kills
    with (engine := sa.create_engine(any_database_url)).connect() as connection:
        assert connection.scalars(sa.select(exchanges.c.delivery)).all() == ["sent"] * 12 * len(chats)
    engine.dispose()


def test_an_update_is_confirmed_only_once_it_is_stored(telegram, start_bot, monkeypatch, no_waiting):
    attempts, add = [], Inbox.add

    def full_disk(self, connection, jobs):
        attempts.append(len(telegram.updates))
        if len(attempts) < 3:
            raise sa.exc.OperationalError("INSERT", {}, OSError("disk is full"))
        add(self, connection, jobs)

    monkeypatch.setattr(Inbox, "add", full_disk)
    start_bot().ask("привет")
    assert attempts == [1, 1, 1]


def test_a_repeated_update_is_answered_once_and_a_lower_id_is_still_new(bot, telegram, settle, monkeypatch):
    monkeypatch.setattr(polling, "POLL_SECONDS", 0)
    update = telegram.push(message=telegram.message("привет"))
    settle(bot)
    for again in (update, update | {"update_id": 5}):
        telegram.calls.clear()
        telegram.push(ignored={})
        wait_for(lambda: not telegram.updates and "offset" not in (telegram.asked("getUpdates") or [{"offset": 0}])[-1])
        telegram.updates.append(again)
        settle(bot)
    assert len(telegram.sent) == 2


def test_429_delays_only_its_own_chat(bot, telegram):
    telegram.faults["sendMessage", 1].append(Refusal(429, "Too Many Requests: retry after 2", retry_after=2))
    telegram.say("привет", 1)
    telegram.say("/help", 1)
    wait_for(lambda: telegram.asked("sendMessage"))
    refused = time.monotonic()
    bot.ask("привет", 2)
    wait_for(lambda: len(telegram.sent) == 3)
    assert [sent["chat_id"] for sent in telegram.sent] == [2, 1, 1]
    assert telegram.sent[1]["time"] - refused > 1.5
    assert "/forget" in telegram.sent[2]["text"]


@pytest.mark.parametrize(("code", "delivery"), [(403, "blocked"), (400, "rejected")])
def test_a_refusal_is_recorded_and_never_retried(bot, telegram, settle, code, delivery):
    telegram.faults["sendMessage"].append(Refusal(code, "No"))
    telegram.say("привет")
    telegram.say("как дела")
    settle(bot)
    assert [row.delivery for row in bot.rows(exchanges)] == [delivery, "sent"]
    assert len(telegram.asked("sendMessage")) == 2


def test_server_errors_are_ridden_out(telegram, start_bot, no_waiting):
    for method in ("getMe", "setMyCommands", "getUpdates", "sendChatAction", "sendMessage"):
        telegram.faults[method] += [Refusal(502, "Bad Gateway")] * 3
    telegram.faults["getUpdates"].append(Refusal(429, "Too Many Requests", retry_after=1))
    assert start_bot().ask("привет")["text"]


@pytest.mark.parametrize(("stalls", "delivery"), [(1, "sent"), (sender.MOST_UNCONFIRMED, "unconfirmed")])
def test_a_timed_out_reply_is_sent_again_but_not_for_ever(
    telegram, start_bot, settle, monkeypatch, no_waiting, stalls, delivery
):
    monkeypatch.setattr(service, "SEND_SECONDS", 0.5)
    telegram.faults["sendMessage"] += [lambda: time.sleep(1)] * stalls
    telegram.say("привет")
    settle(bot := start_bot())
    assert [row.delivery for row in bot.rows(exchanges)] == [delivery]
    assert len(telegram.asked("sendMessage")) == min(stalls + 1, sender.MOST_UNCONFIRMED)


def test_a_passing_409_is_survived_and_a_lasting_one_is_named(telegram, start_bot, no_waiting):
    conflict = Refusal(409, "Conflict: terminated by other getUpdates request")
    telegram.faults["getUpdates"] += [conflict] * 2
    bot = start_bot()
    bot.ask("привет")
    telegram.faults["getUpdates"] += [conflict] * polling.MOST_CONFLICTS
    telegram.say("привет")
    assert "Another program is polling" in str(wait_for(lambda: bot.error))


def test_polling_takes_over_from_a_webhook_only_when_told_to(telegram, start_bot):
    telegram.webhook = {"url": "https://bot.example/hook"}
    refused = start_bot()
    assert "--delete-webhook" in str(wait_for(lambda: refused.error))
    assert telegram.webhook
    assert start_bot(delete_webhook=True).ask("привет")["text"]


def test_a_revoked_token_stops_the_bot_and_keeps_the_message(bot, telegram):
    telegram.faults["sendMessage"] += [Refusal(401, "Unauthorized")] * 9
    telegram.say("привет")
    assert "rejected the token" in str(wait_for(lambda: bot.error))
    assert [row.text for row in bot.rows(inbox)] == ["привет"]


@pytest.mark.parametrize("announced", [True, False])
def test_a_group_that_becomes_a_supergroup_keeps_its_conversation(bot, telegram, settle, announced):
    first = bot.ask("/ask привет", GROUP)["text"]
    telegram.migrated[GROUP] = SUPERGROUP
    if announced:
        telegram.say(None, GROUP, migrate_to_chat_id=SUPERGROUP)
    else:
        telegram.say("/ask как дела", GROUP)
    settle(bot)
    assert len(telegram.sent_to(SUPERGROUP)) == (not announced)
    assert {row.chat_id for row in bot.rows(exchanges)} == {SUPERGROUP}
    assert bot.ask("/ask привет", SUPERGROUP)["text"] != first


def test_a_flood_holds_up_no_other_chat(telegram, start_bot, monkeypatch):
    monkeypatch.setattr(dispatcher, "GRACE_SECONDS", 0.1)
    for _ in range(150):
        telegram.say("/help", GROUP)
    start_bot().ask("привет", 2)
    assert len(telegram.sent_to(GROUP)) <= pacing.GROUP[0]


def test_messages_that_arrive_together_are_batched_off_the_event_loop(telegram, start_bot, chatbot, settle):
    sizes, release = [], threading.Event()
    bot = start_bot(chatbot=Watched(chatbot, lambda messages: (sizes.append(len(messages)), release.wait(60))))
    for chat in range(1, 11):
        telegram.say("привет", chat)
    wait_for(lambda: len(telegram.asked("sendChatAction")) == 10)
    assert "/forget" in bot.ask("/help", 99)["text"]  # while the model is stuck
    release.set()
    settle(bot)
    assert sum(sizes) == 10
    assert len(sizes) <= 2


def test_a_message_that_breaks_the_model_fails_alone(telegram, start_bot, chatbot, settle):
    def choke(messages):
        if "яд" in messages:
            raise RuntimeError("poison")

    for chat, text in enumerate(["привет", "яд", "как дела"], 1):
        telegram.say(text, chat)
    settle(start_bot(chatbot=Watched(chatbot, choke)))
    assert ["сломалось" in telegram.sent_to(chat)[0]["text"] for chat in (1, 2, 3)] == [False, True, False]


@given(st.text("а😀 \n", max_size=200), st.integers(2, 40))
def test_long_texts_are_split_within_the_limit_and_whole(text, limit):
    pieces = list(sender.split_text(text, limit))
    assert all(piece.strip() and units(piece) <= limit for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@given(st.lists(st.floats(0, 3), max_size=60))
def test_a_window_never_lets_more_through_than_its_rate(gaps):
    window, now, turns = pacing.Window(5, 10), 0, []
    for gap in gaps:
        now += gap
        turns.append(now + window.reserve(now))
    assert all(later - earlier >= 10 - 1e-6 for earlier, later in zip(turns, turns[5:], strict=False))
