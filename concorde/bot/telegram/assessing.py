"""A study in Telegram. A button carries a ballot's random key and a side, and nothing that names a system."""

import re

import sqlalchemy as sa

from concorde.bot.storage.inbox import Job
from concorde.bot.study.texts import TEXTS
from concorde.bot.study.voting import Booth
from concorde.bot.telegram.sender import Outgoing

BUTTON = re.compile(r"ballot:(?P<key>[0-9a-f]+):(?P<action>[a-z]+)")


def assess(connection: sa.Connection, job: Job, lang: str) -> Outgoing:
    """The response to an invitation, to `/study`, or to a press on a ballot."""
    texts, press = TEXTS.get(lang, TEXTS["en"]), BUTTON.fullmatch(job.text) if job.kind == "button" else None
    if job.kind == "invitation":
        booth = Booth.by_token(connection, job.text)
        booth = booth if booth and booth.claim(job.user_id) else None
    else:
        booth = Booth.by_telegram(connection, job.user_id, press["key"] if press else None)
    if booth is None:
        return Outgoing(toast=texts["invalid"]) if press else Outgoing(texts["invalid"])
    if press is None:
        opening = (
            [booth.study.instructions or texts["instructions"], texts["resume"]] if job.kind == "invitation" else []
        )
        return _next_ballot(booth, texts, opening)
    if press["action"] not in booth.study.choices:
        undone = press["action"] == "undo" and booth.undo(press["key"])
        return _next_ballot(booth, texts) if undone else Outgoing(toast=texts["only_last"])
    result = booth.vote(press["key"], press["action"])
    if result == "repeated":
        return Outgoing(toast=f"{texts['repeated']} {texts['resume']}")
    return _next_ballot(
        booth, texts, [texts["gone"]] if result == "gone" else [], texts["counted"] * (result == "counted")
    )


def _next_ballot(booth: Booth, texts: dict[str, str], opening: list[str] | None = None, toast: str = "") -> Outgoing:
    screen, rows = booth.show(), []
    if ballot := screen.ballot:
        paragraphs = [
            f"{texts['title']} {texts['progress'].format(done=screen.done, total=screen.total)}",
            f"{texts['message']}: {ballot.question}",
            *(
                f"{letter}: {answer or texts['silence']}"
                for letter, answer in (("A", ballot.left), ("B", ballot.right))
            ),
        ]
        buttons = [(texts[choice], f"ballot:{ballot.key}:{choice}") for choice in booth.study.choices]
        rows = [row for row in (buttons[:2], buttons[2:]) if row]
    else:
        paragraphs = [f"{texts['finished']} {texts['finished_more']}"]
    if screen.last_key:
        rows.append([(texts["undo"], f"ballot:{screen.last_key}:undo")])
    return Outgoing("\n\n".join([*(opening or []), *paragraphs]), rows, toast)
