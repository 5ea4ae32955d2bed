"""Inputs and reporting that the benchmarks share."""

import os
import platform
import sys
from pathlib import Path

import numpy as np
import psutil

CONCORDE = [sys.executable, "-m", "concorde"]
MESSAGES = Path(__file__).with_name("messages.txt").read_text("utf-8").splitlines()
"""Model-written messages that played no part in training or tuning."""


def messages(count: int) -> list[str]:
    """The messages, and then pairs of them, so that up to 17,000 are distinct and no cache flatters the result."""
    pairs = (
        f"{MESSAGES[i % len(MESSAGES)]} {MESSAGES[(i // len(MESSAGES) + i) % len(MESSAGES)]}" for i in range(count)
    )
    return [*MESSAGES, *pairs][:count]


def megabytes(pid: int) -> float:
    """A process's resident memory."""
    return float(psutil.Process(pid).memory_info().rss / 1e6)


def percentile(seconds: list[float], share: float, digits: int = 0) -> str:
    """A percentile of durations, in milliseconds."""
    return f"{1000 * np.percentile(seconds, share):.{digits}f} ms"


def report(rows: dict[str, str]) -> None:
    """Print figures as a Markdown table."""
    print(f"| On {os.cpu_count()} cores ({platform.machine()}) | |\n|---|---|")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()), end="\n\n")
