"""Small studies, and a server to take part in them."""

import os
import re
import subprocess
from contextlib import contextmanager, suppress

import httpx

from concorde.bot.study import admin
from concorde.bot.study.sources import Entrant
from tests.support.commands import CONCORDE, wait_for

LABELS = {"zebra": "хороший", "walrus": "плохой", "ocelot": "средний"}
"""Each system's label, and the word by which a test knows its answers."""


def make_study(database, questions=4, systems=2, checks=(), name="trial", **design):
    entrants = [
        Entrant(label, "file", [f"{word.capitalize()} ответ {i}." for i in range(questions)])
        for label, word in list(LABELS.items())[:systems]
    ]
    database.transact(
        admin.create, name, admin.Design(**design), [f"Вопрос {i}?" for i in range(questions)], entrants, checks
    )


def invite(database, who=None, study="trial"):
    return database.transact(admin.invite, study, who)[1]


def read_page(text):
    """The ballot's key, and the side on which the good answer stands. None if the page has no ballot."""
    if key := re.search(r'name="ballot" value="(\w+)"', text):
        left = text.partition("<h2>B</h2>")[0]
        return key[1], "left" if "хороший ответ" in left else "right"
    return None


@contextmanager
def server_process(database_url, port, *options, **environment):
    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/static/style.css").is_success

    command = [*CONCORDE, "serve", "--db", database_url, "--port", str(port), *options]
    with subprocess.Popen(command, env=os.environ | environment) as process:
        try:
            wait_for(is_up)
            yield process
        finally:
            process.kill()
