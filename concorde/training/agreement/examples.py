"""The sentences that every agreement model learns from, and the ways in which an epoch varies them."""

import logging
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from concorde.normalizer import ConcordeError, Normalizer, is_word
from concorde.pipeline.agreement.base import SENTENCE_TOKENS, AgreementModel
from concorde.pipeline.agreement.batch import QUESTION_TOKENS
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.language import get_language
from concorde.training.agreement.question_drills import question_drills
from concorde.training.agreement.russian_drills import RussianDrills, Tokens
from concorde.training.corpus.base import ReadOptions
from concorde.training.corpus.dialogues import read_texts
from concorde.training.corpus.masking import mask
from concorde.training.run import Run, hold_out

log = logging.getLogger(__name__)

FEWEST_SENTENCES = 20
DRILL_SHARE = 0.05
"""Each kind of drill makes up at most this share of the sentences."""
# The chances of each way to vary an example.
WITH_QUESTION, NO_PUNCTUATION, NO_FINAL_MARK, PLAIN_LEMMAS, SOME_GIVEN = 0.8, 0.12, 0.08, 0.5, 0.2


class Example(NamedTuple):
    """A sentence and its question as one epoch shows them."""

    question: Tokens
    tokens: Tokens
    plain: bool = True
    """Whether the lemmas are the lexicon's first guesses, as users of other tools will bring, or our own."""
    given: int = 0
    """A bit for each token that is shown in its right form."""

    def lemmas(self, normalizer: Normalizer) -> list[str]:
        """A lemma for each token."""
        return list(map(normalizer.lookup, self.tokens)) if self.plain else normalizer.lemmatize_sentence(self.tokens)


Sources = list[tuple[list[Example], float]]


class Corpus(NamedTuple):
    """Each file's examples with their share, those made from them, and those that are never trained on."""

    files: Sources
    drills: Sources
    development: list[Example]

    @classmethod
    def read(cls, run: Run, normalizer: Normalizer) -> Self:
        """A run's files."""
        chance = random.Random(run.recipe.schedule.seed)
        files = [(_read(path, normalizer, run.reading), run.recipe.share(path)) for path in run.files]
        total = sum(len(examples) for examples, _ in files)
        if total < FEWEST_SENTENCES:
            raise ConcordeError(f"Only {total} usable sentences; give at least {FEWEST_SENTENCES}, and better 100,000.")
        held = _read(run.dev, normalizer, run.reading) if run.dev else hold_out([own for own, _ in files], chance)
        if not held:
            raise ConcordeError(f"{run.dev} has no usable sentence; give --dev a file like those you train on.")
        # Drills come from the files that the recipe trusts most.
        trusted = [example.tokens for examples, share in files if share >= 1 for example in examples]
        if run.lexicon:
            made = []
        elif run.lang == "ru":
            made = RussianDrills(normalizer, chance).make(trusted, int(DRILL_SHARE * total))
        else:
            made = question_drills(normalizer, trusted, int(DRILL_SHARE * total), chance)
        drills: Sources = [([Example(*drill) for drill in made], 1.0)]
        log.info("%d sentences in an epoch.", sum(len(examples) * share for examples, share in files + drills))
        return cls(files, drills, held)


class SentenceTask:
    """Teaches a network to give each lemma back the form that it had. A subclass has the loss."""

    def __init__(self, model: AgreementModel, folder: ModelFolder, corpus: Corpus) -> None:
        self.model, self.network, self.vocabulary = model, model.network, model.vocabulary
        self.folder, self.corpus = folder, corpus
        self.sources: Sequence[tuple[list[Example], float]] = corpus.files + corpus.drills

    def examples(self, item: Example, chance: random.Random) -> list[Example]:
        return [_vary(item, chance)]

    def development(self) -> list[Example]:
        return self.corpus.development

    def length(self, example: Example) -> int:
        return len(example.tokens)

    def kind(self, example: Example) -> int:
        return (len(example.question) + 7) // 8

    def save(self) -> None:
        self.model.save(self.folder)


def _read(path: Path, normalizer: Normalizer, options: ReadOptions) -> list[Example]:
    """Each decent sentence of a file; a turn's first sentence has the turn before as its question."""
    language, examples = get_language(normalizer.lang), []
    for turns in read_texts(path, normalizer.lang, options):
        question: Tokens = ()
        for turn in turns:
            tokens = tuple(map(sys.intern, normalizer.tokenize(mask(turn, normalizer.lang) if options.mask else turn)))
            if language.is_indecent(tokens):
                question = ()
                continue
            for i, sentence in enumerate(normalizer.sentences(tokens)):
                if len(sentence) <= SENTENCE_TOKENS and any(map(is_word, sentence)):
                    examples.append(Example(question if i < 2 else (), tuple(sentence)))
            question = tokens[-QUESTION_TOKENS:]
    log.info("%s: %d sentences.", path, len(examples))
    return examples


def _vary(example: Example, chance: random.Random) -> Example:
    question, tokens, roll = example.question, example.tokens, chance.random()
    if roll < NO_PUNCTUATION:
        tokens = tuple(filter(is_word, tokens))
    elif roll < NO_PUNCTUATION + NO_FINAL_MARK and not is_word(tokens[-1]):
        tokens = tokens[:-1]
    if question and (roll := chance.random()) < 0.3:
        question = tuple(token.lower() for token in question if is_word(token))
    elif question and roll > WITH_QUESTION and len(tokens) > 4:
        question = ()
    given = 0
    if chance.random() < SOME_GIVEN:
        # As in a template: a run of words is open, with a few more here and there, and the rest is fixed.
        run = (1 << chance.randint(1, 3)) - 1 << chance.randrange(len(tokens))
        given = (chance.getrandbits(len(tokens)) | chance.getrandbits(len(tokens))) & ~run
    return Example(question, tokens, chance.random() < PLAIN_LEMMAS, given)
