"""Fitting how much each likeness of a message to an entry counts, and what marks small talk."""

import logging
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.faq.desk import small_talk_nearness
from concorde.pipeline.faq.matching import Matching, units
from concorde.pipeline.faq.store import Entry, Faq, FaqSettings, faq_terms
from concorde.pipeline.reading import Reader
from concorde.training.regression import fit_logistic

log = logging.getLogger(__name__)

UNRELATED_SHARE = 0.25
"""For each message that an FAQ answers, the weights see this many of small talk, and as many meant for other FAQs."""


class Topic(NamedTuple):
    """An answer with all its questions, the owner's own first."""

    answer: str
    questions: list[str]


class Case(NamedTuple):
    """A message put to an FAQ."""

    features: dict[str, np.ndarray]
    signs: dict[str, float]
    right: int | None


def put_cases(
    held: Sequence[list[Topic]],
    faqs: Sequence[list[Topic]],
    small_talk: Sequence[str],
    matching: Matching,
    exemplars: Exemplars | None,
    reader: Reader,
    chance: random.Random,
) -> Iterator[Case]:
    """To each held-out FAQ: its own rewordings, small talk, and questions that are meant for other FAQs."""
    peculiar = _peculiar(faqs, reader)
    for topics in held:
        faq = Faq(
            [Entry(questions[0], answer) for answer, questions in topics], FaqSettings(), matching, reader.normalizer
        )
        asked: list[tuple[str, int | None]] = [
            (text, i) for i, topic in enumerate(topics) for text in topic.questions[1:]
        ]
        strangers = [text for other, texts in zip(faqs, peculiar, strict=True) if other is not topics for text in texts]
        count = int(UNRELATED_SHARE * len(asked))
        asked += [
            (text, None) for some in (small_talk, strangers) for text in chance.sample(some, min(count, len(some)))
        ]
        nearness = small_talk_nearness(exemplars, [reader.read(text) for text, _ in asked])
        for (text, right), near in zip(asked, nearness, strict=True):
            if faq_terms(message := faq.reader.read(text)):
                yield Case(*faq.features(message, near), right)


def _peculiar(faqs: Sequence[list[Topic]], reader: Reader) -> list[list[str]]:
    """Of each FAQ, the questions that no other would answer: they hold a word that it uses often and few others do."""
    questions = [[reader.read_stored(text) for topic in faq for text in topic.questions] for faq in faqs]
    counts = [Counter(term for question in own for term in set(question.terms)) for own in questions]
    spread = Counter(term for own in counts for term in own)
    return [
        [one.text for one in own if any(count[term] >= 4 and spread[term] <= 1 + len(faqs) // 12 for term in one.terms)]
        for own, count in zip(questions, counts, strict=True)
    ]


def fit_chatty(small_talk: Sequence[Sequence[str]], questions: Sequence[Sequence[str]]) -> dict[str, float]:
    """The weight of each unit for small talk, with both kinds of message counting alike."""
    rows = [dict.fromkeys(["", *units(terms)]) for terms in (*small_talk, *questions)]
    ids = {
        unit: i for i, unit in enumerate(u for u, count in Counter(u for row in rows for u in row).items() if count > 3)
    }
    places = np.array([(i, ids[unit]) for i, row in enumerate(rows) for unit in row if unit in ids]).T
    table = sparse.csr_array((np.ones(places.shape[1]), tuple(places)), shape=(len(rows), len(ids)))
    chatty = np.arange(len(rows)) < len(small_talk)
    weights = fit_logistic(table, chatty.astype(float), 1.0, np.where(chatty, len(questions) / len(small_talk), 1))
    return {unit: round(weight, 1) for unit, weight in zip(ids, weights.tolist(), strict=True) if abs(weight) >= 0.1}


def fit_cases(cases: Sequence[Case]) -> tuple[dict[str, float], dict[str, float]]:
    """The weights under which the right entries, or none, are likeliest."""
    names, signs = list(cases[0].features), list(cases[0].signs)
    tables = [torch.from_numpy(np.stack(list(case.features.values()), 1)).float() for case in cases]
    features = torch.nn.utils.rnn.pad_sequence(tables, batch_first=True)
    padding = -1e9 * (torch.arange(features.shape[1]) >= torch.tensor(list(map(len, tables)))[:, None])
    others = torch.tensor([list(case.signs.values()) for case in cases])
    right = torch.tensor([features.shape[1] if case.right is None else case.right for case in cases])
    weights = torch.zeros(len(names) + len(signs), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def scores() -> torch.Tensor:
        return torch.cat([features @ weights[: len(names)] + padding, others @ weights[len(names) :, None]], 1)

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = functional.cross_entropy(scores(), right) + 0.1 * weights.square().sum() / len(cases)
        total.backward()
        return total

    optimizer.step(loss)
    related = right < features.shape[1]
    log.info(
        "On the held-out FAQs, the right entry is first for %.1f%% of rewordings.",
        100 * float((scores()[:, :-1].argmax(1) == right)[related].float().mean()),
    )
    values = [round(value, 4) for value in weights.tolist()]
    return dict(zip(names, values, strict=False)), dict(zip(signs, values[len(names) :], strict=True))
