"""Bytes to lines of text, for every command that reads them."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet

from concorde.normalizer import ConcordeError
from concorde.pipeline.language import get_language

SAMPLE_BYTES = 1 << 17
LEAST_CONFIDENCE = 0.01
"""Damaged UTF-8 also decodes as a Windows code page, but into something that is nothing like a language."""
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_lines(path: Path | None, lang: str) -> Iterator[str]:
    """The lines of a file or of standard input, without their endings, each as soon as it arrives.

    The text is UTF-8, UTF-16 or in the language's Windows code page, and a `.gz` file is unpacked.
    """
    name = path or "standard input"
    encodings = ["utf-8", "utf-8-sig", "utf-16", get_language(lang).code_page]
    with _open(path) as stream:
        try:
            guess = chardet.detect(stream.peek(), include_encodings=encodings, no_match_encoding="utf-8")
            encoding = guess["encoding"] if guess["encoding"] and guess["confidence"] >= LEAST_CONFIDENCE else "utf-8"
            for number, line in enumerate(io.TextIOWrapper(stream, encoding, "surrogateescape"), 1):
                if _UNDECODED.search(line):
                    raise ConcordeError(f"{name}, line {number} is not {encoding} text; save it as UTF-8.")
                yield line.removesuffix("\n")
        except (UnicodeError, gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ConcordeError(f"{name} is damaged or cut short ({error}); get a whole copy of it.") from error


def _open(path: Path | None) -> io.BufferedReader:
    if path is not None and path.suffix.lower() == ".gz":
        return io.BufferedReader(gzip.open(path), SAMPLE_BYTES)
    return io.BufferedReader(io.FileIO(path) if path else io.FileIO(sys.stdin.fileno(), closefd=False), SAMPLE_BYTES)
