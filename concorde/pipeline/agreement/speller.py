"""The paper's agreement models: they spell the forms, and need a lexicon only to find lemmas."""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Self

import torch
from rapidfuzz.distance import Levenshtein

from concorde.normalizer import Normalizer, is_word
from concorde.normalizer.tokens import match_case
from concorde.pipeline.agreement.base import PART, AgreementModel, Filling, best_joined
from concorde.pipeline.agreement.paper_networks import BY_WORD, Baseline, Concorde, Source, SpellerSettings
from concorde.pipeline.agreement.vocabulary import Inventory, Slot, Vocabulary
from concorde.pipeline.batching import batches_by_length
from concorde.pipeline.decoding import Ids
from concorde.pipeline.folder import WEIGHTS, ModelFolder, pack_json, unpack_json
from concorde.pipeline.speller.alphabet import Alphabet
from concorde.pipeline.speller.attention import Memory
from concorde.pipeline.weights import pack_weights

ALPHABET = "alphabet.json.gz"
SEPARATOR = "\t"
"""Stands between a question and its sentence for the baselines. No token holds it."""
LONGEST_WORD = 32
"""A longer token is copied."""
GROWTH = 8
"""A form may have this many letters more than its lemma."""
SCORED_LETTERS = 1500
"""Words are scored in groups of like length with at most this many letters, so that little work goes on padding."""


class Blanks(Vocabulary):
    """Slots that any spelling may fill, if their lemma is written in the alphabet."""

    def __init__(self, alphabet: Alphabet, normalizer: Normalizer) -> None:
        super().__init__(Inventory([], [], [], [], []), normalizer)
        self.alphabet = alphabet

    def _free(self, lemma: str) -> Slot:
        spellable = len(lemma) <= LONGEST_WORD and all(letter in self.alphabet for letter in lemma.lower())
        is_open = spellable and is_word(lemma) and not any(map(str.isdigit, lemma))
        return replace(self.padding, text=lemma, forms=(lemma,), is_open=is_open)

    def _given(self, word: str, lemma: str) -> Slot:
        return replace(self.padding, text=word, forms=(word,))

    def among(self, lemma: str, forms: Container[str]) -> Slot:
        kept = tuple(form.text for form in self.normalizer.paradigm(lemma).forms if form.text in forms) or (lemma,)
        return replace(self.padding, text=lemma, forms=kept, is_open=len(kept) > 1)


