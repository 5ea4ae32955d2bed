"""Situations and their messages, from JSONL files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from concorde.normalizer import ConcordeError
from concorde.pipeline import safety
from concorde.pipeline.situations.gaps import GAP
from concorde.pipeline.situations.kinds import KINDS, OTHER
from concorde.pipeline.situations.recognition import Situation
from concorde.training.corpus.dialogues import read_records

FEWEST_MESSAGES = 100


class Tagged(NamedTuple):
    """A message and its situation."""

    message: str
    situation: str
    earlier: str
    after: str
    """The turn before it, if any: what the user said, and what the bot did."""
    topic: str | None
    """The word that would fill a reply's gap; empty if it has none, and None if nobody has looked."""


def read_tagged(paths: Sequence[Path], lang: str) -> tuple[list[Situation], list[Tagged]]:
    """A line defines a situation or tags a message. `other` and the safety model's kinds need no definition."""
    situations, messages = {name: Situation(name, name, []) for name in (OTHER, *safety.KINDS)}, {}
    for path in paths:
        for place, record in read_records(path, lang):
            if "replies" in record:
                situation = _situation(record, f"{path}, {place}")
                situations[situation.name] = situation
            else:
                messages[_tagged(record, f"{path}, {place}")] = path, place
    for one, (path, place) in messages.items():
        if one.situation not in situations:
            raise ConcordeError(f"{path}, {place} names the situation {one.situation!r}; give a file that defines it.")
    if len(messages) < FEWEST_MESSAGES:
        raise ConcordeError(f"Only {len(messages)} messages have a situation; tag at least {FEWEST_MESSAGES}.")
    used = {one.situation for one in messages}
    return [one for one in situations.values() if one.name in used], list(messages)


def _situation(record: dict[str, Any], where: str) -> Situation:
    name, kind, replies = (record.get(key) for key in ("situation", "kind", "replies"))
    if not (isinstance(name, str) and kind in KINDS and isinstance(replies, list) and all(map(_is_text, replies))):
        raise ConcordeError(f'{where} needs a "situation", a list of "replies", and a "kind": {", ".join(KINDS)}.')
    if any("{" in GAP.sub("", reply, count=1) for reply in replies):
        raise ConcordeError(f"{where} has a reply with a faulty gap; write one, after a word, as in `with {{ablt}}`.")
    return Situation(name, str(kind), replies)


def _tagged(record: dict[str, Any], where: str) -> Tagged:
    kind = record.get("kind")
    name: Any = record.get("situation", kind if kind in safety.KINDS else kind and OTHER)
    one = Tagged(
        record.get("message", ""), name, record.get("earlier") or "", record.get("after") or "", record.get("topic")
    )
    if not (_is_text(one.message) and _is_text(name) and all(isinstance(text, str | None) for text in one[2:])):
        raise ConcordeError(f'{where} is not a tagged message; write {{"message": "...", "situation": "..."}}.')
    return one


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
