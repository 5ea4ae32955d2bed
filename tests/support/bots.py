"""The real Telegram bot, in a thread or in a process of its own, talking to a server on loopback."""

import asyncio
import os
import subprocess
import threading
from contextlib import contextmanager, suppress

from concorde.bot.storage.database import Database
from concorde.bot.telegram.service import run_bot
from concorde.bot.telegram.settings import Settings
from tests.support.commands import CONCORDE, wait_for
from tests.support.fake_telegram import TOKEN


class ThreadedBot:
    def __init__(self, telegram, chatbot, url, **settings):
        self.telegram, self.database, self.error = telegram, Database(url), None
        self.settings = Settings(TOKEN, telegram.url, **settings)
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(run_bot(self.settings, chatbot, self.database))
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self):
        try:
            with suppress(asyncio.CancelledError):
                self._loop.run_until_complete(self._task)
        except Exception as error:
            self.error = error

    def stop(self):
        self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(30)
        assert not self._thread.is_alive()
        self.database.close()

    def ask(self, text=None, chat=1, **fields):
        """Send a message, and return the next one that the bot sends to that chat."""
        before = len(self.telegram.sent_to(chat))
        self.telegram.say(text, chat, **fields)
        return wait_for(lambda: self.telegram.sent_to(chat)[before:])[0]

    def rows(self, table):
        with self.database.reading() as connection:
            return connection.execute(table.select().order_by(*table.primary_key)).all()


@contextmanager
def bot_process(api_url, database_url, *options, log=subprocess.DEVNULL):
    command = [*CONCORDE, "telegram", "--api-url", api_url, "--db", database_url, *map(str, options)]
    with subprocess.Popen(command, env=os.environ | {"TELEGRAM_BOT_TOKEN": TOKEN}, stdout=log, stderr=log) as process:
        try:
            yield process
        finally:
            process.kill()
