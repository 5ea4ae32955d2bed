"""What the benchmarks that train have in common. They take hours, so each finished step is kept."""

import argparse
import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch


def read_options(description: str, name: str, minutes: float, page: str) -> tuple[Path, Path, float, Path]:
    """The corpora, the folder for the runs, the processor time of each, and the page to write."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="laid out as docs/model-card.md says")
    parser.add_argument("--work", type=Path, default=Path("build", name), help="finished runs there are not repeated")
    parser.add_argument("--minutes", type=float, default=minutes, help="of processor time, for each model")
    parser.add_argument("--page", type=Path, default=Path(page))
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("concorde").setLevel(logging.INFO)
    torch.set_num_threads(1)  # on networks this small, a second thread doubles the processor time and adds a third
    return options.corpora, options.work, options.minutes, options.page


def kept(path: Path, measure: Callable[[], Any]) -> Any:
    """The figures in a file, which are measured first if it isn't there."""
    if not path.exists():
        figures = measure()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(figures))
    return json.loads(path.read_text())
