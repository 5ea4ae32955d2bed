"""Training the situation network on messages that are tagged with their situation."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn import functional

from concorde.normalizer import is_word
from concorde.pipeline.answers import Turn
from concorde.pipeline.exemplars import meaning
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.memory import Memory
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.settings import read_settings
from concorde.pipeline.situations.gaps import GAP, Filler
from concorde.pipeline.situations.kinds import ASKING, REACTION, TELLING
from concorde.pipeline.situations.network import SituationNetwork, SituationSettings, Utterance, Word
from concorde.pipeline.situations.recogniser import PART, Recogniser
from concorde.pipeline.situations.vocabulary import LONGEST, Vocabulary, spell_out
from concorde.training.corpus.tagged import Tagged, read_tagged
from concorde.training.meaning import lent_vectors
from concorde.training.run import Run, hold_out
from concorde.training.vectors import principal_components, word_vectors

log = logging.getLogger(__name__)

UNMARKED, NO_TOPIC = -100, 0
DROPPED_WORDS, DROPPED_MARKS, SMOOTHING, TOPIC_WEIGHT = 0.08, 0.2, 0.05, 0.5
# The chances that a message is put after some reply of the bot, after a reaction, and (a question) after some news.
AFTER_REPLY, AFTER_REACTION, AFTER_NEWS = 0.3, 0.1, 0.15
SHORT_REACTION, SHORT_NEWS, WHOLE_QUESTION = 4, 10, 5
USUAL_SORT = 0.15
PRETRAINED_WIDTH, VECTOR_SPREAD = 300, 0.3


class Example(NamedTuple):
    """An utterance with what the network should say of it."""

    utterance: Utterance
    situation: int
    topic: int
    """The topic word's place, counted from one; or `NO_TOPIC`, or `UNMARKED`."""


def train_situations(run: Run) -> None:
    """Train into the run's folder. A folder that has situations starts anew, since they may have changed."""
    situations, messages = read_tagged(run.files, run.lang)
    reader, settings = (
        Reader(run.normalizer),
        read_settings(SituationSettings, run.recipe.network, f"[network] in {run.recipe.name}"),
    )
    memory = Memory(reader)
    passages = [memory.recall(reader.read_typed(one.message), [Turn(one.earlier, one.after)]) for one in messages]
    vocabulary, vectors = _vocabulary(run, settings, passages, reader)
    network = SituationNetwork(settings, len(vocabulary.lemmas), len(vocabulary.units), len(situations))
    network.lemmas.weight.data[1:, : vectors.shape[1]] = vectors
    places = {one.name: i for i, one in enumerate(situations)}
    examples = [
        Example(vocabulary.utterance(passage), places[one.situation], _topic(one, passage))
        for one, passage in zip(messages, passages, strict=True)
    ]
    log.info("%d messages of %d situations.", len(examples), len(situations))
    sorts = _topic_sorts(examples, passages, reader)
    situations = [one._replace(topics=sorts.get(i, ())) for i, one in enumerate(situations)]
    recogniser, chance = Recogniser(situations, vocabulary, network), random.Random(run.recipe.schedule.seed)
    task = SituationTask(recogniser, run.open_folder(), examples, hold_out([examples], chance))
    run.train(PART, task, run.recipe.schedule, resumes=False)


