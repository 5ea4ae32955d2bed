"""Training our own network, which chooses among a lemma's forms."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch

from concorde.normalizer import Normalizer
from concorde.pipeline.agreement.base import AgreementModel
from concorde.pipeline.agreement.batch import make_batch
from concorde.pipeline.agreement.chooser import Chooser
from concorde.pipeline.agreement.network import AgreementNetwork, AgreementSettings
from concorde.pipeline.agreement.vocabulary import Inventory, Slot, Vocabulary, find_form, suffix_key, word_key
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.settings import read_settings
from concorde.training.agreement.examples import Corpus, Example, SentenceTask, Sources
from concorde.training.recipe import Recipe
from concorde.training.vectors import start_from_vectors

RAREST_FORM = 4
"""Rarer forms count as unseen. Otherwise every right form in training would have been seen, which misleads."""
SUFFIXES = 1500


class ChoosingTask(SentenceTask):
    """The loss is over the slots that leave a choice."""

    def __init__(self, model: AgreementModel, folder: ModelFolder, corpus: Corpus) -> None:
        super().__init__(model, folder, corpus)
        self._target = cache(self._find_target)

    def loss(self, examples: Sequence[Example], device: torch.device) -> tuple[torch.Tensor, int]:
        normalizer, given = self.vocabulary.normalizer, self.vocabulary.given
        right = np.zeros((max(map(self.length, examples)), len(examples), 2), np.int64)
        sentences, questions = [], []
        for i, example in enumerate(examples):
            (question, tokens, _, shown), lemmas = example, example.lemmas(normalizer)
            # Where another word has ё, the writer uses it, and an е is meant as е.
            dotted = "".join(tokens).count("ё")
            targets = [
                (given(token, lemma), 0, 0) if shown >> j & 1 else self._target(token, lemma, dotted > ("ё" in token))
                for j, (token, lemma) in enumerate(zip(tokens, lemmas, strict=True))
            ]
            right[: len(tokens), i] = [target[1:] for target in targets]
            sentences.append([target[0] for target in targets])
            questions.append(list(map(given, question, normalizer.lemmatize_sentence(question))))
        places = torch.from_numpy(right).to(device)
        batch = make_batch(sentences, questions, self.vocabulary.padding, device)
        first, second = self.network(batch, places[..., 0]).gather(-1, places).unbind(-1)
        likelihood = torch.where(places[..., 0] == places[..., 1], first, torch.logaddexp(first, second))
        return -likelihood.sum(), sum(slot.is_open for slots in sentences for slot in slots)

    def _find_target(self, token: str, lemma: str, exact: bool) -> tuple[Slot, int, int]:
        """A token's slot and its two right forms, which differ only where the text leaves е or ё open."""
        slot, place = self.vocabulary.place(token, lemma)
        return slot, place, place if exact else [place, *find_form(slot, token)][-1]


def new_chooser(sources: Sources, normalizer: Normalizer, recipe: Recipe) -> Chooser:
    """An untrained network, with the words and tags of a corpus."""
    settings = read_settings(AgreementSettings, recipe.network, f"[network] in {recipe.name}")
    vocabulary = Vocabulary(_take_inventory(sources, normalizer, settings.lemmas), normalizer, None)
    network = AgreementNetwork(settings, vocabulary)
    if recipe.schedule.vectors:
        start_from_vectors(network.lemmas, ["", "", *vocabulary.inventory.lemmas], normalizer.lang, length=1.5)
    return Chooser(vocabulary, network)


def _take_inventory(sources: Sources, normalizer: Normalizer, size: int) -> Inventory:
    seen, forms, lemmas, suffixes, tags, grammemes = (Counter[str]() for _ in range(6))
    for examples, share in sources:
        for token, count in Counter(token for example in examples for token in example.tokens).items():
            weight, key = round(100 * share) * count, word_key(token)
            seen[key] += count
            forms[key] += weight
            for lemma in sorted({normalizer.lookup(token), normalizer.lemmatize_sentence([token])[0].lower()}):
                lemmas[lemma] += weight
    keys = Counter[str]()
    for lemma, weight in lemmas.items():
        keys[word_key(lemma)] += weight
        suffixes[suffix_key(lemma)] += 1
    for lemma, _ in lemmas.most_common(size):
        paradigm = normalizer.paradigm(lemma)
        tags.update(tag for form in paradigm.forms for tag in form.tags)
        grammemes.update(paradigm.traits)
    grammemes.update(name for tag in tags for name in tag.split(","))
    return Inventory(
        lemmas=[key for key, _ in keys.most_common(size)],
        suffixes=[key for key, _ in suffixes.most_common(SUFFIXES)],
        forms=[key for key, _ in forms.most_common() if seen[key] >= RAREST_FORM],
        tags=sorted(tags),
        grammemes=sorted(grammemes),
    )
