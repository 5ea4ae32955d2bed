"""Train the paper's agreement models and ours for the same time, and write the page that compares them."""

from benchmarks.agreement.accuracy import measure
from benchmarks.agreement.cost import cost, reduction
from benchmarks.agreement.page import write_page
from benchmarks.experiments import kept, read_options
from concorde.pipeline.agreement.architectures import ARCHITECTURES

if __name__ == "__main__":
    corpora, work, minutes, page = read_options(__doc__, "agreement", 10, "docs/paper-models.md")
    archs = {"ru": ARCHITECTURES, "fr": ARCHITECTURES[:2], "pl": ARCHITECTURES[:2]}
    write_page(
        page,
        {lang: measure(lang, own, corpora, work, minutes) for lang, own in archs.items()},
        kept(work / "cost.json", lambda: cost(ARCHITECTURES, corpora, work)),
        kept(work / "vocabulary.json", lambda: {lang: reduction(lang, corpora) for lang in archs}),
    )
