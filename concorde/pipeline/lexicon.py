"""A model's lexicon: its language's, with the owner's own words."""

from pathlib import Path

from concorde.normalizer import Normalizer, get_normalizer
from concorde.normalizer.word_list import ExtendedNormalizer
from concorde.pipeline.files.lines import read_lines
from concorde.pipeline.folder import ModelFolder

PART = "words"
WORDS = "words.txt"
LIST_PART, LIST = "lexicon", "lexicon.tsv.gz"


def stored_list(folder: ModelFolder) -> bytes | None:
    """The list of lemmas and forms that a folder has in the place of a built-in lexicon."""
    return folder.read(LIST_PART, LIST) if LIST_PART in folder.parts else None


def open_lexicon(folder: ModelFolder, more: Path | None = None) -> Normalizer:
    """The normalizer for a folder, with its word list and then that of the file `more`."""
    normalizer = get_normalizer(folder.lang, stored_list(folder))
    if PART in folder.parts:
        normalizer = ExtendedNormalizer(normalizer, folder.read(PART, WORDS).decode().splitlines(), str(folder.path))
    return ExtendedNormalizer(normalizer, read_lines(more, folder.lang), str(more)) if more else normalizer


def read_word_list(path: Path, normalizer: Normalizer) -> bytes:
    """A word list, checked and ready to be stored."""
    lines = list(read_lines(path, normalizer.lang))
    ExtendedNormalizer(normalizer, lines, str(path))
    return "\n".join(lines).encode()
