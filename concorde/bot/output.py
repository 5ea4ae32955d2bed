"""Writing results."""

import gzip
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from concorde.normalizer import ConcordeError
from concorde.pipeline.files.lines import is_gzipped

# JSON leaves Unicode's own line breaks as they are, and many readers would cut a line there.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?!\d*[.,]?\d*(?:[eE][-+]?\d+)?%?\s*$))")


def json_line(value: Any) -> str:
    """Readable JSON on exactly one line."""
    return json.dumps(value, ensure_ascii=False, default=str).translate(_LINE_BREAKS)


def one_line(text: str) -> str:
    """A text with spaces for its line breaks."""
    return " ".join(filter(None, text.splitlines()))


def inert(text: str) -> str:
    """A cell that no spreadsheet takes for a formula. A signed number is none, and stays as it is."""
    return f"'{text}" if _FORMULA.match(text) else text


def check_writable(path: Path) -> None:
    """Refuse a path where no file can be put."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise ConcordeError(f"Can't write a file at {path}; name a file in a folder that exists.")


@contextmanager
def open_draft(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read and that appears only once it is whole."""
    check_writable(path)
    with NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as draft:
        try:
            yield draft.file
            draft.close()
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


@contextmanager
def open_output(path: Path | None, *, sparing: str | None = None, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """Standard output, or a draft of a text file, gzipped if its name says so."""
    if path is None or path == Path("-"):
        yield sys.stdout
        return
    if sparing and path.resolve() == Path(sparing).expanduser().resolve():
        raise ConcordeError(f"{path} is the database itself; write to another file.")
    with open_draft(path) as draft:
        packed: Any = gzip.GzipFile("", "wb", fileobj=draft, mtime=0) if is_gzipped(path) else draft
        with io.TextIOWrapper(packed, encoding, "backslashreplace", newline="") as text:
            yield text