class SituationTask:
    """People put a reaction or some news before what they mean to say, so training does too."""

    def __init__(
        self, recogniser: Recogniser, folder: ModelFolder, examples: list[Example], development: list[Example]
    ) -> None:
        self.recogniser, self.network, self.folder = recogniser, recogniser.network, folder
        self.sources, self._development = [(examples, 1.0)], development
        self._kinds = [one.kind for one in recogniser.situations]
        self._reactions = self._short(examples, [REACTION], SHORT_REACTION)
        self._news = self._short(examples, TELLING, SHORT_NEWS)
        vocabulary, reader = recogniser.vocabulary, recogniser.vocabulary.reader
        self._replies = [
            vocabulary.words(clause)
            for one in recogniser.situations
            for reply in one.replies
            for clause in reader.clauses(reader.read(reply))[-1:]
            if not GAP.search(reply)
        ]
        self._marks = {vocabulary.word(mark, mark) for mark in ".,!?"}

    def examples(self, example: Example, chance: random.Random) -> list[Example]:
        (words, before, earlier), situation, topic = example
        opening: Sequence[Word] = ()
        if self._reactions and chance.random() < AFTER_REACTION and self._kinds[situation] != REACTION:
            opening = chance.choice(self._reactions)
        elif self._kinds[situation] in ASKING and len(words) >= WHOLE_QUESTION and chance.random() < AFTER_NEWS:
            opening = chance.choice(self._news or [()])
        if not before and self._replies and chance.random() < AFTER_REPLY:
            before = chance.choice(self._replies)
        if before and not earlier:  # as when the user changes the subject
            earlier = chance.choice(self.sources[0][0]).utterance.words
        place, careless = len(opening) + topic - 1 if topic > 0 else None, chance.random() < DROPPED_MARKS
        kept = {
            i: word
            for i, word in enumerate([*opening, *words])
            if i == place or not (chance.random() < DROPPED_WORDS or (careless and word in self._marks))
        }
        topic = topic if place is None else 1 + list(kept).index(place)
        return [Example(Utterance(list(kept.values()) or words, before, earlier), situation, topic)]

    def development(self) -> list[Example]:
        return self._development

    def length(self, example: Example) -> int:
        return len(example.utterance.words) + 1

    def kind(self, example: Example) -> int:
        return 0

    def save(self) -> None:
        self.recogniser.save(self.folder)

    def loss(self, examples: Sequence[Example], device: torch.device) -> tuple[torch.Tensor, int]:
        utterances, *wanted = zip(*examples, strict=True)
        output, (situations, topics) = self.network(utterances), torch.tensor(wanted, device=device)
        total = functional.cross_entropy(output.situations, situations, reduction="sum", label_smoothing=SMOOTHING)
        return total + TOPIC_WEIGHT * functional.cross_entropy(output.topics, topics, reduction="sum"), len(examples)

    def _short(self, examples: Sequence[Example], kinds: Sequence[str], longest: int) -> list[Sequence[Word]]:
        found = (one.utterance.words for one in examples if self._kinds[one.situation] in kinds)
        return [words for words in found if len(words) <= longest]


def _topic(tagged: Tagged, passage: Passage) -> int:
    tokens = passage.tokens[-LONGEST:]
    if tagged.topic in tokens:
        return 1 + tokens.index(tagged.topic)
    return NO_TOPIC if tagged.topic == "" else UNMARKED


def _topic_sorts(examples: Sequence[Example], passages: Sequence[Passage], reader: Reader) -> dict[int, list[str]]:
    """For each situation, the sorts of noun that make up a fair share of its topics."""
    filler, counts = Filler(reader), defaultdict[int, Counter[str]](Counter)
    for example, passage in zip(examples, passages, strict=True):
        if example.topic > NO_TOPIC:
            counts[example.situation][
                filler.sort(passage, example.topic - 1 + max(0, len(passage.tokens) - LONGEST))
            ] += 1
    return {
        i: sorted(sort for sort, count in own.items() if sort and count >= USUAL_SORT * own.total())
        for i, own in counts.items()
    }


def _vocabulary(
    run: Run, settings: SituationSettings, passages: Sequence[Passage], reader: Reader
) -> tuple[Vocabulary, torch.Tensor]:
    """A lemma starts from its meaning vector, joined with a pretrained one if the recipe asks for those."""
    own = run.open_folder()
    base = meaning.Meaning.load(own, torch.device("cpu")) if meaning.PART in own.parts else lent_vectors(run)
    lemmas, units = Counter[str](), Counter[str]()
    for word, count in Counter(word for one in passages for word in zip(one.tokens, one.folded, strict=True)).items():
        lemma, parts = spell_out(*word, reader)
        lemmas[lemma] += count
        units.update(dict.fromkeys(parts, count))
    seen = [lemma for lemma, _ in lemmas.most_common() if is_word(lemma)]
    names = list(dict.fromkeys([*(one for one in seen if lemmas[one] > 1), *(base.lemmas if base else ()), *seen]))
    names, tables = names[: settings.lemmas], [torch.zeros(min(len(names), settings.lemmas), 1)]
    tables += [base([[name] for name in names]).detach()] if base else []
    tables += [word_vectors(names, PRETRAINED_WIDTH, run.lang)] if run.recipe.schedule.vectors else []
    vectors = principal_components(torch.cat(tables, 1), settings.lemma_width)
    vocabulary = Vocabulary(names, [unit for unit, _ in units.most_common(settings.units)], reader)
    return vocabulary, VECTOR_SPREAD * vectors / vectors.std().clamp(min=1e-6)
