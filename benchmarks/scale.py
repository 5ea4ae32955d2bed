"""Memory and speed at size: tables of 10,000 and 100,000 rows, and a bot with a million exemplars."""

import argparse
import csv
import random
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.common import CONCORDE, MESSAGES, megabytes, percentile, report
from concorde import Chatbot
from concorde.pipeline.exemplars.store import Exchange, save_exchanges
from concorde.pipeline.folder import ModelFolder


def peak(arguments: list[str]) -> tuple[float, float]:
    """A command's seconds, and the most memory that it held."""
    start, most = time.perf_counter(), 0.0
    with psutil.Popen([*CONCORDE, *arguments], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            most = max(most, megabytes(process.pid))
            time.sleep(0.2)
    assert process.returncode == 0
    return time.perf_counter() - start, most


def tables(folder: Path, sizes: list[int]) -> dict[str, str]:
    """Each question is a held-out message with a word of another in it, so nearly all are distinct."""
    figures, chance, words = {}, random.Random(1), " ".join(MESSAGES).split()
    for size in sizes:
        with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
            rows = ([f"{i:07}", f"{chance.choice(words)} {chance.choice(MESSAGES)}"] for i in range(size))
            csv.writer(file).writerows([["id", "question"], *rows])
        seconds, memory = peak(["answer", str(folder / "in.csv"), "-o", str(folder / "out.xlsx")])
        figures[f"`answer`, {size:,} rows, CSV to XLSX"] = f"{seconds:.0f} s, {memory:.0f} MB at most"
    return figures


def exemplars(folder: Path, size: int) -> dict[str, str]:
    """The shipped exchanges, and then pairs of them joined, which have their words but more of each."""
    shipped, model, chance = (
        Chatbot.load(device="cpu").exemplars,
        ModelFolder.create(folder / "model", "ru"),
        random.Random(1),
    )
    for part in (source := ModelFolder.open()).parts:
        model.copy_part(part, source)
    exchanges = list(shipped.exchanges)
    while len(exchanges) < size:
        first, second = chance.choices(shipped.exchanges, k=2)
        texts = (f"{first[i]} {second[i]}" for i in range(3))
        exchanges.append(Exchange(next(texts), next(texts), next(texts), opens=True))
    save_exchanges(model, exchanges, shipped.spellings)
    del exchanges
    start = time.perf_counter()
    chatbot, seconds = Chatbot.load(model.path, device="cpu"), []
    loading = time.perf_counter() - start
    for message in MESSAGES:
        start = time.perf_counter()
        chatbot.reply(message)
        seconds.append(time.perf_counter() - start)
    return {
        f"A reply, {size:,} exemplars: median, 95th": f"{percentile(seconds, 50)}, {percentile(seconds, 95)}",
        "Loading that model; memory": f"{loading:.0f} s; {megabytes(psutil.Process().pid):.0f} MB",
    }


def main() -> None:
    """Measure and print."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--exemplars", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        report(
            tables(Path(folder), options.rows)
            | (exemplars(Path(folder), options.exemplars) if options.exemplars else {})
        )


if __name__ == "__main__":
    main()
