"""Bytes to lines of text, for every command that reads them."""

import gzip
import zlib
from collections.abc import Iterable, Iterator

from concorde.normalizer import ConcordeError


def decode_lines(stream: Iterable[bytes], name: str) -> Iterator[str]:
    """Each line of UTF-8, without its ending or a byte order mark."""
    try:
        for number, line in enumerate(stream, 1):
            try:
                text = line.decode("utf-8-sig")
            except UnicodeDecodeError as error:
                raise ConcordeError(f"{name}, line {number} is not UTF-8; save the file as UTF-8.") from error
            yield from text.removesuffix("\n").removesuffix("\r").split("\r")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ConcordeError(f"{name} is not a whole gzip file ({error}); download or compress it again.") from error
