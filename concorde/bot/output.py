"""Writing results."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from concorde.normalizer import ConcordeError

# JSON leaves Unicode's own line breaks as they are, and many readers would cut a line there.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def json_line(value: Any) -> str:
    """Readable JSON on exactly one line."""
    return json.dumps(value, ensure_ascii=False).translate(_LINE_BREAKS)


@contextmanager
def open_output(path: Path | None, *, sparing: str | None = None, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """Standard output, or a file that only its owner can read and that appears only once it is whole."""
    if path is None or path == Path("-"):
        yield sys.stdout
        return
    if sparing and path.resolve() == Path(sparing).expanduser().resolve():
        raise ConcordeError(f"{path} is the database itself; write to another file.")
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise ConcordeError(f"Can't write a file at {path}; name a file in a folder that exists.")
    with NamedTemporaryFile("w", encoding=encoding, newline="", dir=path.parent, suffix=".part", delete=False) as draft:
        try:
            yield draft
            draft.close()
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
