"""Training a whole chatbot: the meaning vectors, the exemplars and the generator."""

import logging
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from concorde.normalizer import ConcordeError
from concorde.pipeline import ranking, safety
from concorde.pipeline.agreement import base as agreement
from concorde.pipeline.exemplars.exchanges import PART, Exchange, Exchanges, save_exchanges
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.generator import writer
from concorde.pipeline.reading import Reader
from concorde.pipeline.reinflection import guesser
from concorde.training.character import train_character
from concorde.training.corpus.pairs import (
    MOST_HELD_PAIRS,
    Pair,
    Source,
    distinct_replies,
    name_spellings,
    sample,
    split_by_reply,
)
from concorde.training.corpus.preparation import read_pairs
from concorde.training.generator import train_generator
from concorde.training.meaning import train_meaning
from concorde.training.run import Run

log = logging.getLogger(__name__)

FEWEST_REPLIES = 10
FEWEST_FROM_SCRATCH = 5000
"""A generator that has seen fewer exchanges than this writes nonsense."""
MOST_EXEMPLARS, IN_MEMORY = 1_000_000, 100_000
"""Of a larger corpus, this many become exemplars, and this many teach the meaning vectors and editing."""
OWN_THRESHOLD = 0.3
"""The borrowed weights were fitted on a large corpus, and underrate the replies of another."""
OVERRULING = 0.8
"""An inherited exchange is dropped when one of the owner's is this near to it."""


def train_chatbot(run: Run) -> None:
    """Train on dialogues. Agreement and the ranking weights are copied in, so the folder stands alone."""
    reader, recipe = Reader(run.normalizer), run.recipe
    read = partial(read_pairs, lang=run.lang, options=run.reading, lexicon=run.lexicon)
    sources = [Source(read(path, background=recipe.is_background(path)), recipe.share(path)) for path in run.files]
    stored, inherited = _own(sources), run.start
    run = _advise(run, sources)
    if run.dev is None:
        sources, development = split_by_reply(sources, random.Random(recipe.schedule.seed))
    elif not (development := list(sample([Source(read(run.dev))], MOST_HELD_PAIRS))):
        raise ConcordeError(f"{run.dev} has no usable exchange; give --dev a file like those you train on.")

    folder = _open_folder(run, inherited)
    own = list(sample(_own(sources), IN_MEMORY))
    if run.arch == "character":
        train_character(run, folder, sources, own, development, reader)
        return
    log.info("Training the meaning vectors.")
    started = time.monotonic()
    others = sample([source for source in sources if source.pairs.background], 2 * IN_MEMORY)
    meaning = train_meaning(run, folder, own, development, others)
    nearby = Exemplars(
        Exchanges.of([pair.exchange for pair in own]), name_spellings([*own, *development], reader), meaning
    )
    exchanges, spellings = [pair.exchange for pair in sample(stored, MOST_EXEMPLARS)], nearby.spellings
    if inherited and PART in (base := ModelFolder.open(inherited)).parts:
        theirs = Exemplars.load(base, run.device)
        exchanges, spellings = exchanges + _not_overruled(theirs, [*own, *development]), theirs.spellings | spellings
    save_exchanges(folder, exchanges, spellings)
    del exchanges
    log.info("Training the generator.")
    minutes = recipe.schedule.minutes
    left = replace(recipe.schedule, minutes=max(minutes - (time.monotonic() - started) / 60, minutes / 2))
    train_generator(
        replace(run, recipe=replace(recipe, schedule=left)), folder, sources, own, development, nearby, reader
    )


def _open_folder(run: Run, inherited: Path | None) -> ModelFolder:
    """Situations are small talk, so like the exemplars they come only from a model that is named to start from."""
    folder = run.open_folder()
    if inherited:
        run.borrow_small_talk(folder)
    elif ranking.PART not in folder.parts and (lender := run.lender(ranking.PLAIN_PART)):
        borrowed = lender.settings(ranking.PLAIN_PART, ranking.RankingSettings)
        folder.write(ranking.PART, replace(borrowed, threshold=OWN_THRESHOLD), {})
    return run.open_folder(agreement.PART, guesser.PART, safety.PART, ranking.PART, ranking.MMI_PART)


def _own(sources: Sequence[Source]) -> list[Source]:
    return [source for source in sources if not source.pairs.background]


def _advise(run: Run, sources: Sequence[Source]) -> Run:
    """Refuse too little data, and let a little start from the shipped networks, unless a recipe sets other sizes."""
    if (replies := len(distinct_replies(sources))) < FEWEST_REPLIES:
        raise ConcordeError(
            f"Only {replies} distinct usable replies, and dialogues need {FEWEST_REPLIES}, better thousands; "
            "gather more, or give fixed questions and answers with --faq."
        )
    count = sum(len(source.pairs) for source in sources)
    if run.start or run.recipe.network or count >= FEWEST_FROM_SCRATCH or not (shipped := run.lender(writer.PART)):
        return run
    log.warning(
        "%d exchanges are too few to learn a language from, so training starts from the shipped network. The bot will "
        "know only your dialogues: add --from %s to keep the shipped small talk, or use --faq for fixed answers.",
        *(count, run.lang),
    )
    return replace(run, start=shipped.path)


def _not_overruled(base: Exemplars, own: Sequence[Pair]) -> list[Exchange]:
    """The exchanges of the starting model, but for the replies to what the owner's dialogues answer themselves."""
    matches = base.nearest([pair.terms for pair in own], 10)
    overruled = {match.exchange.reply for found in matches for match in found if match.nearness >= OVERRULING}
    return [exchange for exchange in base.exchanges if exchange.reply not in overruled]
