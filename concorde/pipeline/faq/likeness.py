"""The ways in which a message can be like each entry of an FAQ."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from concorde.pipeline.exemplars.tfidf import TfIdf
from concorde.pipeline.faq.matching import ANSWER_SHARE, Array, Matching

GRAM = 4
UNKNOWN_QUANTILE = 0.7
"""A word with no vector, such as a product's name, counts for as much as a fairly telling one."""

Terms = Sequence[str]


class Likeness:
    """An index of questions and answers. Every question has at least one term."""

    def __init__(self, questions: Sequence[Terms], answers: Sequence[Terms], matching: Matching) -> None:
        self.matching = matching
        wholes = [[*question, *answer] for question, answer in zip(questions, answers, strict=True)]
        self.index = TfIdf(wholes)
        self._by_letters = TfIdf(list(map(_grams, wholes)), pairs=False)
        self._entries = _unit(matching.lines(questions) + ANSWER_SHARE * matching.lines(answers))
        # What all the entries share, such as the line of business, tells none from another.
        self._centre = self._entries.sum(0) / (len(questions) + 1)
        self._centred = _unit(self._entries - self._centre)
        words = sorted({word for whole in wholes for word in whole})
        self._ids, self._spellings = (
            {word: i for i, word in enumerate(words)},
            TfIdf([_grams([w]) for w in words], pairs=False),
        )
        vectors = matching.words(words)
        self._usual_length = float(np.quantile(np.linalg.norm(vectors, axis=1), UNKNOWN_QUANTILE)) or 1.0
        self._vectors, self._weights = _unit(vectors), self._weigh(words, vectors)
        self._in_question, self._in_whole = self._places(questions), self._places(wholes)

    def measure(self, terms: Terms) -> dict[str, Array]:
        """Each feature, with a value for each entry."""
        words, (vector,) = list(dict.fromkeys(terms)), self.matching.lines([terms])
        vectors = self.matching.words(words)
        weights = self._weigh(words, vectors)
        # [the message's words, the FAQ's words]: alike in meaning or in spelling.
        # Not a matrix product: numpy's threads for that would then spin against torch's, at twice the cost of a reply.
        cosines = np.einsum("ij,kj->ik", _unit(vectors), self._vectors)
        alike = np.maximum(cosines, self._spellings.similarities([_grams([w]) for w in words]))
        for i, word in enumerate(words):
            if word in self._ids:
                alike[i, self._ids[word]] = 1
        in_question, in_whole = (
            np.maximum.reduceat(alike[:, ids], starts, axis=1) for ids, starts in (self._in_question, self._in_whole)
        )
        (ids, starts), shares = self._in_question, weights / weights.sum()
        missing = self._weights[ids] * (1 - alike.max(0)[ids])
        return {
            "same_letters": self._by_letters.similarities([_grams(terms)])[0],
            "near_entry": self._entries @ vector,
            "nearer_than_others": self._centred @ _unit(vector - self._centre),
            "found_in_question": shares @ in_question,
            "found_in_entry": shares @ in_whole,
            "question_left_out": np.add.reduceat(missing, starts) / np.add.reduceat(self._weights[ids], starts),
        }

    def outdone(self, terms: Terms, best: int) -> NDArray[np.bool_]:
        """The questions that are the best one but for a word or two, where the message has the best one's word."""
        ids, starts = self._in_question
        own = ids[starts[best] : starts[best + 1] if best + 1 < len(starts) else None]
        said = np.isin(ids, [self._ids[term] for term in terms if term in self._ids])
        shared = np.isin(ids, own)
        alike, in_both, elsewhere = (np.add.reduceat(mask, starts) for mask in (shared, said & shared, said & ~shared))
        twins: NDArray[np.bool_] = (
            (alike >= max(len(own) - 2, 0.6 * len(own))) & (in_both < in_both[best]) & (elsewhere == 0)
        )
        return twins

    def strangeness(self, terms: Terms) -> dict[str, float]:
        """Signs that a message is about something else altogether."""
        words = list(dict.fromkeys(terms))
        vectors = self.matching.words(words)
        weights, absent = self._weigh(words, vectors), np.array([word not in self._ids for word in words])
        return {
            "absent_share": float(weights @ absent / weights.sum()),
            "near_centre": float(self.matching.lines([terms])[0] @ _unit(self._centre)),
            "length": float(np.log(len(words))),
        }

    def _weigh(self, words: Terms, vectors: Array) -> Array:
        lengths = np.linalg.norm(vectors, axis=1) / self._usual_length
        weights: Array = np.where(lengths > 0, lengths, 1) * np.array(list(map(self.index.rarity, words)), np.float32)
        return weights

    def _places(self, lines: Sequence[Terms]) -> tuple[np.ndarray, np.ndarray]:
        """The words of all the lines, end to end, and where each line starts."""
        rows = [[self._ids[word] for word in dict.fromkeys(line)] for line in lines]
        return np.concatenate(rows), np.cumsum([0, *map(len, rows)])[:-1]


def _grams(terms: Terms) -> list[str]:
    """Runs of letters. A number or a code has none, since one that is nearly the same is another one."""
    return [f"<{term}>"[i : i + GRAM] for term in terms if term.isalpha() for i in range(len(term) + 3 - GRAM)]


def _unit(vectors: Array) -> Array:
    result: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return result
