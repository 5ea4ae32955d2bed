"""Training the Russian normalizer's choice between homonyms. Slovnet's tagger, from natasha, is the teacher.

python -m concorde.training.homonyms FILE...
"""

import argparse
import logging
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import torch

from concorde.normalizer.homonyms import Homonyms, Reading, features
from concorde.normalizer.russian.lemmas import HOMONYMS, RussianNormalizer
from concorde.pipeline.folder import pack_json
from concorde.training.corpus.dialogues import read_texts
from concorde.training.vectors import natasha_data, navec

log = logging.getLogger(__name__)

SENTENCES_A_FILE, SENTENCES_AT_ONCE = 16_000, 4000
RAREST_FEATURE, SMALLEST_WEIGHT = 5, 0.15
MOST_READINGS, EPOCHS, BATCH, LEARNING_RATE, PENALTY = 16, 4, 1024, 0.15, 0.005
PLAIN_SHARE = 0.5
"""Plain words are set against a stranger's readings, which teaches the contexts of homonyms too rare to be seen."""
# The lexicon's parts of speech under each of the teacher's, the first fit first.
_PARTS = {
    "NOUN": ["NOUN", "ADJF"],
    "PROPN": ["NAME", "NOUN"],
    "ADJ": ["ADJF ADJS COMP", "PRTF PRTS", "APRO"],
    "DET": ["APRO", "ADJF"],
    "PRON": ["NPRO", "APRO"],
    "NUM": ["NUMR", "APRO ADJF"],
    "VERB": ["VERB INFN PRTF PRTS GRND", "PRED"],
    "AUX": ["VERB INFN GRND", "PRCL"],
    "ADV": ["ADVB PRED", "COMP", "PRCL CONJ"],
    "ADP": ["PREP"],
    "CCONJ": ["CONJ", "PRCL"],
    "SCONJ": ["CONJ", "PRCL ADVB"],
    "PART": ["PRCL", "CONJ ADVB INTJ"],
}
_GENDERS = {"Masc": "masc", "Fem": "femn", "Neut": "neut"}
_CASES = {"Nom": "nomn", "Gen": "gent", "Par": "gent", "Dat": "datv", "Acc": "accs", "Ins": "ablt", "Loc": "loct"}


class Example(NamedTuple):
    """A word's features and readings, and which of those fit the teacher's tag."""

    features: list[str]
    readings: Sequence[Reading]
    right: list[bool]
    real: bool


