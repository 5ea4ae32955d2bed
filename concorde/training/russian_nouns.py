"""Reinflection rows for the nouns of a Russian text, under SIGMORPHON's tags.

The shared task's data has few nouns in -а or -о, so a model that has seen only that declines `книга` like `стол`.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from concorde.normalizer import Normalizer, fold, get_normalizer
from concorde.pipeline.files.lines import read_lines
from concorde.pipeline.reinflection.rows import SAMPLED_SOURCES, read_rows
from concorde.pipeline.style.russian_clauses import VARIANTS

MOST_LEMMAS, ROWS_FOR_EACH = 6000, 2
_CASES = {"nomn": "NOM", "gent": "GEN", "datv": "DAT", "accs": "ACC", "ablt": "INS", "loct": "ESS"}
_TAGS = {
    frozenset({"NOUN", case, number}): f"pos=N,case={name},num={short}"
    for case, name in _CASES.items()
    for number, short in (("sing", "SG"), ("plur", "PL"))
}


def noun_rows(lemma: str, normalizer: Normalizer, unwanted: set[str], chance: random.Random) -> Iterator[str]:
    """Rows for a noun with a whole paradigm, unless one of its forms is `unwanted`."""
    paradigm, forms = normalizer.paradigm(lemma), dict[str, str]()
    for form in paradigm.forms:
        for tag in (set(tag.split(",")) for tag in form.tags):
            forms = {name: form.text for wanted, name in _TAGS.items() if wanted <= tag and not tag & VARIANTS} | forms
    usable = not paradigm.guessed and "NOUN" in paradigm.traits and len(set(forms.values())) > 1
    if usable and len(forms) == len(_TAGS) and unwanted.isdisjoint(map(fold, forms.values())):
        for _ in range(ROWS_FOR_EACH):
            yield "\t".join(cell for pair in chance.sample(list(forms.items()), 1 + SAMPLED_SOURCES) for cell in pair)


def main() -> None:
    """Print the rows."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("held_out", nargs="*", type=Path, help="files of rows, whose words are left out")
    options, normalizer, chance = parser.parse_args(), get_normalizer("ru"), random.Random(1)
    held = (row for path in options.held_out for row in read_rows(path, "ru"))
    unwanted = {fold(form) for row in held for form in (row.form, *dict(row.query.sources).values())}
    words = Counter(
        word for line in read_lines(options.text, "ru") for word in line.split() if word.isalpha() and word.islower()
    )
    nouns = dict.fromkeys(
        normalizer.lookup(word) for word, _ in words.most_common() if "NOUN" in normalizer.grammemes(word)
    )
    for lemma in list(nouns)[:MOST_LEMMAS]:
        for row in noun_rows(lemma, normalizer, unwanted, chance):
            print(row)


if __name__ == "__main__":
    main()
