"""Training the meaning vectors: a message should lie near its reply, and near other messages with that reply."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import torch
from torch.nn import functional

from concorde.normalizer import is_word
from concorde.pipeline.exemplars.meaning import PART, Meaning, MeaningSettings
from concorde.pipeline.exemplars.tfidf import TfIdf
from concorde.pipeline.faq import matching
from concorde.pipeline.faq.matching import Matching
from concorde.pipeline.folder import ModelFolder
from concorde.training.corpus.pairs import Pair, by_reply
from concorde.training.run import Run
from concorde.training.vectors import word_vectors

Example = tuple[tuple[str, ...], tuple[str, ...]]

SHARPNESS = 12.0
DROPPED_WORDS = 0.2
MOST_REWORDINGS = 30
"""A reply that many more messages share, such as `Да`, says nothing about what they mean."""
EPOCHS, PAIRS_IN_BATCH, LEARNING_RATE = 4, 512, 2.5e-2


def train_meaning(
    run: Run, folder: ModelFolder, pairs: Sequence[Pair], development: Sequence[Pair], others: Iterable[Pair]
) -> Meaning:
    """Train the vectors and return them as saved. The lemmas of `others` get vectors too, if there is room."""
    task = MeaningTask(_starting_vectors(run, [*pairs, *development], others), folder, pairs, development)
    schedule = replace(
        run.recipe.schedule,
        minutes=run.recipe.schedule.minutes / 10,
        epochs=EPOCHS,
        batch_tokens=PAIRS_IN_BATCH,
        learning_rate=LEARNING_RATE,
        weight_decay=0.0,
    )
    run.train(PART, task, schedule, resumes=False)
    return Meaning.load(folder, run.device)


class MeaningTask:
    """Contrastive: each line must pick out its partner from the rest of the batch."""

    def __init__(
        self, meaning: Meaning, folder: ModelFolder, pairs: Sequence[Pair], development: Sequence[Pair]
    ) -> None:
        self.network, self.folder, self.sources = meaning, folder, [(list(by_reply(pairs).values()), 1.0)]
        # They all share a batch, where two examples from one reply would each count as the other's mistake.
        self._development = [_examples(group, random.Random(0))[-1] for group in by_reply(development).values()]

    def examples(self, group: list[Pair], chance: random.Random) -> list[Example]:
        def thin(line: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(lemma for lemma in line if chance.random() > DROPPED_WORDS) or line

        return [(thin(first), thin(second)) for first, second in _examples(group, chance)]

    def development(self) -> list[Example]:
        return self._development

    def length(self, example: Example) -> int:
        return 1

    def kind(self, example: Example) -> int:
        return 0

    def save(self) -> None:
        self.network.save(self.folder)

    def loss(self, examples: Sequence[Example], device: torch.device) -> tuple[torch.Tensor, int]:
        first, second = self.network([line for side in zip(*examples, strict=True) for line in side]).chunk(2)
        scores, partners = SHARPNESS * first @ second.T, torch.arange(len(examples), device=device)
        both = sum(functional.cross_entropy(side, partners, reduction="sum") for side in (scores, scores.T))
        return torch.as_tensor(both), 2 * len(examples)


def _examples(group: list[Pair], chance: random.Random) -> list[Example]:
    """Of pairs that share a reply: some of their messages paired with it, and each paired with another."""
    messages = [pair.terms for pair in chance.sample(group, min(len(group), MOST_REWORDINGS))]
    examples = [(message, tuple(filter(is_word, group[0].reply))) for message in messages[:3]]
    if len(messages) > 1:
        examples += zip(messages, messages[1:] + messages[:1], strict=True)
    return examples


def lent_vectors(run: Run) -> Meaning | None:
    """The meaning vectors of the starting or the shipped model. A language with no chatbot lends those of its FAQs."""
    if folder := run.lender(PART):
        return Meaning.load(folder, torch.device("cpu"))
    return Matching.load(folder).vectors if (folder := run.lender(matching.PART)) else None


def _starting_vectors(run: Run, pairs: Sequence[Pair], others: Iterable[Pair]) -> Meaning:
    """Pretrained vectors if the recipe asks for them, scaled by each lemma's rarity, or else the lent ones."""
    settings = MeaningSettings()
    own, more = (Counter(lemma for pair in some for lemma in pair.terms + pair.reply) for some in (pairs, others))
    base = None if run.recipe.schedule.vectors else lent_vectors(run)
    wanted = [lemma for counts in (own, more) for lemma, _ in counts.most_common() if is_word(lemma) or lemma == "?"]
    lemmas = list(dict.fromkeys(wanted + (list(filter(str.isalpha, base.lemmas)) if base else [])))[
        : max(settings.lemmas, len(own))
    ]
    meaning, index = Meaning(base.settings if base else settings, lemmas), TfIdf([pair.terms for pair in pairs])
    lengths = 3 * torch.tensor([min(index.rarity(lemma), 0.8) for lemma in lemmas])[:, None]
    if base:
        rows = dict(zip(base.lemmas, base.vectors.weight.detach(), strict=True))
        vectors = torch.stack([rows.get(lemma, torch.zeros(base.settings.width)) for lemma in lemmas])
    elif run.recipe.schedule.vectors:
        vectors = lengths * word_vectors(lemmas, settings.width, run.lang)
    else:
        vectors = torch.zeros(len(lemmas), settings.width)
    noise = lengths * functional.normalize(torch.randn_like(vectors))
    meaning.vectors.weight.data = torch.where(vectors.any(1, keepdim=True), vectors, noise)
    return meaning
