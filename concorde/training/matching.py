"""Learning to match messages with the entries of any FAQ, from FAQs whose questions come in many wordings."""

import random
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import torch
from torch.nn import functional

from concorde.normalizer import ConcordeError
from concorde.pipeline.exemplars import exchanges, meaning
from concorde.pipeline.exemplars.meaning import Meaning, MeaningSettings
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.faq.matching import ANSWER_SHARE, PART, Matching, MatchingSettings, units
from concorde.pipeline.faq.store import faq_terms
from concorde.pipeline.files.table import Table
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.reading import Reader
from concorde.training.corpus.dialogues import read_dialogues
from concorde.training.faq import read_faq
from concorde.training.matching_weights import Topic, fit_cases, fit_chatty, put_cases
from concorde.training.run import Run
from concorde.training.vectors import word_vectors

FEWEST_FILES, HELD_OUT_EVERY = 2, 7
INHERITED_LEMMAS, NEW_WIDTH = 10_000, 64
SHARPNESS, DROPPED_WORDS = 8.0, 0.2
EPOCHS, FAQS_IN_BATCH, LEARNING_RATE = 30, 3, 0.008


def train_matching(run: Run) -> None:
    """The weights are fitted on FAQs that are new to the vectors. Then the vectors learn again, from them all."""
    if len(run.files) < FEWEST_FILES or run.dev is None:
        raise ConcordeError("Matching needs two or more FAQs with rewordings, and --dev with messages of small talk.")
    reader, faqs = Reader(run.normalizer), [_read_topics(path, run) for path in sorted(run.files)]
    small_talk = _read_small_talk(run.dev, run.lang)
    held, learned = faqs[::HELD_OUT_EVERY], [faq for i, faq in enumerate(faqs) if i % HELD_OUT_EVERY]
    base, folder = run.lender(exchanges.PART), run.open_folder()
    exemplars, chance = Exemplars.load(base, run.device) if base else None, random.Random(run.recipe.schedule.seed)
    start = _starting_vectors(run, faqs, small_talk, reader)
    chatty = (
        [one.terms.split() for one in exemplars.exchanges]
        if exemplars
        else [reader.read(text).terms for text in small_talk]
    )
    schedule = replace(
        run.recipe.schedule,
        epochs=EPOCHS,
        batch_tokens=FAQS_IN_BATCH,
        learning_rate=LEARNING_RATE,
        weight_decay=0.0,
        warm_up_steps=10,
    )

    def learn(some: Sequence[list[Topic]]) -> Matching:
        run.train(PART, MatchingTask(deepcopy(start), folder, some, held, reader), schedule, resumes=False)
        asked = [reader.read_stored(text).terms for faq in some for topic in faq for text in topic.questions]
        return replace(Matching.load(folder), chatty=fit_chatty(chatty, asked))

    weights = fit_cases(list(put_cases(held, faqs, small_talk, learn(learned), exemplars, reader, chance)))
    final = learn(faqs)
    replace(final, settings=MatchingSettings(final.settings.width, *weights)).save(folder)


class MatchingTask:
    """Each wording must pick out its own entry from those of a few whole FAQs, where the neighbours are close."""

    def __init__(
        self,
        vectors: Meaning,
        folder: ModelFolder,
        faqs: Sequence[list[Topic]],
        held: Sequence[list[Topic]],
        reader: Reader,
    ) -> None:
        self.network, self.folder, self.reader, self.sources = vectors, folder, reader, [(faqs, 1.0)]
        self._development = [self._lines(faq, random.Random(0), 0) for faq in held]

    def examples(self, faq: list[Topic], chance: random.Random) -> list[list[list[list[str]]]]:
        return [self._lines(faq, chance, DROPPED_WORDS)]

    def development(self) -> list[list[list[list[str]]]]:
        return self._development

    def length(self, example: object) -> int:
        return 1

    def kind(self, example: object) -> int:
        return 0

    def save(self) -> None:
        Matching(MatchingSettings(self.network.settings.width), self.network, {}).save(self.folder)

    def loss(self, examples: Sequence[list[list[list[str]]]], device: torch.device) -> tuple[torch.Tensor, int]:
        topics = [topic for faq in examples for topic in faq]
        answers, questions = (self.network([topic[i] for topic in topics]) for i in (0, 1))
        owners = [i for i, topic in enumerate(topics) for _ in topic[2:]]
        wordings = self.network([line for topic in topics for line in topic[2:]])
        scores = SHARPNESS * wordings @ functional.normalize(questions + ANSWER_SHARE * answers).T
        return functional.cross_entropy(scores, torch.tensor(owners, device=device), reduction="sum"), len(owners)

    def _lines(self, faq: list[Topic], chance: random.Random, dropped: float) -> list[list[list[str]]]:
        """For each topic: the units of its answer, of the question that stands for it, and of its other wordings."""

        def thin(text: str) -> list[str]:
            terms = faq_terms(self.reader.read_stored(text))
            return units([term for term in terms if chance.random() >= dropped] or terms)

        def order(questions: list[str]) -> list[str]:
            return chance.sample(questions, len(questions)) if chance.random() < 3 * dropped else questions

        return [list(map(thin, [answer, *order(questions)])) for answer, questions in faq]


def _read_topics(path: Path, run: Run) -> list[Topic]:
    topics: dict[str, list[str]] = {}
    for question, answer in read_faq(path, run.normalizer, run.reading):
        topics.setdefault(answer, []).append(question)
    if all(len(questions) == 1 for questions in topics.values()):
        raise ConcordeError(f"{path} has one question for each answer; matching learns from several wordings of each.")
    return [Topic(*topic) for topic in topics.items()]


def _read_small_talk(path: Path, lang: str) -> list[str]:
    """A table's messages, or the first turns of dialogues."""
    if "turns" in (table := Table.open(path, lang)).names:
        return [dialogue.turns[0] for dialogue in read_dialogues(path, lang) if dialogue.turns]
    column = table.column("question")
    return [row.text(column) for row in table.rows() if table.is_data(row)]


def _starting_vectors(run: Run, faqs: Sequence[list[Topic]], small_talk: Sequence[str], reader: Reader) -> Meaning:
    """The chatbot's meaning vectors, and pretrained ones for new lemmas if the recipe asks."""
    lender = run.lender(meaning.PART)
    base = lender and Meaning.load(lender, torch.device("cpu"))
    rows = dict(zip(base.lemmas, base.vectors.weight.detach(), strict=True)) if base else {}
    known = list(rows)[:INHERITED_LEMMAS] or [term for text in small_talk for term in faq_terms(reader.read(text))]
    texts = [[text for answer, questions in faq for text in (answer, *questions)] for faq in faqs]
    spread = Counter(
        unit
        for own in texts
        for unit in sorted({u for text in own for u in units(faq_terms(reader.read_stored(text)))})
    )
    wanted = [unit for unit, count in spread.items() if unit.isalpha() or count >= (6 if " " in unit else 2)]
    names, width = list(dict.fromkeys(known + wanted)), base.settings.width if base else NEW_WIDTH
    if run.recipe.schedule.vectors:
        fresh = 2.4 * word_vectors(names, width, run.lang)
    else:
        fresh = torch.zeros(len(names), width) if base else 0.1 * torch.randn(len(names), width)
    vectors = Meaning(MeaningSettings(width=width), names)
    vectors.vectors.weight.data = torch.stack([rows.get(name, new) for name, new in zip(names, fresh, strict=True)])
    return vectors
