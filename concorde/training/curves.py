"""Learning curves: a table of every check, and a chart of it."""

import csv
from pathlib import Path
from typing import NamedTuple

from concorde.pipeline.folder import write_atomically

WIDTH, HEIGHT, MARGIN = 640, 360, 56
_COLOURS = {"training_loss": "#8a94a6", "development_loss": "#1f5fd0"}


class Point(NamedTuple):
    """One check."""

    step: int
    minutes: float
    training_loss: float
    development_loss: float


def add_point(table: Path, point: Point) -> None:
    """Extend `table`, a CSV file, and draw it beside itself. Points from beyond a resumed checkpoint go."""
    earlier = list(csv.reader(table.read_text().splitlines()))[1:] if table.exists() else []
    points = [Point(int(row[0]), *map(float, row[1:])) for row in earlier if int(row[0]) < point.step] + [point]
    rows = [Point._fields, *([str(one.step), *(f"{value:.4f}" for value in one[1:])] for one in points)]
    write_atomically(table, "".join(",".join(row) + "\n" for row in rows).encode())
    write_atomically(table.with_suffix(".svg"), _chart(points).encode())


def _chart(points: list[Point]) -> str:
    losses = [loss for point in points for loss in point[2:]]
    low, high, bottom, right = min(losses), max(losses), HEIGHT - MARGIN, WIDTH - MARGIN
    shapes = [
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>',
        f'<path d="M{MARGIN} {MARGIN}V{bottom}H{right}" fill="none" stroke="#444"/>',
        f'<text x="8" y="{MARGIN + 4}">{high:.2f}</text><text x="8" y="{bottom}">{low:.2f}</text>',
        f'<text x="{right}" y="{bottom + 22}" text-anchor="end">step {points[-1].step:,}</text>',
    ]
    for i, (name, colour) in enumerate(_COLOURS.items()):
        line = " ".join(
            f"{MARGIN + (right - MARGIN) * point.step / points[-1].step:.1f},"
            f"{bottom - (bottom - MARGIN) * (getattr(point, name) - low) / (high - low or 1):.1f}"
            for point in points
        )
        shapes.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes.append(f'<text x="{MARGIN + 140 * i}" y="30" fill="{colour}">{name.replace("_", " ")}</text>')
    size = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="14"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(shapes)}</svg>\n'
