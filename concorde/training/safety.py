"""Training the safety model: labelled messages against any amount of ordinary talk."""

import logging
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from concorde.normalizer import ConcordeError
from concorde.pipeline.faq.matching import units
from concorde.pipeline.files.lines import extension
from concorde.pipeline.reading import Reader
from concorde.pipeline.safety import KINDS, PART, Safety, SafetySettings, unit_weight
from concorde.training.corpus.dialogues import read_dialogues, read_records
from concorde.training.meaning import lent_vectors
from concorde.training.regression import fit_logistic
from concorde.training.run import Run
from concorde.training.vectors import word_vectors

log = logging.getLogger(__name__)

HARMLESS = "harmless"
FEWEST, MOST_ORDINARY = 20, 30_000
LABELLED_COUNT, PENALTY, VECTOR_WIDTH, VECTOR_LENGTH = 4.0, 1.0, 200, 2.5


def train_safety(run: Run) -> None:
    """Fit a logistic regression for each kind. Word vectors let a lemma that no example has count like its kin."""
    reader, chance = Reader(run.normalizer), random.Random(run.recipe.schedule.seed)
    found = dict(sorted((one for path in run.files for one in _read(path, run)), key=lambda one: one[1] in KINDS))
    labelled = [(text, kind) for text, kind in found.items() if kind]
    ordinary = [(text, kind) for text, kind in found.items() if not kind]
    counts = Counter(kind for _, kind in labelled)
    if min(len(ordinary), *(counts[kind] for kind in KINDS)) < FEWEST:
        raise ConcordeError(f"Safety needs dialogues, and {FEWEST} labelled messages of each kind: {', '.join(KINDS)}.")
    texts, kinds = zip(*labelled, *chance.sample(ordinary, min(len(ordinary), MOST_ORDINARY)), strict=True)
    lines, base = [reader.read(text).terms for text in texts], lent_vectors(run)
    rows = [dict.fromkeys(units(terms)) for terms in lines]
    names = list(dict.fromkeys([*(unit for row in rows for unit in row), *(base.lemmas if base else ())]))
    ids = {name: i for i, name in enumerate(names)}
    places = np.array([(i, ids[unit]) for i, row in enumerate(rows) for unit in row]).T
    scales = np.array(list(map(unit_weight, lines)))[places[0]]
    table = sparse.csr_array((scales, tuple(places)), shape=(len(rows), len(names)))
    wanted = run.recipe.schedule.vectors
    vectors = (
        VECTOR_LENGTH * word_vectors(names, VECTOR_WIDTH, run.lang).numpy() if wanted else np.zeros((len(names), 0))
    )
    inputs = sparse.hstack([np.ones((len(rows), 1)), table, table @ vectors], "csr")
    kinds_of, columns = np.array(kinds), []
    for kind in KINDS:
        used = (kinds_of == kind) | ~np.isin(kinds_of, KINDS)
        counted = np.where(kinds_of[used] == "", 1, LABELLED_COUNT)
        weights = fit_logistic(inputs[used], (kinds_of[used] == kind).astype(float), PENALTY, counted)
        columns.append([weights[0], *(weights[1 : len(names) + 1] + vectors @ weights[len(names) + 1 :])])
    rounded = dict(zip(["", *names], np.round(np.array(columns).T, 1).tolist(), strict=True))
    folder = run.open_folder()
    kept = {unit: row for unit, row in rounded.items() if max(map(abs, row)) >= 0.3}
    Safety(folder.settings_or_defaults(PART, SafetySettings), kept).save(folder)
    log.info("Learned from %d labelled messages and %d others.", len(labelled), len(texts) - len(labelled))


def _read(path: Path, run: Run) -> Iterator[tuple[str, str]]:
    """Each message with its kind. That is empty for one from a dialogue, and harmless for a record that has none."""
    if extension(path) != ".jsonl" or "message" not in next(read_records(path, run.lang), ("", dict[str, str]()))[1]:
        yield from ((one.turns[0], "") for one in read_dialogues(path, run.lang, run.reading) if one.turns)
        return
    for place, record in read_records(path, run.lang):
        if not isinstance(record.get("message"), str) or record.get("kind", HARMLESS) not in (*KINDS, HARMLESS):
            raise ConcordeError(f'{path}, {place} needs a "message", and a "kind": {", ".join(KINDS)} or {HARMLESS}.')
        yield record["message"], record.get("kind", HARMLESS)
