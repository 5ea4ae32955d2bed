"""Bytes to lines of text, for every command that reads them."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import chardet

from concorde.normalizer import ConcordeError
from concorde.pipeline.language import get_language

SAMPLE_BYTES = 1 << 17
LEAST_CONFIDENCE = 0.01
"""Damaged UTF-8 also decodes as a Windows code page, but into something that is nothing like a language."""
UNDECODED = re.compile("[\udc80-\udcff]")


def extension(path: Path) -> str:
    """A file's kind by its name, such as `.csv` for `Questions.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: Path) -> bool:
    """Whether a file's name says that it is packed."""
    return path.suffix.lower() == ".gz"


@contextmanager
def open_bytes(path: Path | None) -> Iterator[io.BufferedReader]:
    """A file, unpacked if it is `.gz`, or standard input."""
    if path is None:
        raw: Any = io.FileIO(sys.stdin.fileno(), closefd=False)
    else:
        raw = gzip.open(path) if is_gzipped(path) else io.FileIO(path)  # noqa: SIM115 (closed with the reader)
    try:
        with io.BufferedReader(raw, SAMPLE_BYTES) as stream:
            yield stream
    except (UnicodeError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        name = path or "standard input"
        raise ConcordeError(f"{name} is damaged or cut short ({error}); get a whole copy of it.") from error


@contextmanager
def open_text(path: Path | None, lang: str, newline: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Text in UTF-8, UTF-16 or the language's Windows code page. A byte that doesn't decode matches `UNDECODED`."""
    encodings = ["utf-8", "utf-8-sig", "utf-16", get_language(lang).code_page]
    with open_bytes(path) as stream:
        guess = chardet.detect(stream.peek(), include_encodings=encodings, no_match_encoding="utf-8")
        encoding = guess["encoding"] if guess["encoding"] and guess["confidence"] >= LEAST_CONFIDENCE else "utf-8"
        yield io.TextIOWrapper(stream, encoding, "surrogateescape", newline)


def read_lines(path: Path | None, lang: str) -> Iterator[str]:
    """The lines of a file or of standard input, without their endings, each as soon as it arrives."""
    with open_text(path, lang) as text:
        for number, line in enumerate(text, 1):
            if UNDECODED.search(line):
                name = path or "standard input"
                raise ConcordeError(f"{name}, line {number} is not {text.encoding} text; save it as UTF-8.")
            yield line.removesuffix("\n")
