"""Attention as a picture, like figure 4 of the paper: a row for each letter written, a column for each symbol read."""

from collections.abc import Iterator, Sequence
from html import escape

from concorde.pipeline.reinflection.reinflector import Attended

CELL, GAP, MARGIN, LETTER_WIDTH = 22, 10, 34, 8


def heat_maps(maps: Sequence[Attended]) -> str:
    """An SVG with one map under another."""
    shapes, top, width = list[str](), 0, 0
    for attended in maps:
        longest = max(len(symbol) for symbols in attended.inputs for symbol in symbols)
        top += MARGIN + LETTER_WIDTH * longest * (longest > 1)
        shapes += _map(attended, top)
        top += CELL * len(attended.weights)
        width = max(width, 2 * MARGIN + sum(CELL * len(symbols) + GAP for symbols in attended.inputs))
    size = f'width="{width}" height="{top + MARGIN}" font-family="sans-serif" font-size="14" text-anchor="middle"'
    background = '<rect width="100%" height="100%" fill="#fff"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{background}{"".join(shapes)}</svg>\n'


def _map(attended: Attended, top: int) -> Iterator[str]:
    for row, letter in enumerate([*attended.form, ">"]):
        yield f'<text x="{MARGIN - 14}" y="{top + CELL * row + 16}">{escape(letter)}</text>'
    columns = [(i, symbol) for i, symbols in enumerate(attended.inputs) for symbol in symbols]
    for column, (source, symbol) in enumerate(columns):
        left = MARGIN + CELL * column + GAP * source
        turned = ' text-anchor="start"' * (len(symbol) > 1)
        place = f"translate({left + 11 + 4 * bool(turned)} {top - 7}) rotate({-90 * bool(turned)})"
        yield f'<text transform="{place}"{turned}>{escape(symbol)}</text>'
        for row, weights in enumerate(attended.weights):
            square = f'x="{left}" y="{top + CELL * row}" width="{CELL - 1}" height="{CELL - 1}"'
            yield f'<rect {square} fill="#1f4fb0" fill-opacity="{0.04 + 0.96 * weights[column] ** 0.7:.2f}"/>'
