"""Train reinflection in eight languages and the paper's variants in German, and write the page of results."""

from pathlib import Path
from statistics import mean
from string import Template
from typing import Any

from benchmarks.charts import COLOURS, chart, table
from benchmarks.experiments import read_options
from benchmarks.reinflection.runs import CURVE_EPOCHS, LANGUAGES, MED_MINUTES, Runs

# The paper's table 3 with one, two and four sources, and then MED in the shared task.
PUBLISHED = {
    "ar": (87.1, 90.5, 94.4, 97.38),
    "fi": (95.6, 96.5, 97.8, 97.40),
    "ka": (96.7, 96.9, 97.9, 99.14),
    "de": (95.4, 95.9, 98.0, 97.45),
    "hu": (99.2, 98.8, 98.9, 99.67),
    "ru": (87.6, 88.8, 91.1, 91.00),
    "es": (97.5, 97.7, 98.4, 98.74),
    "tr": (96.7, 97.0, 98.3, 97.94),
}
PUBLISHED_VARIANTS = {"shared": 98.0, "separate": 97.5, "concatenated": 98.0}


def write_page(
    page: Path, minutes: float, ours: dict[str, Any], variants: dict[str, Any], curve: dict[int, Any]
) -> None:
    """The page and its chart."""
    rows = {
        LANGUAGES[lang].title(): [*ours[lang]["by_sources"].values(), *theirs] for lang, theirs in PUBLISHED.items()
    }
    means = ["**Mean**", *(f"{mean(column):.2f}" for column in zip(*rows.values(), strict=True))]
    with chart(page.with_name("charts") / "learning-curve.svg", ["German forms right, %"]) as (panel,):
        for colour, (k, parts) in zip(COLOURS, curve.items(), strict=False):
            sizes, values = ([one[name] for one in parts.values()] for name in ("trained_on", "accuracy"))
            panel.semilogx(sizes, values, marker="o", color=colour, label=f"{k} source{'s' * (k > 1)}", base=2)
        panel.set_xticks(sizes, [f"{size:,}" for size in sizes])
        panel.set_xlabel("Training rows")
    text = Template(Path(__file__).with_name("page.md").read_text("utf-8")).substitute(
        minutes=f"{minutes:g}",
        med_minutes=MED_MINUTES,
        epochs=CURVE_EPOCHS,
        languages=table(
            ["Language", "Here: 1", "2", "4", "The paper: 1", "2", "4", "MED in the shared task: 1"],
            [*([name, *(f"{value:.1f}" for value in row)] for name, row in rows.items()), means],
        ),
        variants=table(
            ["`encoders`", "Epochs", "Here", "The paper"],
            (
                [
                    f"`{name}`",
                    round(own["seen"] / own["trained_on"]),
                    f"{own['accuracy']:.1f}",
                    PUBLISHED_VARIANTS[name],
                ]
                for name, own in variants.items()
            ),
        ),
        curve=table(
            ["Sources", *(f"{size:,} rows" for size in sizes)],
            ([k, *(f"{one['accuracy']:.1f}" for one in parts.values())] for k, parts in curve.items()),
        ),
    )
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    corpora, work, minutes, page = read_options(__doc__, "reinflection", 4, "docs/reinflection-results.md")
    runs = Runs(corpora, work)
    write_page(page, minutes, runs.languages(minutes), runs.variants(), runs.curve())
