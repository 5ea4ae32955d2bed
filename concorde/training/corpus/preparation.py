"""Preparing a file of dialogues once: in parallel, a chunk at a time, into a cache on disk."""

import hashlib
import json
import logging
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import platformdirs
from filelock import FileLock

from concorde.pipeline.folder import write_atomically
from concorde.training.corpus.base import ReadOptions
from concorde.training.corpus.dialogues import read_dialogues
from concorde.training.corpus.pairs import Pairs
from concorde.training.corpus.screening import RawExchange, Screened, screen

log = logging.getLogger(__name__)

CHUNK = 10_000
MOST_WORKERS = 16
_MASKED = {"phone": "phone numbers", "email": "e-mail addresses", "card": "card numbers"}


def read_pairs(
    path: Path, lang: str, options: ReadOptions | None = None, *, background: bool = False, lexicon: bytes | None = None
) -> Pairs:
    """A file's exchanges. In background dialogues, every turn answers the one before."""
    options = options or ReadOptions()
    root = Path(os.environ.get("CONCORDE_CACHE") or platformdirs.user_cache_dir("concorde"))
    folder = root / "corpora" / hashlib.sha256(repr((str(path.resolve()), background)).encode()).hexdigest()[:24]
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with path.open("rb") as file:
        made_from = [hashlib.file_digest(file, "sha256").hexdigest(), _code_version(), lang, asdict(options)]
    made_from.append(hashlib.sha256(lexicon or b"").hexdigest())
    with FileLock(folder / "lock"):
        report = json.loads((folder / "report.json").read_bytes()) if (folder / "report.json").exists() else {}
        if not (cached := report.get("made_from") == made_from):
            for name in ("report.json", "pairs.tsv"):  # unlinked, not overwritten: another run may be reading it
                (folder / name).unlink(missing_ok=True)
            report = {"made_from": made_from, **_prepare(path, folder, lang, lexicon, options, background)}
            write_atomically(folder / "report.json", json.dumps(report).encode())
        pairs = Pairs.open(folder / "pairs.tsv", np.load(folder / "index.npy"), background)
    notes = [f"; {verb} {_listing(report[verb])}" for verb in ("dropped", "masked") if report[verb]]
    log.info("%s: kept %d exchanges%s%s.", path, len(pairs), "".join(notes), " (from the cache)" if cached else "")
    return pairs


def _prepare(
    path: Path, folder: Path, lang: str, lexicon: bytes | None, options: ReadOptions, background: bool
) -> dict[str, Any]:
    unread, dropped, masked, indexes = Counter[str](), Counter[str](), Counter[str](), [np.zeros((0, 3), np.int64)]
    with (folder / "pairs.tsv").open("wb") as file:
        exchanges = _exchanges(path, lang, options, background, unread)
        for chunk in _screen_all(exchanges, lang, lexicon, background, options.mask):
            lengths = np.array(list(map(len, chunk.lines)), np.int64)
            starts = file.tell() + np.cumsum(lengths) - lengths
            indexes.append(np.column_stack([starts, np.array(chunk.keys, np.int64).reshape(-1, 2)]))
            file.writelines(chunk.lines)
            dropped, masked = dropped + chunk.dropped, masked + chunk.masked
    index = np.concatenate(indexes)
    firsts = np.sort(np.unique(index[:, 1], return_index=True)[1])
    np.save(folder / "index.npy", index[firsts][:, [0, 2]])
    dropped += unread + Counter(repeated=len(index) - len(firsts))
    return {"dropped": dropped, "masked": {_MASKED[kind]: count for kind, count in masked.items()}}


def _exchanges(
    path: Path, lang: str, options: ReadOptions, background: bool, dropped: Counter[str]
) -> Iterator[RawExchange]:
    for turns, alternates, _, fault in read_dialogues(path, lang, options):
        if fault or len(turns) == 1:
            dropped[fault or "with no reply"] += 1
        for i in range(0, len(turns) - 1, 2 if alternates and not background else 1):
            yield turns[i], turns[i + 1], turns[max(0, i - 2) : i]


def _screen_all(exchanges: Iterator[RawExchange], *settings: Any) -> Iterator[Screened]:
    """Workers get a few chunks at a time, so memory holds those few. A small file isn't worth starting them for."""
    chunks, workers = iter(lambda: list(islice(exchanges, CHUNK)), []), min(joblib.cpu_count(), MOST_WORKERS)
    head = list(islice(chunks, 4))
    with joblib.Parallel(workers if len(head) == 4 else 1) as parallel:
        pending = chain(head, chunks)
        while some := list(islice(pending, 4 * workers)):
            yield from parallel(joblib.delayed(screen)(chunk, *settings) for chunk in some)


@cache
def _code_version() -> str:
    """Changes whenever the code that reads and lemmatises does."""
    package = Path(__file__).parents[2]
    patterns = (
        "normalizer/**/*.py",
        "normalizer/**/*.gz",
        "normalizer/**/*.toml",
        "pipeline/files/*.py",
        "pipeline/languages/*",
        "pipeline/memory.py",
        "pipeline/reading.py",
        "training/corpus/*.py",
    )
    files = sorted(path for pattern in patterns for path in package.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _listing(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(counts).most_common())
