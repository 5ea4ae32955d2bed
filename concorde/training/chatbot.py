"""Training a whole chatbot: the meaning vectors, the exemplars and the generator."""

import logging
import random
import time
from dataclasses import replace

from concorde.normalizer import ConcordeError, get_normalizer
from concorde.pipeline import ranking
from concorde.pipeline.agreement import inflector
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.reading import Reader
from concorde.training.character import train_character
from concorde.training.exchanges import Source, name_spellings, read_pairs, split_by_reply
from concorde.training.generator import train_generator
from concorde.training.meaning import train_meaning
from concorde.training.run import Run

log = logging.getLogger(__name__)

FEWEST_REPLIES = 10


def train_chatbot(run: Run) -> None:
    """Train on dialogues. Agreement and the ranking weights are copied in, so the folder stands alone."""
    reader, recipe = Reader(get_normalizer(run.lang)), run.recipe
    sources = []
    for path in run.files:
        background = recipe.is_background(path)
        sources.append(Source(read_pairs(path, reader, background=background), recipe.share(path), background))
    stored = [pair for source in sources if not source.background for pair in source.pairs]
    if (replies := len({pair.reply for pair in stored})) < FEWEST_REPLIES:
        raise ConcordeError(
            f"Only {replies} distinct usable replies; give at least {FEWEST_REPLIES}, and better thousands."
        )
    if run.dev is None:
        sources, development = split_by_reply(sources, random.Random(recipe.schedule.seed))
    elif not (development := read_pairs(run.dev, reader)):
        raise ConcordeError(f"{run.dev} has no usable exchange; give --dev a file like those you train on.")

    folder = run.open_folder()
    for part in (inflector.PART, ranking.PART, ranking.MMI_PART):
        if part not in folder.parts:
            folder.copy_part(part, run.base_folder(part))
    if run.arch == "character":
        train_character(run, folder, sources, development, reader)
        return
    own, others = ([p for s in sources if s.background == wanted for p in s.pairs] for wanted in (False, True))
    log.info("Training the meaning vectors.")
    started = time.monotonic()
    meaning = train_meaning(run, folder, own, development, others)
    exemplars = Exemplars([pair.exchange for pair in stored], name_spellings(stored, reader), meaning)
    exemplars.save(folder)
    log.info("Training the generator.")
    minutes = recipe.schedule.minutes
    left = replace(recipe.schedule, minutes=max(minutes - (time.monotonic() - started) / 60, minutes / 2))
    train_generator(
        replace(run, recipe=replace(recipe, schedule=left)), folder, sources, development, exemplars, reader
    )
