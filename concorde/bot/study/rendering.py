"""A report for people: in the terminal, or as one HTML file that needs nothing else."""

from collections.abc import Iterable, Iterator, Sequence

import jinja2
from rich.box import SIMPLE_HEAD
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from concorde.bot.study.report import Figures
from concorde.normalizer.tokens import clean

Grid = tuple[Sequence[str], list[Sequence[object]]]
"""A table's headings and rows."""


def as_html(report: Figures) -> str:
    """The report with its charts."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("concorde.bot.study"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    helpers = {"percent": percent, "facts": facts, "quality": quality, "examples": examples}
    return pages.get_template("report.html").render(report=report, assessors=assessors(report), **helpers)


def print_report(report: Figures) -> None:
    """The report on standard output."""
    console = Console(markup=False, emoji=False, highlight=False)
    for part in _parts(report):
        console.print(part)


def percent(share: float | None) -> str:
    """A share, or a dash if there is none."""
    return "–" if share is None else f"{100 * share:.1f}%"


def facts(one: Figures) -> list[str]:
    """The figures of one comparison, in words."""
    low, high = map(percent, one["interval"])
    corrected = f", {one['p_adjusted']:.2g} after Holm's correction" if one["p_adjusted"] != one["p_value"] else ""
    return [
        f"{one['a']} has {percent(one['share_a'])} of the decided votes (95% interval {low} to {high}).",
        f"Votes: {one['a']} {one['wins_a']}, {one['b']} {one['wins_b']}, ties {one['ties']} "
        f"({one['identical']} of them identical answers), both bad {one['neither']}.",
        f"Exact binomial test by question, {one['questions_a']} to {one['questions_b']}: "
        f"p = {one['p_value']:.2g}{corrected}.",
    ]


def quality(report: Figures) -> list[str]:
    """How far the votes can be trusted, in words."""
    alpha, bias = report["krippendorff_alpha"], report["side_bias"]
    agreement = (
        "not defined, which needs pairs with two votes, and not all alike"
        if alpha is None
        else f"{alpha:.2f} (1 is perfect, 0 is chance)"
    )
    return [
        f"Agreement, Krippendorff's alpha: {agreement}.",
        f"Side bias: the left answer has {percent(bias['share_left'])} of decided votes (p = {bias['p_value']:.2g}).",
    ]


def assessors(report: Figures) -> Grid:
    """Each assessor's work."""
    rows: list[Sequence[object]] = [
        (
            one["name"] + "".join(f" ({state})" for state in ("revoked", "excluded") if one[state]),
            one["votes"],
            "–" if one["median_seconds"] is None else f"{one['median_seconds']:.1f}",
            percent(one["share_left"]),
            f"{one['checks_passed']} of {one['checks']}" if one["checks"] else "–",
        )
        for one in report["assessors"]
    ]
    return ("Assessor", "Votes", "Median seconds", "Chose left", "Checks passed"), rows


def examples(one: Figures) -> Iterator[tuple[str, Grid]]:
    """The pairs most won and most lost, each table under its title."""
    for key, verb in (("most_won", "won"), ("most_lost", "lost")):
        rows: list[Sequence[object]] = [
            (
                row["question"],
                row["answer_a"],
                row["answer_b"],
                " · ".join([f"{row['wins_a']}:{row['wins_b']}", *row["comments"]]),
            )
            for row in one[key]
        ]
        if rows:
            yield f"Most {verb} by {one['a']}", (("Question", one["a"], one["b"], "Votes"), rows)


def _parts(report: Figures) -> Iterator[RenderableType]:
    yield _text(f"{report['study']}: {report['votes']} of {report['votes_wanted']} votes", "bold")
    yield from map(
        _text, [*filter(None, [report["note"]]), *(f"{s['label']}: {s['source']}" for s in report["systems"])]
    )
    for one in report["comparisons"]:
        yield from (Text(), _text(one["verdict"], "bold"), *map(_text, facts(one)))
        for title, grid in examples(one):
            yield from ("", _text(title, "italic"), _table(*grid))
    if strengths := report["bradley_terry"]:
        rows = [
            (one["system"], percent(one["strength"]), " to ".join(map(percent, one["interval"]))) for one in strengths
        ]
        yield from ("", _table(("Bradley-Terry", "Strength", "95% interval"), rows))
    yield from map(_text, ["", *quality(report), ""])
    yield _table(*assessors(report))


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(_text(heading))
    for row in rows:
        table.add_row(*map(_text, row))
    return table


def _text(value: object, style: str = "") -> Text:
    """Text that stays text: neither Rich's markup nor a terminal's escape codes."""
    return Text(clean(str(value)), style)
