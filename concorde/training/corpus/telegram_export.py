"""Telegram Desktop's `result.json`, of one chat or of a whole account, read as a stream."""

from collections import OrderedDict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import ijson

from concorde.normalizer import ConcordeError
from concorde.pipeline.files.lines import open_bytes
from concorde.training.corpus.base import Dialogue

PAUSE = timedelta(hours=3)
"""After this long a silence, a message starts a new conversation."""
QUOTABLE = 10_000
"""How many of a chat's last messages a reply can be traced to."""
_LISTS = ("messages", "chats.list.item.messages", "left_chats.list.item.messages")


class Said(NamedTuple):
    """A turn: a message, or several in a row from one person."""

    author: str
    text: str


def read_telegram_export(path: Path, speaker: str | None) -> Iterator[Dialogue]:
    """Each conversation. With a `speaker`, only that person's turns are replies."""
    authors: dict[str, None] = {}
    for turns in _conversations(path):
        if isinstance(turns, str):
            yield Dialogue([], fault=turns)
            continue
        authors |= dict.fromkeys(turn.author for turn in turns)
        if speaker is None:
            yield Dialogue([turn.text for turn in turns], alternates=False)
            continue
        for before, turn in pairwise(turns):
            if turn.author.casefold() == speaker.casefold():
                yield Dialogue([before.text, turn.text])
    if speaker is not None and speaker.casefold() not in map(str.casefold, authors):
        raise ConcordeError(
            f"Nobody in {path} is called {speaker!r}; its people include: {', '.join([*authors][:20])}."
        )


def _conversations(path: Path) -> Iterator[list[Said] | str]:
    """Runs of turns that answer each other, and for each message that is no turn, the reason."""
    turns, recent, last_id, last_time = list[Said](), OrderedDict[Any, Said](), None, datetime.min
    for message in _messages(path):
        if message is None:
            recent.clear()
            last_time = datetime.min
            continue
        if message.get("type", "message") != "message":
            yield "service messages"
            continue
        said = Said(str(message.get("from") or message.get("from_id")), _text(message.get("text")))
        fault = "forwarded" if "forwarded_from" in message else None if said.text else "without text"
        time, quoted = _time(message, last_time), message.get("reply_to_message_id", last_id)
        if fault or time - last_time > PAUSE or (quoted != last_id and quoted in recent):
            if turns:
                yield turns
            turns = [recent[quoted]] if not fault and "reply_to_message_id" in message and quoted in recent else []
        last_id, last_time = message.get("id"), time
        if fault:
            yield fault
            continue
        recent[last_id] = said
        if len(recent) > QUOTABLE:
            recent.popitem(last=False)
        if turns and turns[-1].author == said.author:
            earlier = turns.pop().text
            said = said._replace(text=f"{earlier}{',' * earlier[-1].isalnum()} {said.text}")
        turns.append(said)
    if turns:
        yield turns


def _messages(path: Path) -> Iterator[dict[str, Any] | None]:
    """Every message, with None at the start of each chat."""
    builder, found = None, False
    with open_bytes(path) as stream:
        if stream.peek().startswith(b"\xef\xbb\xbf"):
            stream.read(3)
        try:
            for prefix, event, value in ijson.parse(stream):
                in_list = prefix.removesuffix(".item") in _LISTS
                if in_list and event == "start_array":
                    found = True
                    yield None
                elif in_list and event == "start_map":
                    builder = ijson.ObjectBuilder()
                if builder is not None:
                    builder.event(event, value)
                    if in_list and event == "end_map":
                        yield builder.value
                        builder = None
        except ijson.JSONError as error:
            raise ConcordeError(f"{path} is not whole JSON in UTF-8; export it again, or name JSONL .jsonl.") from error
    if not found:
        raise ConcordeError(f'{path} has no "messages"; give the result.json of a Telegram Desktop export.')


def _text(text: Any) -> str:
    """A text with links or styles is a list of strings and objects."""
    parts = text if isinstance(text, list) else [text or ""]
    return "".join(str(part.get("text", "") if isinstance(part, dict) else part) for part in parts).strip()


def _time(message: dict[str, Any], default: datetime) -> datetime:
    try:
        return datetime.fromisoformat(message["date"]).replace(tzinfo=None)
    except (KeyError, TypeError, ValueError):
        return default
