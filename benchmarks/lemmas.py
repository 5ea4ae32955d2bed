"""Lemmas of Universal Dependencies treebanks, beside pymorphy's first parse."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import pymorphy3

from benchmarks.common import report
from concorde.normalizer import fold, get_normalizer, is_word
from concorde.pipeline.files.lines import read_lines


def sentences(path: Path) -> Iterator[list[tuple[str, str]]]:
    """Each sentence of a CoNLL-U file, as words with their lemmas."""
    sentence: list[tuple[str, str]] = []
    for line in [*read_lines(path, "ru"), ""]:
        if (fields := line.split("\t"))[0].isdecimal():
            sentence.append((fields[1].replace("\u0301", ""), fields[2].replace("\u0301", "")))
        elif not line and sentence:
            yield sentence
            sentence = []


def measure(path: Path) -> dict[str, str]:
    """A word is within the lexicon's conventions if any of its parses has the treebank's lemma."""
    morph, normalizer, gold = pymorphy3.MorphAnalyzer(), get_normalizer("ru"), list(sentences(path))
    words = [pair for sentence in gold for pair in sentence]
    start = time.perf_counter()
    ours = [lemma for sentence in gold for lemma in normalizer.lemmatize_sentence([word for word, _ in sentence])]
    middle = time.perf_counter()
    parses = [[fold(parse.normal_form) for parse in morph.parse(word)] for word, _ in words]
    figures = {f"{path.name}, seconds: ours, pymorphy's": f"{middle - start:.2f}, {time.perf_counter() - middle:.2f}"}
    rows = [
        (fold(lemma), fold(own), forms)
        for (word, lemma), own, forms in zip(words, ours, parses, strict=True)
        if is_word(word)
    ]
    for title, some in (("all", rows), ("within the conventions", [row for row in rows if row[0] in row[2]])):
        errors = sum(lemma != own for lemma, own, _ in some), sum(lemma != forms[0] for lemma, _, forms in some)
        figures[f"Errors in {len(some):,} words, {title}: ours, pymorphy's"] = (
            f"{errors[0]}, {errors[1]} ({errors[0] / errors[1] - 1:+.0%})"
        )
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="CONLLU")
    report({name: value for path in parser.parse_args().files for name, value in measure(path).items()})
