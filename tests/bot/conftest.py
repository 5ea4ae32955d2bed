import asyncio
import threading
from contextlib import ExitStack

import httpx
import pytest

from concorde.bot.listening import listen, serve
from concorde.bot.storage.database import Database
from concorde.bot.storage.tables import inbox
from concorde.bot.web.access import Gate
from concorde.bot.web.app import web_app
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


@pytest.fixture
def database(any_database_url):
    with Database(any_database_url) as opened:
        yield opened


@pytest.fixture
def sqlite(sqlite_url):
    with Database(sqlite_url) as opened:
        yield opened


@pytest.fixture
def start_site(chatbot, sqlite):
    """Serve the web application from a thread, and give a client for it."""
    with ExitStack() as stack:

        def start(gate=None):
            listener, loop = listen("127.0.0.1", 0), asyncio.new_event_loop()
            task = loop.create_task(serve(web_app(chatbot, sqlite, gate or Gate("127.0.0.1")), listener))
            thread = threading.Thread(target=loop.run_until_complete, args=(asyncio.wait([task]),))
            thread.start()
            stack.callback(thread.join)
            stack.callback(loop.call_soon_threadsafe, task.cancel)
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            return stack.enter_context(httpx.Client(base_url=address, follow_redirects=True, timeout=60))

        yield start


@pytest.fixture
def site(start_site):
    return start_site()