def train_homonyms(files: Sequence[Path]) -> Homonyms:
    """Learn from an equal number of sentences of each file, and report on a twentieth that is held out."""
    normalizer, chance, sentences = RussianNormalizer(), random.Random(1), []
    for path in files:
        texts = [turn for turns in read_texts(path, "ru") for turn in turns]
        for text in chance.sample(texts, min(len(texts), SENTENCES_A_FILE)):
            sentences += [one for one in normalizer.sentences(normalizer.tokenize(text))[:2] if len(one) <= 40]
    chance.shuffle(sentences)
    chunks = (sentences[i : i + SENTENCES_AT_ONCE] for i in range(0, len(sentences), SENTENCES_AT_ONCE))
    tags = [one for chunk in joblib.Parallel(-1)(map(joblib.delayed(_teach), chunks)) for one in chunk]
    examples = list(_examples(sentences, tags, normalizer, chance))
    return fit(examples[len(examples) // 20 :], [one for one in examples[: len(examples) // 20] if one.real])


def _teach(sentences: list[list[str]]) -> list[list[tuple[str, str]]]:
    from slovnet import Morph

    tagger = Morph.load(natasha_data("model/slovnet_morph_news_v1.tar"), batch_size=64).navec(navec())
    order = sorted(range(len(sentences)), key=lambda i: len(sentences[i]))
    found = dict(zip(order, tagger.map([sentences[i] for i in order]), strict=True))
    return [[(token.pos, _feature(token.feats)) for token in found[i].tokens] for i in range(len(sentences))]


def _feature(feats: dict[str, Any]) -> str:
    """A mood, or else a case and then a number or a gender, as the lexicon names them."""
    shape = "plur" if feats.get("Number") == "Plur" else _GENDERS.get(feats.get("Gender", ""), "")
    return "impr" if feats.get("Mood") == "Imp" else f"{_CASES.get(feats.get('Case', ''), '')} {shape}"


def _examples(
    sentences: Sequence[list[str]],
    tags: Sequence[list[tuple[str, str]]],
    normalizer: RussianNormalizer,
    chance: random.Random,
) -> Iterator[Example]:
    strangers: list[Sequence[Reading]] = [()]
    for tokens, taught in zip(sentences, tags, strict=True):
        words = normalizer.words(tokens)
        for i, (word, (part, detail)) in enumerate(zip(words, taught, strict=True)):
            right = _fitting(word.readings, part, detail)
            if part == "PRON" and word.key in ("все", "то"):  # the lexicon files these pronouns as particles
                right = [one.lemma.split()[0] == word.key for one in word.readings]
            if not any(right):
                continue
            if word.ambiguous:
                yield Example(features(words, i), word.readings, right, real=True)
                continue
            strangers.append(word.readings)
            own = {one.kind[:4] for one in word.readings}
            if chance.random() < PLAIN_SHARE and (
                others := [one for one in chance.choice(strangers) if one.kind[:4] not in own]
            ):
                readings = [one._replace(lemma="") for one in (*word.readings, *others)]
                blind = features([*words[:i], word._replace(key=f"?{word.key[-2:]}"), *words[i + 1 :]], i)
                yield Example(
                    [name for name in blind if name[:1] not in ("", "=", "$")],
                    readings,
                    right + [False] * len(others),
                    real=False,
                )


def _fitting(readings: Sequence[Reading], part: str, detail: str) -> list[bool]:
    for parts in _PARTS.get(part, ()):
        if any(right := [one.kind[:4] in parts for one in readings]):
            shared = [
                fits * (1 + len({*one.kind.split()} & {*detail.split()}))
                for one, fits in zip(readings, right, strict=True)
            ]
            return [count == max(shared) for count in shared]
    return []


def fit(examples: Sequence[Example], held_out: Sequence[Example]) -> Homonyms:
    """A logistic regression over each word's readings."""
    examples = [one for one in examples if any(one.right[:MOST_READINGS])]
    counts = Counter(name for one in examples for name in one.features)
    names = {name: i for i, name in enumerate((name for name, count in counts.items() if count >= RAREST_FEATURE), 1)}
    kinds, lemmas = (
        {name: i for i, name in enumerate(dict.fromkeys(["", *(r[j] for one in examples for r in one.readings)]))}
        for j in (1, 2)
    )

    def table(rows: Iterator[list[Any]], width: int, padding: float) -> torch.Tensor:
        return torch.tensor([(row + [padding] * width)[:width] for row in rows])

    ids = table(
        ([names.get(name, 0) for name in one.features] for one in examples),
        max(len(one.features) for one in examples),
        0,
    )
    kind, lemma = (
        table(([index[r[j]] for r in one.readings] for one in examples), MOST_READINGS, 0)
        for index, j in ((kinds, 1), (lemmas, 2))
    )
    prior = table(([r.prior for r in one.readings] for one in examples), MOST_READINGS, -1e9)
    right = table((one.right for one in examples), MOST_READINGS, False)
    weights, own = (
        torch.zeros(len(names) + 1, len(kinds), requires_grad=True),
        torch.zeros(len(lemmas), 1, requires_grad=True),
    )
    optimizer = torch.optim.Adagrad([weights, own], LEARNING_RATE, initial_accumulator_value=0.1)
    order = torch.Generator().manual_seed(1)
    for batch in torch.cat([torch.randperm(len(examples), generator=order) for _ in range(EPOCHS)]).split(BATCH):
        rows = torch.nn.functional.embedding(ids[batch], weights, padding_idx=0, sparse=True)
        picked = rows.gather(2, kind[batch][:, None].expand(-1, ids.shape[1], -1))
        bias = torch.nn.functional.embedding(lemma[batch], own, padding_idx=0, sparse=True)[..., 0]
        scores = (picked.sum(1) + bias + prior[batch]).log_softmax(1)
        loss = -scores.masked_fill(~right[batch], -1e9).logsumexp(1).sum() + PENALTY * picked.square().sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    kept = {name: _large(kinds, row) for name, row in zip(names, weights[1:].tolist(), strict=True)}
    model = Homonyms({name: row for name, row in kept.items() if row}, _large(lemmas, own[:, 0].tolist()))
    for title, chooser in (
        ("the first parse", lambda one: one.readings[0]),
        ("this model", lambda one: model.best(one.readings, one.features)),
    ):
        agreed = sum(
            chooser(one).lemma in {r.lemma for r, fits in zip(one.readings, one.right, strict=True) if fits}
            for one in held_out
        )
        log.info(
            "On %d held-out homonyms, %s agrees with the teacher on %.1f%%.",
            len(held_out),
            title,
            100 * agreed / max(len(held_out), 1),
        )
    return model


def _large(names: dict[Any, int], weights: list[float]) -> dict[str, float]:
    return {
        name: round(weight, 1) for name, weight in zip(names, weights, strict=True) if abs(weight) >= SMALLEST_WEIGHT
    }


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    parser = argparse.ArgumentParser(description="Train the homonym model that is shipped in concorde/normalizer.")
    parser.add_argument("files", nargs="+", type=Path)
    HOMONYMS.write_bytes(pack_json(asdict(train_homonyms(parser.parse_args().files))))
