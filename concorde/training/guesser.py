"""Training the guesser on the lexicon's own paradigms, for the words of a corpus."""

import logging
import random
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from concorde.normalizer import ConcordeError, Normalizer, fold
from concorde.pipeline.agreement import base as agreement
from concorde.pipeline.reinflection.guesser import HEARD, LONGEST_WORD, PART, SHORTEST_STEM, cell
from concorde.pipeline.reinflection.inputs import LEMMA, Query
from concorde.pipeline.reinflection.rows import Row
from concorde.training.corpus.dialogues import read_texts
from concorde.training.reinflection import FEWEST_ROWS, ReinflectionTask, starting_model
from concorde.training.run import Run

log = logging.getLogger(__name__)

COMMONEST = 500
"""This many lemmas are left out: new words are regular, and the commonest are not."""
MOST_HELD_ROWS, MORE_FORMS = 1500, 3
OPEN_CLASSES = frozenset({"NOUN", "ADJF", "INFN"})


def is_held_out(lemma: str) -> bool:
    """A fifth of all lemmas are never trained on, so that they can stand for unknown words."""
    return zlib.crc32(fold(lemma).encode()) % 5 == 0


def train_guesser(run: Run) -> None:
    """Learn to spell the forms of a lemma, alone or with some other forms of it whose tags aren't told."""
    normalizer, chance = run.normalizer, random.Random(run.recipe.schedule.seed)
    texts = (text for path in run.files for turns in read_texts(path, run.lang, run.reading) for text in turns)
    lemmas, met = Counter[str](), dict[str, list[str]]()
    for word, count in Counter(
        token for text in texts for token in normalizer.tokenize(text) if token.islower()
    ).items():
        lemmas[lemma := normalizer.lookup(word)] += count
        met.setdefault(lemma, []).append(word)
    own, held = list[Row](), list[Row]()
    for lemma, _ in lemmas.most_common()[COMMONEST:]:
        (held if is_held_out(lemma) else own).extend(_rows(lemma, met[lemma], normalizer, chance))
    if min(len(own), len(held)) < FEWEST_ROWS:
        raise ConcordeError("These files hold too few of the lexicon's rarer words; give 10,000 sentences or more.")
    log.info("%d forms to learn from.", len(own))
    model = starting_model(run, PART, chain(own, held))
    model.symbols = replace(model.symbols, paradigms={})
    task = GuesserTask(
        model, run.open_folder(agreement.PART), [(own, 1.0)], chance.sample(held, min(len(held), MOST_HELD_ROWS))
    )
    run.train(PART, task, run.recipe.schedule)


class GuesserTask(ReinflectionTask):
    """The lemma is always a source, and more often than not the only one."""

    part = PART

    def examples(self, row: Row, chance: random.Random) -> list[Row]:
        lemma, *heard = row.query.sources
        count = min(len(heard), chance.choice([0, 0, 0, 1, 1, 2, 3]))
        return [Row(Query(row.query.target, [lemma, *chance.sample(heard, count)]), row.form)]


def _rows(lemma: str, met: list[str], normalizer: Normalizer, chance: random.Random) -> Iterator[Row]:
    """The forms that the corpus has, which are those that will be asked for, and a few more."""
    paradigm = normalizer.paradigm(lemma)
    if paradigm.guessed or paradigm.traits.isdisjoint(OPEN_CLASSES) or not SHORTEST_STEM <= len(lemma) <= LONGEST_WORD:
        return
    forms, keys = [form for form in paradigm.forms[1:] if form.text.islower()], set(map(fold, met))
    used = [form for form in forms if fold(form.text) in keys]
    pool = list(dict.fromkeys(used + chance.sample(forms, min(len(forms), MORE_FORMS))))
    for form in pool:
        heard = [(HEARD, other.text) for other in chance.sample(pool, min(len(pool), 3))]
        yield Row(Query(cell(chance.choice(form.tags)), [(LEMMA, lemma), *heard]), form.text)
