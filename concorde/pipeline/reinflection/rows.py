"""Reinflection's lines and files: our own rows, SIGMORPHON 2016's task 2, and UniMorph's paradigms."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from concorde.normalizer import ConcordeError
from concorde.normalizer.tokens import clean
from concorde.pipeline.files.lines import extension, read_lines
from concorde.pipeline.reinflection.inputs import LEMMA, Query

Format = Literal["rows", "sigmorphon", "unimorph"]
SAMPLED_SOURCES = 4
_TAG = re.compile(r"[^=;]*[=;].*|[A-Z][A-Z0-9.,+ ]*")
_SHAPES = {
    "rows": "target tag, target form, and pairs of a source tag and a form",
    "sigmorphon": "source tag, source form, target tag and target form",
    "unimorph": "lemma, form and tag",
}


class Row(NamedTuple):
    """A query and its right answer."""

    query: Query
    form: str


def cells(line: str) -> list[str]:
    """A line's columns, without the empty ones or the quotes that a spreadsheet adds."""
    return [text for cell in clean(line).split("\t") if (text := cell.strip().strip('"'))]


def pairs(columns: Sequence[str]) -> list[tuple[str, str]]:
    """Columns as pairs of a tag and a form."""
    if len(columns) % 2 or not columns:
        raise ConcordeError(f"{' '.join(columns)[:60]!r} is not pairs of a tag and a form; put a TAB after each.")
    return list(zip(columns[::2], columns[1::2], strict=True))


def named_format(path: Path | None) -> Format | None:
    """The shared task's files say so in their names, and nothing else tells them from our rows with one source."""
    return "sigmorphon" if path and "task2" in path.name.lower() else None


def read_query(line: str, kind: Format | None = None) -> Query:
    """A target tag and its sources, or a row of any of the three formats, whose answer is then passed over."""
    columns = cells(line)
    tags = [_TAG.fullmatch(cell) is not None for cell in columns]
    if len(columns) in (2, 3) and (kind == "unimorph" or (tags[-1] and not any(tags[:-1]))):
        return Query(columns[-1], [(LEMMA, columns[0])])
    if len(columns) in (3, 4) and (kind == "sigmorphon" or tags == [True, False, True]):
        return Query(columns[2], pairs(columns[:2]))
    if len(columns) < 3 or (len(columns) % 2 == 0 and tags[1] and not tags[2]):
        raise ConcordeError(
            f"Can't read {line[:60]!r}; write a target tag, then a source's tag and form, between TABs."
        )
    return Query(columns[0], pairs(columns[2 - len(columns) % 2 :]))


def read_rows(path: Path, lang: str, kind: Format | None = None, *, directed: bool = False) -> list[Row]:
    """A file's rows; a paradigm gives one for each form, with sources drawn from the rest.

    With `directed`, a file that doesn't show which of two pairs is the target is refused.
    """
    table = [(number, cells(line)) for number, line in enumerate(read_lines(path, lang), 1) if line.strip()]
    table = [(number, columns) for number, columns in table if columns and not columns[0].startswith("#")]
    while table and not any(map(_TAG.fullmatch, table[0][1][:3])) and table[0][0] < 10:  # a title or a header
        table.pop(0)
    if not table:
        raise ConcordeError(f"{path} has no row with a tag; write {_SHAPES['rows']}, between TABs.")
    widths = {len(columns) for _, columns in table}
    kind = (
        kind
        or named_format(path)
        or ("unimorph" if len(table[0][1]) == 3 and not _TAG.fullmatch(table[0][1][0]) else None)
    )
    if kind is None and directed and widths == {4} and extension(path) != ".tsv":
        raise ConcordeError(f"Either pair of each row of {path} may be the target; give --format rows or sigmorphon.")
    for number, columns in table:
        fits = {"unimorph": len(columns) == 3, "sigmorphon": len(columns) == 4}
        forms = columns[:2] if kind == "unimorph" else columns[1::2]
        if any("=" in form or ";" in form for form in forms) or not fits.get(
            kind or "rows", len(columns) >= 4 and len(columns) % 2 == 0
        ):
            raise ConcordeError(f"{path}, line {number} is not a row; write {_SHAPES[kind or 'rows']}, between TABs.")
    if kind == "unimorph":
        return list(_sampled([columns for _, columns in table]))
    ordered = (columns[2:] + columns[:2] if kind == "sigmorphon" else columns for _, columns in table)
    return [Row(Query(columns[0], pairs(columns[2:])), columns[1]) for columns in ordered]


def _sampled(entries: Sequence[Sequence[str]]) -> Iterator[Row]:
    paradigms, chance = dict[tuple[str, str], list[tuple[str, str]]](), random.Random(1)
    for lemma, form, tag in entries:
        part = re.split("[;,.]", tag)[0]  # a noun and a verb may share a lemma
        paradigms.setdefault((lemma, part), [(LEMMA, lemma)]).append((tag, form))
    for known in paradigms.values():
        for tag, form in known[1:]:
            drawn = chance.sample(known, min(len(known), SAMPLED_SOURCES + 1))
            yield Row(Query(tag, [pair for pair in drawn if pair[0] != tag][:SAMPLED_SOURCES] or known[:1]), form)
