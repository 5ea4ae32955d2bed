"""The results page and its charts."""

from pathlib import Path
from string import Template
from typing import Any

from benchmarks.agreement import published
from benchmarks.charts import COLOURS, beside_the_paper, chart, table
from concorde.normalizer import LANGUAGES

FEWEST_LINES = 30
"""A length with fewer test lines is left off the chart."""


def write_page(page: Path, accuracy: dict[str, Any], cost: dict[str, Any], reduction: dict[str, list[int]]) -> None:
    """`accuracy` is by language and then by architecture."""
    charts, russian = page.with_name("charts"), accuracy["ru"]
    _draw_accuracy(charts, accuracy)
    _draw_cost(charts, cost, reduction)
    text = Template(Path(__file__).with_name("page.md").read_text("utf-8")).substitute(
        minutes=f"{russian['lexicon']['minutes']:g}",
        subtitles=table(
            ["Language", "`--arch`", "Lines seen", "Here", "The paper", "Copying the lemmas"],
            (
                [LANGUAGES[lang], f"`{arch}`", f"{round(own['lines_seen'], -3):,}", _both(own["subtitles"]),
                 _published(published.SUBTITLES[lang].get(arch)),
                 _both(own["subtitles"]["baselines"]["copy"]) * (not i)]
                for lang, archs in accuracy.items()
                for i, (arch, own) in enumerate(archs.items())
            ),
        ),
        dialogues=table(
            ["`--arch`", "With the question", "Without it", "The paper"],
            (
                [f"`{arch}`", _both(own["dialogues"]), _both(own["dialogues"]["baselines"]["without_question"]),
                 _published(published.DIALOGUES.get(arch))]
                for arch, own in russian.items()
            ),
        ),
        cost=table(
            ["`--arch`", "Small: parameters", "Training", "Prediction", "`--recipe paper`: parameters", "Training",
             "The paper: parameters", "Training", "Prediction"],
            ([f"`{arch}`", *_costs(own, published.COST.get(arch))] for arch, own in cost.items()),
        ),
        reduction=table(
            ["Language", "Words", "Their lemmas", "Times fewer", "The paper"],
            (
                [LANGUAGES[lang], f"{words:,}", f"{lemmas:,}", f"{words / lemmas:.1f}", published.REDUCTION[lang]]
                for lang, (words, lemmas) in reduction.items()
            ),
        ),
    )  # fmt: skip
    page.write_text(text, "utf-8")


def _both(figures: dict[str, float]) -> str:
    return f"{figures['word']:.1f} / {figures['sentence']:.1f}"


def _published(pair: tuple[float, float] | None) -> str:
    return f"{pair[0]:.2f} / {pair[1]:.2f}" if pair else ""


def _costs(own: dict[str, dict[str, float]], theirs: tuple[int, int, int] | None) -> list[str]:
    small, large = own["small"], own.get("paper")
    return [
        *(f"{small['parameters']:.1f}M", f"{small['training']:.0f} ms", f"{small['prediction']:.0f} ms"),
        *((f"{large['parameters']:.0f}M", f"{large['training']:,.0f} ms") if large else ("", "")),
        *((f"{theirs[0]}M", f"{theirs[1]} ms", f"{theirs[2]} ms") if theirs else ("", "", "")),
    ]


def _draw_accuracy(charts: Path, accuracy: dict[str, Any]) -> None:
    russian, names = accuracy["ru"], list(accuracy["ru"])
    with chart(charts / "subtitles.svg", [f"{LANGUAGES[lang]}: words right, %" for lang in accuracy]) as panels:
        for panel, (lang, archs) in zip(panels, accuracy.items(), strict=True):
            ours = {arch: own["subtitles"]["word"] for arch, own in archs.items()}
            beside_the_paper(panel, names, ours, {arch: pair[0] for arch, pair in published.SUBTITLES[lang].items()})
    with chart(charts / "dialogues.svg", ["Words right, %", "Sentences right, %"]) as panels:
        for i, unit in enumerate(("word", "sentence")):
            ours = {arch: own["dialogues"][unit] for arch, own in russian.items()}
            beside_the_paper(panels[i], names, ours, {arch: pair[i] for arch, pair in published.DIALOGUES.items()})
    with chart(charts / "length.svg", [f"{LANGUAGES[lang]}: sentences right, %" for lang in accuracy]) as panels:
        for panel, archs in zip(panels, accuracy.values(), strict=True):
            panel.set_xlabel("Characters in the line, up to")
            for arch, own in archs.items():
                groups = {
                    int(n): one for n, one in own["subtitles"]["by_length"].items() if one["lines"] >= FEWEST_LINES
                }
                values = [one["sentence"] for one in groups.values()]
                panel.plot(list(groups), values, marker=".", color=COLOURS[names.index(arch)], label=arch)


def _draw_cost(charts: Path, cost: dict[str, Any], reduction: dict[str, list[int]]) -> None:
    titles = ["Millions of parameters at the paper's sizes", "Training the small ones, ms", "Predicting with them, ms"]
    with chart(charts / "cost.svg", titles) as panels:
        ours = {arch: own.get("paper", own["small"])["parameters"] for arch, own in cost.items()}
        beside_the_paper(panels[0], list(cost), ours, {arch: row[0] for arch, row in published.COST.items()}, 0)
        for i, name in enumerate(("training", "prediction"), 1):
            ours = {arch: own["small"][name] for arch, own in cost.items()}
            beside_the_paper(panels[i], list(cost), ours, {arch: row[i] for arch, row in published.COST.items()}, 0)
    with chart(charts / "vocabulary.svg", ["Words for each lemma"]) as (panel,):
        ours = {LANGUAGES[lang]: words / lemmas for lang, (words, lemmas) in reduction.items()}
        beside_the_paper(panel, list(ours), ours, {LANGUAGES[lang]: n for lang, n in published.REDUCTION.items()})