class Speller(AgreementModel):
    """One of the paper's five networks with its alphabet. Decoding is greedy unless several readings are asked for."""

    BEAMS, BATCH_TOKENS = 1, 1024
    network: Concorde | Baseline

    def __init__(self, settings: SpellerSettings, alphabet: Alphabet, normalizer: Normalizer) -> None:
        super().__init__(Blanks(alphabet, normalizer))
        self.arch, self.alphabet = settings.arch, alphabet
        self.network = (Concorde if settings.arch in BY_WORD else Baseline)(settings, len(alphabet))

    @classmethod
    def load(cls, folder: ModelFolder, device: torch.device, normalizer: Normalizer) -> Self:
        """The agreement model of a folder."""
        alphabet = Alphabet(unpack_json(folder.read(PART, ALPHABET)))
        model = cls(folder.settings(PART, SpellerSettings), alphabet, normalizer)
        folder.load_weights(PART, model.network)
        model.network.to(device).eval()
        return model

    def save(self, folder: ModelFolder) -> None:
        files = {ALPHABET: pack_json(self.alphabet.symbols), WEIGHTS: pack_weights(self.network.state_dict())}
        folder.write(PART, self.network.settings, files)

    def likelihood(
        self,
        sentences: Sequence[Sequence[Slot]],
        questions: Sequence[Sequence[str]],
        fillings: Sequence[Sequence[str]],
    ) -> tuple[torch.Tensor, int]:
        """The log-probability of each sentence's filling, and how many symbols they all come to."""
        sources = list(map(self._source, sentences, questions))
        memory: Memory = self.network(sources)
        if self.arch not in BY_WORD:
            texts = [self._ids(" ".join(words)) for words in fillings]
            return self.network.decoder.follow(memory, texts)[0], sum(len(text) + 1 for text in texts)
        rows = [
            (i, source.words[j], self._ids(fillings[i][j])) for i, source in enumerate(sources) for j in source.open
        ]
        totals, lengths = memory.ids.new_zeros(len(sources)).float(), [max(len(a), len(b)) + 1 for _, a, b in rows]
        for group in batches_by_length(lengths, SCORED_LETTERS):
            picked, owners = torch.tensor([group, [rows[i][0] for i in group]], device=totals.device)
            scores, _ = self.network.decoder.follow(
                memory.select(picked, lengths[group[-1]]), [rows[i][2] for i in group]
            )
            totals = totals.index_add(0, owners, scores)
        return totals, sum(len(text) + 1 for _, _, text in rows)

    def _judge(self, lemmas: Sequence[str], fillings: Sequence[Sequence[str]], question: Sequence[str]) -> torch.Tensor:
        slots = list(map(self.vocabulary.free, lemmas))
        if not any(slot.is_open for slot in slots):
            return torch.zeros(len(fillings))
        return self.likelihood([slots] * len(fillings), [question] * len(fillings), fillings)[0]

    def _decide(
        self, sentences: Sequence[Sequence[Slot]], questions: Sequence[Sequence[str]], beams: int, count: int
    ) -> list[list[Filling]]:
        memory: Memory = self.network(list(map(self._source, sentences, questions)))
        if self.arch in BY_WORD:
            longest = memory.ids.shape[1] + GROWTH
        else:
            longest = max(sum(min(len(slot.text), LONGEST_WORD) + 4 for slot in slots) for slots in sentences)
        rows = (
            [(self.alphabet.decode(ids), score) for ids, score in texts[:count]]
            for texts in self.network.decoder.spell(memory, beams, longest)
        )
        if self.arch not in BY_WORD:
            return [[(_share_out(text, slots), score) for text, score in next(rows)] for slots in sentences]
        return [
            best_joined(
                [
                    [([_fit(text, slot)], score) for text, score in (next(rows) if slot.is_open else [("", 0.0)])]
                    for slot in slots
                ],
                count,
            )
            for slots in sentences
        ]

    def _source(self, slots: Sequence[Slot], question: Sequence[str]) -> Source:
        texts, asked = [slot.text[:LONGEST_WORD] for slot in slots], [token[:LONGEST_WORD] for token in question]
        if self.arch in BY_WORD:
            places = tuple(i for i, slot in enumerate(slots) if slot.is_open)
            return Source(list(map(self._ids, texts)), self._ids(" ".join(asked)), places)
        if self.arch == "hierarchical":
            return Source(list(map(self._ids, [*asked, SEPARATOR, *texts] if asked else texts)))
        return Source([(self._ids(" ".join(asked) + SEPARATOR) if asked else ()) + self._ids(" ".join(texts))])

    def _ids(self, text: str) -> Ids:
        text = text.lower()
        if self.arch != "bigram":
            return tuple(self.alphabet.encode(text))
        pairs = (text[i : i + 2] for i in range(0, len(text), 2))
        return tuple(
            self.alphabet.encode(part for pair in pairs for part in ([pair] if pair in self.alphabet else pair))
        )


def _share_out(line: str, slots: Sequence[Slot]) -> list[str]:
    """A baseline's words go to the slots in order. It may write too few, or too many."""
    words = line.split(maxsplit=len(slots) - 1)
    return list(map(_fit, words + [""] * (len(slots) - len(words)), slots))


def _fit(text: str, slot: Slot) -> str:
    """A spelling with its lemma's capitals, or the nearest form that its slot allows."""
    if not slot.is_open:
        return slot.forms[0]
    if len(slot.forms) > 1:
        return min(slot.forms, key=lambda form: Levenshtein.distance(form.lower(), text))
    return match_case(text, slot.text)
