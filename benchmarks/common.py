"""Inputs and reporting that the benchmarks share."""

import os
import platform
import random
import sys
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

CONCORDE = [sys.executable, "-m", "concorde"]
MESSAGES = Path(__file__).with_name("messages.txt").read_text("utf-8").splitlines()
"""Model-written messages that played no part in training or tuning."""


def messages(count: int, lines: Sequence[str] = MESSAGES) -> list[str]:
    """The lines, and then the start of one with the end of another, so that they are distinct but no longer."""
    found, chance, words = dict.fromkeys(lines[:count]), random.Random(1), [line.split() for line in lines]
    for _ in range(10 * count):
        if len(found) < count:
            start, end = chance.choices(words, k=2)
            found[" ".join(start[: chance.randint(1, len(start))] + end[chance.randrange(len(end)) :])] = None
    return list(islice(cycle(found), count))


def machine(device: str = "cpu") -> str:
    """What a figure was measured on."""
    cores = f"{os.cpu_count()} cores ({platform.machine()})"
    if device == "cpu":
        return cores
    import torch

    return f"{torch.cuda.get_device_name(device)} and {cores}"


def megabytes(pid: int) -> float:
    """A process's resident memory."""
    return float(psutil.Process(pid).memory_info().rss / 1e6)


def percentile(seconds: list[float], share: float, digits: int = 0) -> str:
    """A percentile of durations, in milliseconds."""
    return f"{1000 * np.percentile(seconds, share):.{digits}f} ms"


def report(rows: dict[str, str]) -> None:
    """Print figures as a Markdown table."""
    print(f"| On {machine()} | |\n|---|---|")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()), end="\n\n")
