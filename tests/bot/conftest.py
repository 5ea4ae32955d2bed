import pytest

from concorde.bot.storage.tables import inbox
from tests.support.bots import ThreadedBot
from tests.support.commands import wait_for
from tests.support.fake_telegram import FakeTelegram


@pytest.fixture
def telegram():
    with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def start_bot(telegram, chatbot, sqlite_url):
    bots = []

    def start(url=sqlite_url, chatbot=chatbot, **settings):
        bots.append(ThreadedBot(telegram, chatbot, url, **settings))
        return bots[-1]

    yield start
    for running in bots:
        running.stop()


@pytest.fixture
def bot(start_bot):
    return start_bot()


@pytest.fixture
def settle(telegram):
    """Wait until every update is confirmed and every job is done."""
    return lambda bot: wait_for(lambda: not telegram.updates and not bot.rows(inbox))
