"""Time every feature through every interface, and print a Markdown table."""

import argparse
import math
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.agreement.published import COST
from benchmarks.common import CONCORDE, MESSAGES, machine, messages
from benchmarks.speed import interfaces
from benchmarks.speed.inputs import inputs_for
from benchmarks.speed.interfaces import ALONE, Job, Timing
from benchmarks.speed.peers import NAMES

FAQ = Path(__file__).parents[2] / "data" / "faq.csv"
WAYS: dict[str, Callable[[Job], Timing]] = {
    "Baseline": interfaces.baseline,
    "Python": interfaces.python,
    "Command": interfaces.command_line,
    "Table": interfaces.table,
    "HTTP": interfaces.http,
    "Telegram": interfaces.telegram,
}
FEATURES = {
    "answer": "Baseline Python Command Table HTTP Telegram",
    "faq": "Python Command Table HTTP Telegram",
    "agree": "Baseline Python Command HTTP",
    "template": "Python Command HTTP",
    "predict": "Python Command HTTP",
    "normalize": "Baseline Python Command",
    "reinflect": "Python Command",
    "train": "Baseline Python",
}
TRAINING_SECONDS = 60


def cell(timing: Timing, size: int, peer: Timing | None) -> str:
    """The time for one input or the rate for many, and how many times the baseline's that is."""
    rate = timing.done / timing.seconds
    text = f"{rate:,.0f}/s" if size > 1 else f"{1 / rate:.1f} s" if rate < 4 else f"{1000 / rate:.3g} ms"
    ratio = f", {rate * peer.seconds / peer.done:.1f}x" if peer else ""
    return text + ratio + "*" * (timing.done < size)


def measure(feature: str, texts: list[str], options: argparse.Namespace, folder: Path) -> None:
    """Print a feature's rows."""
    inputs, model, peers = inputs_for(feature, texts), None, dict[int, Timing]()
    if feature == "faq":
        model = str(folder / "faq")
        subprocess.run([*CONCORDE, "train", "chatbot", "--faq", FAQ, "--out", model], check=True, capture_output=True)
    sizes = options.sizes[-1:] if feature == "train" else options.sizes
    seconds = min(options.seconds, TRAINING_SECONDS) if feature == "train" else options.seconds
    for way in (way for way in FEATURES[feature].split() if way in options.ways):
        found = {size: WAYS[way](Job(feature, inputs, size, model, options.device, seconds, folder)) for size in sizes}
        # A launch is no match for a warm call, nor is a server that keeps to Telegram's ceiling.
        rivals = {size: peer for size, peer in peers.items() if way == "Python" or (size > 1 and way != "Telegram")}
        cells = [cell(found[size], size, rivals.get(size)) if size in found else "" for size in options.sizes]
        name, peers = (NAMES[feature], found) if way == "Baseline" else (way, peers)
        memory = max(timing.megabytes for timing in found.values())
        print(f"| `{feature}` | {name} | {' | '.join(cells)} | {memory:,.0f} MB |", flush=True)
    if feature in ("agree", "train") and options.device != "cpu":
        rate = 16_000 / COST["concorde"][1 if feature == "train" else 2]
        print(
            f"| `{feature}` | The paper's table 9, on a GTX TITAN X |{' |' * (len(options.sizes) - 1)} {rate:.0f}/s | |"
        )


def help_seconds() -> float:
    """From launch to exit."""
    start = time.perf_counter()
    subprocess.run([*CONCORDE, "--help"], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    """Measure and print."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 1000, 100_000])
    parser.add_argument("--seconds", type=float, default=math.inf, help="cut each measurement short after this long")
    parser.add_argument("--texts", type=Path, help="Russian messages, one a line, instead of messages.txt")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    lines = options.texts.read_text("utf-8").split("\n") if options.texts else MESSAGES
    texts = messages(1 + max(*options.sizes, ALONE), [" ".join(line.split()) for line in lines if line.strip()])
    print(f"On {machine(options.device)}. `--help` takes {min(help_seconds() for _ in range(3)):.2f} s.\n")
    print("| Feature | Through |", " | ".join(f"{size:,}" for size in options.sizes), "| Peak memory |")
    print("|---" * (3 + len(options.sizes)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for feature in options.features:
            measure(feature, texts, options, Path(folder))
    print("\n* Cut short by the clock.")


if __name__ == "__main__":
    main()
