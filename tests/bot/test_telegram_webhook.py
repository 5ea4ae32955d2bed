from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from concorde.bot.listening import LARGEST_REQUEST
from concorde.bot.storage.tables import exchanges, inbox, seen_updates
from concorde.bot.telegram.webhook import SECRET_HEADER
from tests.support.bots import bot_process
from tests.support.commands import free_port, wait_for

PUBLIC = "https://bot.example/hook"


@pytest.fixture
def post(telegram):
    with httpx.Client(timeout=30) as client:

        def send(port, update=None, secret=None, **body):
            headers = {SECRET_HEADER: telegram.webhook["secret_token"] if secret is None else secret}
            return client.post(f"http://127.0.0.1:{port}/hook", json=update, headers=headers, **body).status_code

        yield send


def is_up(port):
    with suppress(httpx.TransportError):
        return httpx.post(f"http://127.0.0.1:{port}/").status_code == 403


@pytest.fixture
def hooked(start_bot):
    bot = start_bot(webhook_url=PUBLIC, port=free_port())
    wait_for(lambda: is_up(bot.settings.port))
    return bot


def test_an_update_is_stored_before_its_200_and_answered_once(hooked, telegram, post):
    update = telegram.update(message=telegram.message("привет"))
    assert post(hooked.settings.port, update) == 200
    assert len(hooked.rows(seen_updates)) == 1
    wait_for(lambda: not hooked.rows(inbox))
    assert post(hooked.settings.port, update) == 200
    assert not hooked.rows(inbox)
    assert len(telegram.sent) == len(hooked.rows(exchanges)) == 1
    assert telegram.webhook["url"] == PUBLIC
    assert not telegram.asked("getUpdates")


def test_there_is_always_a_secret_and_nothing_gets_in_without_it(hooked, telegram, post):
    assert len(telegram.webhook["secret_token"]) >= 32
    update = telegram.update(message=telegram.message("привет"))
    for secret in ("", "wrong", "секрет".encode()):
        assert post(hooked.settings.port, update, secret) == 403
    assert not hooked.rows(seen_updates)


def test_bad_requests_are_refused(hooked, post):
    assert post(hooked.settings.port, content=b"{not json") == 400
    assert post(hooked.settings.port, content=b" " * (LARGEST_REQUEST + 1)) == 413
    assert post(hooked.settings.port, [1, 2]) == 200  # a retry would be no more readable


def test_a_taken_port_is_named(hooked, start_bot):
    second = start_bot(webhook_url=PUBLIC, port=hooked.settings.port)
    assert "Can't listen" in str(wait_for(lambda: second.error))


def test_two_processes_share_postgresql_and_one_takes_over_from_the_other(telegram, postgresql_url, post):
    ports, chats = [free_port(), free_port()], range(-508, -500)
    first, second = (
        bot_process(telegram.url, postgresql_url, "--webhook-url", PUBLIC, "--port", port) for port in ports
    )
    asked = {chat: [] for chat in chats}

    def converse(chat):
        for i in range(8):
            message = telegram.message(f"/ask у меня {i} котов", chat)
            asked[chat].append(message["message_id"])
            update = telegram.update(message=message)
            assert [post(ports[(i + j) % 2], update) for j in range(2)] == [200, 200]

    def answered(chat):
        return [sent["quotes"] for sent in telegram.sent_to(chat)]

    with first as doomed, second, ThreadPoolExecutor(len(chats)) as pool:
        wait_for(lambda: all(map(is_up, ports)))
        list(pool.map(converse, chats))
        wait_for(lambda: len(telegram.sent) >= 8 * len(chats))
        assert {chat: answered(chat) for chat in chats} == asked
        last = telegram.message("/ask пока", -500)
        telegram.faults["sendChatAction"].append(doomed.kill)
        assert post(ports[0], telegram.update(message=last)) == 200
        assert wait_for(lambda: answered(-500)) == [last["message_id"]]
