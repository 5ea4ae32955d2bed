"""Reading sentences and dialogues."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from concorde.normalizer import ConcordeError
from concorde.pipeline.lines import decode_lines


def read_dialogues(path: Path) -> Iterator[list[str]]:
    """The turns of each dialogue in a `.jsonl` file, or each line of any other file as one turn. Both may be gzipped."""
    is_json = is_dialogue_file(path)
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        for number, line in enumerate(decode_lines(stream, str(path)), 1):
            if line.strip():
                yield _turns(line, f"{path}, line {number}") if is_json else [line]


def is_dialogue_file(path: Path) -> bool:
    """Whether a file's name says that it holds dialogues."""
    return path.name.lower().removesuffix(".gz").endswith(".jsonl")


def _turns(line: str, where: str) -> list[str]:
    try:
        record = json.loads(line)
    except ValueError as error:
        raise ConcordeError(
            f'{where} is not JSON ({error}); write {{"turns": ["...", "..."]}} on each line.'
        ) from error
    turns = record.get("turns") if isinstance(record, dict) else None
    if not isinstance(turns, list) or not all(isinstance(turn, str) for turn in turns):
        raise ConcordeError(f'{where} has no list of texts under "turns"; write {{"turns": ["...", "..."]}}.')
    return turns
