"""Reading an owner's FAQ."""

import logging
from pathlib import Path

from concorde.normalizer import ConcordeError, Normalizer, fold
from concorde.pipeline.faq.store import Entry, faq_terms
from concorde.pipeline.files.lines import extension
from concorde.pipeline.files.table import FORMATS
from concorde.pipeline.reading import Reader
from concorde.training.corpus.base import ReadOptions
from concorde.training.corpus.dialogues import read_dialogues

log = logging.getLogger(__name__)

MOST_ENTRIES, LONGEST_TEXT = 20_000, 32_767


def read_faq(path: Path, normalizer: Normalizer, options: ReadOptions) -> list[Entry]:
    """The entries of a table, exactly as they are written. A row that gives none is named."""
    if extension(path) not in FORMATS:
        raise ConcordeError(f"{path} is not a table; give the FAQ as .xlsx, .csv, .tsv or .jsonl.")
    reader, entries, firsts, dropped = Reader(normalizer), dict[Entry, None](), dict[str, tuple[str, str]](), 0
    for turns, alternates, place, fault in read_dialogues(path, normalizer.lang, options):
        if not fault and (len(turns) != 2 or not alternates):
            raise ConcordeError(f"{path} is not an FAQ; give a table with a column of questions and one of answers.")
        if not fault and max(map(len, turns)) > LONGEST_TEXT:
            fault = f"with over {LONGEST_TEXT:,} characters in a cell"
        elif not fault and not (faq_terms(reader.read(turns[0])) and turns[1].strip()):
            fault = "without words"
        if fault:
            dropped += 1
            log.warning("%s, %s is dropped: it is one %s.", path, place, fault)
            continue
        entries[entry := Entry(*turns)] = None
        first, answer = firsts.setdefault(fold(entry.question), (place, entry.answer))
        if answer != entry.answer:
            log.warning(
                "%s, %s has the question of %s with another answer; the bot will give neither.", path, place, first
            )
        if len(entries) > MOST_ENTRIES:
            raise ConcordeError(f"{path} has over {MOST_ENTRIES:,} entries; split it, or train on it as dialogues.")
    if not entries:
        raise ConcordeError(f"{path} has no row with both a question and an answer; fill in at least one.")
    answers = len({entry.answer for entry in entries})
    log.info("%s: kept %d questions with %d answers; dropped %d rows.", path, len(entries), answers, dropped)
    return list(entries)
