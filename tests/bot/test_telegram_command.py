"""`concorde telegram` as its owner runs it."""

import logging
import shutil
import signal
import subprocess
from pathlib import Path

import httpx
import pytest

from concorde import ConcordeError
from concorde.bot.storage.tables import exchanges
from concorde.bot.telegram.logs import RedactingFormatter
from concorde.bot.telegram.settings import Settings, parse_allowed
from tests.support.bots import ThreadedBot, bot_process
from tests.support.commands import free_port, refusal, wait_for
from tests.support.fake_telegram import TOKEN, Refusal

SECRET = TOKEN.partition(":")[2]
EMULATOR = Path(__file__).parents[1] / "support" / "emulator"


@pytest.mark.parametrize(
    ("token", "cause"), [("", "is not set"), ("a b/c", "is not a token"), (TOKEN + "x", "rejected the token")]
)
def test_a_missing_or_wrong_token_gets_one_line(telegram, token, cause):
    line = refusal("telegram", "--api-url", telegram.url, TELEGRAM_BOT_TOKEN=token)
    assert cause in line
    assert SECRET not in line


def test_the_token_is_in_no_log_or_row_even_at_debug_level(telegram, sqlite_url, tmp_path):
    telegram.faults["sendMessage"].append(Refusal(502, f"Bad Gateway at /bot{TOKEN}/sendMessage"))
    telegram.say(f"токен {TOKEN}")
    with (
        (tmp_path / "log").open("wb") as log,
        bot_process(telegram.url, sqlite_url, "--log-level", "debug", log=log) as process,
    ):
        wait_for(lambda: telegram.sent)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert "bot424242:[hidden]/getUpdates" in (tmp_path / "log").read_text()
    assert not any(SECRET.encode() in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize("token", [TOKEN, "1:abc"])
def test_tracebacks_are_redacted(token):
    error = RuntimeError(f"POST /bot{token}/getMe and /bot{token.replace(':', '%3A')}/getMe")
    record = logging.makeLogRecord({"msg": "failed", "exc_info": (RuntimeError, error, None)})
    text = RedactingFormatter(Settings(token).redact).format(record)
    assert text.count("[hidden]") == 2
    assert token.partition(":")[2] not in text + repr(Settings(token))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"api_url": "127.0.0.1:8081"}, "--api-url"),
        ({"api_url": "http://127.0.0.1:8081/bot"}, "/bot"),
        ({"webhook_url": "bot.example"}, "--webhook-url"),
        ({"webhook_secret": "with spaces"}, "TELEGRAM_WEBHOOK_SECRET"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(ConcordeError, match=cause):
        Settings(TOKEN, **settings)


def test_the_allow_list_takes_ids_and_names_and_is_never_silently_empty():
    assert parse_allowed(["1, @Anna_K", "22"]) == {"1", "anna_k", "22"}
    for entries in ([""], ["Анна"], ["+79001234567"]):
        with pytest.raises(ConcordeError, match="--allow"):
            parse_allowed(entries)


@pytest.mark.skipif(not (shutil.which("node") and (EMULATOR / "node_modules").exists()), reason="run `make emulator`")
def test_against_an_emulator_that_we_did_not_write(chatbot, sqlite_url):
    port = free_port()
    who = {"botToken": TOKEN, "from": {"id": 5, "first_name": "Test", "is_bot": False}}
    message = who | {"chat": {"id": 5, "type": "private"}, "date": 1, "text": "Как тебя зовут?"}
    with (
        subprocess.Popen(["node", EMULATOR / "start.js", str(port)], stdout=subprocess.PIPE) as emulator,
        httpx.Client(base_url=f"http://127.0.0.1:{port}") as client,
    ):
        emulator.url = str(client.base_url)
        assert emulator.stdout.readline() == b"ready\n"
        bot = ThreadedBot(emulator, chatbot, sqlite_url)
        try:
            client.post("/sendMessage", json=message)
            (reply,) = wait_for(lambda: client.post("/getUpdates", json={"token": TOKEN, "chatId": 5}).json()["result"])
            assert reply["message"]["text"] == chatbot.reply("Как тебя зовут?")
            data = reply["message"]["reply_markup"]["inline_keyboard"][0][0]["callback_data"]
            client.post("/sendCallback", json=who | {"message": message | {"message_id": 1}, "data": data})
            wait_for(lambda: bot.rows(exchanges)[0].feedback == 1)
        finally:
            bot.stop()
            emulator.kill()
