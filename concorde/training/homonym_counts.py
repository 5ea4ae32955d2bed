"""Counting how likely each reading of a French or Polish word is, from plain text. No tagged corpus is needed.

Words with one reading show what each lemma, tag and neighbour is like. The ambiguous ones are shared out in those
proportions and counted again, which is expectation-maximisation.
"""

import argparse
import gzip
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path

from concorde.normalizer.analysing import RARE_TAG, AnalysingNormalizer, Analysis, neighbours
from concorde.normalizer.french import lemmas as french
from concorde.normalizer.french.lexicon import GENDERS, FrenchLexicon
from concorde.normalizer.homonyms import Homonyms
from concorde.normalizer.polish import lemmas as polish
from concorde.pipeline.folder import pack_json

ROUNDS, TAG_ROUNDS, SENTENCES_FOR_NEIGHBOURS = 16, 3, 150_000
RAREST_NEIGHBOUR, SMOOTHING = 150, 10
_ARTICLES = dict.fromkeys(["un", "cet", "du", "au"], "masc") | dict.fromkeys(["une", "cette", "ma", "ta", "sa"], "femn")


def count_genders(lines: Iterable[str]) -> dict[str, str]:
    """The French nouns that follow an article of one gender; an empty gender if they follow both."""
    listed, seen = FrenchLexicon({}), defaultdict[str, Counter[str]](Counter)
    totals = Counter[str]()
    for line in lines:
        words = line.replace("d'un", "un").split()
        totals.update(words)
        for article, word in pairwise(words):
            if (
                (gender := _ARTICLES.get(article.lower()))
                and (word := word.rstrip(".,!?;:")).isalpha()
                and word.islower()
            ):
                seen[word][gender] += 1
    genders = {}
    for word, counts in sorted(seen.items()):
        tags = [one.tag for one in listed.analyse(word) if one.lemma != word]
        # `une belle` is an adjective's form and `en avoir un dit` no noun, but `un cours` is no plural of `cour`.
        least = 20 if any(tag.startswith("NOUN") for tag in tags) else 4 if tags else 2
        common = counts.total() >= max(least, totals[word] / 100)
        if common and word not in listed.tables and not any(tag[:3] in ("ADJ", "DET") for tag in tags):
            ((gender, most),) = counts.most_common(1)
            genders[word] = gender if most >= 0.8 * counts.total() else ""
    return genders


def count_readings(normalizer: AnalysingNormalizer, sentences: Sequence[list[str]]) -> Homonyms:
    """The logarithms of each tag's share and each lexeme's weight, and what each neighbour says for each kind."""
    words, priors = Counter(token for tokens in sentences for token in tokens), normalizer.homonyms.lemmas
    found = {word: own for word in words if (own := normalizer.analyses(word))}
    contested = {one.lexeme for own in found.values() if len({one.lexeme for one in own}) > 1 for one in own}
    slots = {lexeme: _tags_of(lexeme, normalizer) for lexeme in sorted(contested)}
    relevant = {word: own for word, own in found.items() if not contested.isdisjoint(one.lexeme for one in own)}
    for i in range(ROUNDS):
        lexemes, tags = defaultdict[str, float](float), defaultdict[str, float](float)
        for word, own in (found if i < TAG_ROUNDS else relevant).items():
            for one, share in zip(own, _shares(list(map(normalizer.score, own))), strict=True):
                lexemes[one.lexeme] += share * words[word]
                tags[one.tag] += share * words[word]
        if i < TAG_ROUNDS:
            priors |= {tag: math.log((count + 1) / words.total()) for tag, count in tags.items()}
        # A lexeme's count is spread over all its forms, so a verb none of whose other forms occur loses `voiture`.
        for lexeme, own_tags in slots.items():
            mass = sum(math.exp(priors.get(tag, RARE_TAG)) for tag in own_tags) or 0.01
            priors[lexeme] = math.log((lexemes[lexeme] + 0.05) / mass)
    priors |= {key: round(value, 1) for key, value in priors.items()}
    normalizer.analyses.cache_clear()
    normalizer.word.cache_clear()
    return Homonyms(_count_neighbours(normalizer, sentences[:SENTENCES_FOR_NEIGHBOURS]), dict(sorted(priors.items())))


def _tags_of(lexeme: str, normalizer: AnalysingNormalizer) -> list[str]:
    lemma = lexeme.rpartition("/")[0]
    forms = normalizer.inflect(lemma) if normalizer.analyses(lemma) else ()
    return [tag for _, tag in dict.fromkeys(forms) if Analysis(lemma, tag).lexeme == lexeme]


def _count_neighbours(normalizer: AnalysingNormalizer, sentences: Sequence[list[str]]) -> dict[str, dict[str, float]]:
    """For each common neighbour, how many times likelier it makes each kind of word, as a logarithm."""
    beside = defaultdict[str, list[str]](list)
    for tokens in sentences:
        words = list(map(normalizer.word, tokens))
        for i, token in enumerate(tokens):
            if words[i].readings:
                before, after = neighbours(words, i)
                for clue in ("", *before, *after):
                    beside[clue].append(token)

    def kinds(tokens: Counter[str], weights: dict[str, float]) -> defaultdict[str, float]:
        counts = defaultdict[str, float](float)
        for token, count in tokens.items():
            own = normalizer.word(token).readings
            for one, share in zip(own, _shares([one.prior + weights.get(one.kind, 0) for one in own]), strict=True):
                counts[one.kind] += share * count
        return counts

    everywhere = kinds(Counter(all_tokens := beside.pop("")), {})
    usual = {kind: count / len(all_tokens) for kind, count in everywhere.items() if count > len(all_tokens) / 2000}
    result = {}
    for clue, tokens in sorted(beside.items()):
        if len(tokens) >= RAREST_NEIGHBOUR:
            weights, counted = dict[str, float](), Counter(tokens)
            for _ in range(2):
                counts = kinds(counted, weights)
                weights = {
                    kind: math.log((counts[kind] / share + SMOOTHING) / (len(tokens) + SMOOTHING))
                    for kind, share in usual.items()
                }
            result[clue] = {kind: round(weight, 1) for kind, weight in weights.items() if abs(weight) > 0.4}
    return result


def _shares(scores: list[float]) -> list[float]:
    weights = [math.exp(score) for score in scores]
    total = sum(weights)
    return [weight / total for weight in weights]


def main() -> None:
    """Rewrite a language's tables from gzipped files of sentences."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lang", choices=["fr", "pl"])
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    lines = [line for path in options.files for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    random.Random(1).shuffle(lines)
    normalizer: AnalysingNormalizer
    if options.lang == "fr":
        GENDERS.write_bytes(pack_json(count_genders(lines)))
        normalizer, path = french.FrenchNormalizer(Homonyms()), french.HOMONYMS
    else:
        normalizer, path = polish.PolishNormalizer(Homonyms()), polish.HOMONYMS
    path.write_bytes(pack_json(asdict(count_readings(normalizer, list(map(normalizer.tokenize, lines))))))


if __name__ == "__main__":
    main()
