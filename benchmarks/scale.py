"""The memory and the speed of a bot with a million exemplars."""

import argparse
import random
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.common import MESSAGES, megabytes, percentile, report
from concorde import Chatbot
from concorde.pipeline.exemplars.exchanges import Exchange, save_exchanges
from concorde.pipeline.folder import ModelFolder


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
    stored = exchanges.copy()
    while len(exchanges) < size:
        first, second = chance.choices(stored, k=2)
        texts = (f"{first[i]} {second[i]}" for i in range(3))
        exchanges.append(Exchange(next(texts), next(texts), next(texts), opens=True))
    save_exchanges(model, exchanges, shipped.spellings)
    del exchanges, stored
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
    parser.add_argument("--exemplars", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        report(exemplars(Path(folder), options.exemplars))


if __name__ == "__main__":
    main()
