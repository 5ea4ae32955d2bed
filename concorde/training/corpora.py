"""Reading sentences and dialogues. Any file may be gzipped."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from concorde.normalizer import ConcordeError
from concorde.pipeline.lines import read_lines


def is_dialogue_file(path: Path) -> bool:
    """Whether a file's name says that it holds dialogues."""
    return path.name.lower().removesuffix(".gz").endswith(".jsonl")


def read_dialogues(path: Path, lang: str) -> Iterator[list[str]]:
    """The turns of each dialogue in a `.jsonl` file, or each line of any other file as one turn."""
    if not is_dialogue_file(path):
        yield from ([line] for _, line in _numbered(path, lang))
        return
    for where, record in read_records(path, lang):
        turns = record.get("turns")
        if not isinstance(turns, list) or not all(isinstance(turn, str) for turn in turns):
            raise ConcordeError(f'{where} has no list of texts under "turns"; write {{"turns": ["...", "..."]}}.')
        # An exported log may hold a reply that its user rated down. It is no model for anything.
        yield turns[:-1] if record.get("feedback") == "down" else turns


def read_records(path: Path, lang: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The JSON object on each line, after its place in the file as an error would name it."""
    for number, line in _numbered(path, lang):
        where = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except ValueError as error:
            raise ConcordeError(f"{where} is not JSON ({error}); write one JSON object on each line.") from error
        if not isinstance(record, dict):
            raise ConcordeError(f"{where} is not a JSON object; write one {{...}} on each line.")
        yield where, record


def _numbered(path: Path, lang: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(read_lines(path, lang), 1) if line.strip())
