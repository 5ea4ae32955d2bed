"""Charts and tables for the pages that benchmarks write."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = ["#1f5fd0", "#e07b00", "#b3261e", "#2e8b57", "#8a63c9", "#6b7280"]
PAPER = "#c4c9d4"


@contextmanager
def chart(path: Path, titles: Sequence[str], *, share: bool = True) -> Iterator[list[Axes]]:
    """Panels side by side, saved as an SVG whose text is text, and whose bytes are the same on every run."""
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "", "axes.spines.top": False, "axes.spines.right": False}
    with rc_context(settings):
        figure = Figure(figsize=(10, 3.4), layout="constrained")
        panels = list(figure.subplots(1, len(titles), sharey=share, squeeze=False)[0])
        for panel, title in zip(panels, titles, strict=True):
            panel.set_title(title, fontsize=11)
        yield panels
        handles, labels = panels[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def beside_the_paper(
    panel: Axes, names: Sequence[str], ours: Mapping[str, float], paper: Mapping[str, float], digits: int = 1
) -> None:
    """For each name, a bar of ours and one of the paper's, where there are such figures."""
    for shift, values, colour, label in ((-0.2, ours, COLOURS[0], "Here"), (0.2, paper, PAPER, "The paper")):
        places = [i + shift for i, name in enumerate(names) if name in values]
        bars = panel.barh(places, [values[name] for name in names if name in values], 0.4, color=colour, label=label)
        panel.bar_label(bars, fmt=f"%.{digits}f", padding=2, fontsize=8)
    panel.set_yticks(range(len(names)), names)
    panel.set_ylim(len(names) - 0.5, -0.5)
    panel.margins(x=0.15)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
