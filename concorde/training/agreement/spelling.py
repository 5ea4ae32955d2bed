"""Training the paper's networks, which spell."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import torch

from concorde.normalizer import Normalizer
from concorde.pipeline.agreement.paper_networks import BY_WORD, SpellerSettings
from concorde.pipeline.agreement.speller import SEPARATOR, Speller
from concorde.pipeline.settings import read_settings
from concorde.pipeline.speller.alphabet import Alphabet
from concorde.training.agreement.examples import Example, SentenceTask, Sources
from concorde.training.recipe import Recipe

LETTERS = 120
SURVEYED = 20_000
"""The alphabet is counted in this many sentences of each file."""


class SpellingTask(SentenceTask):
    """The loss is over letters."""

    model: Speller

    def examples(self, item: Example, chance: random.Random) -> list[Example]:
        return super().examples(item._replace(question=()) if self.model.arch == "concorde" else item, chance)

    def length(self, example: Example) -> int:
        """In words for Concorde, whose steps they are, and in letters for the baselines."""
        return len(example.tokens) + (0 if self.model.arch in BY_WORD else sum(map(len, example.tokens)))

    def loss(self, examples: Sequence[Example], device: torch.device) -> tuple[torch.Tensor, int]:
        free, given = self.vocabulary.free, self.vocabulary.given
        sentences = [
            [
                given(token, lemma) if example.given >> i & 1 else free(lemma)
                for i, (token, lemma) in enumerate(
                    zip(example.tokens, example.lemmas(self.model.normalizer), strict=True)
                )
            ]
            for example in examples
        ]
        if not any(slot.is_open for slots in sentences for slot in slots):
            return 0 * next(self.network.parameters()).sum(), 0
        questions, fillings = [one.question for one in examples], [one.tokens for one in examples]
        scores, symbols = self.model.likelihood(sentences, questions, fillings)
        return -scores.sum(), symbols


def new_speller(arch: str, sources: Sources, normalizer: Normalizer, recipe: Recipe) -> Speller:
    """An untrained network, with the alphabet of a corpus."""
    settings = read_settings(SpellerSettings, recipe.network | {"arch": arch}, f"[network] in {recipe.name}")
    letters, pairs = Counter[str](), Counter[str]()
    for examples, _ in sources:
        tokens = [token for example in islice(examples, SURVEYED) for token in example.tokens]
        letters.update(text := " ".join(tokens).lower())
        letters.update("".join(map(normalizer.lookup, dict.fromkeys(tokens))).lower())
        if arch == "bigram":
            pairs.update(map(str.__add__, text, text[1:]))
    common = letters.most_common(LETTERS) + pairs.most_common(settings.pairs)
    return Speller(settings, Alphabet([SEPARATOR, *(symbol for symbol, _ in common)]), normalizer)
