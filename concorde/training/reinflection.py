"""Training and measuring reinflection."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import torch

from concorde.normalizer import ConcordeError
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.reinflection.inputs import LEMMA, Query, ReinflectionSettings, subtags
from concorde.pipeline.reinflection.reinflector import LONGEST_FORM, PART, Reinflector, Symbols
from concorde.pipeline.reinflection.rows import Row, read_rows
from concorde.pipeline.settings import read_settings
from concorde.training.checkpoint import Position
from concorde.training.evaluation import percent
from concorde.training.run import Run, hold_out

log = logging.getLogger(__name__)

FEWEST_ROWS = 20
AS_WRITTEN = 0.2
"""The chance that `copy` is asked for a row's own target. Otherwise any of its forms is the target."""
RELATED = 0.1
"""A tag is in another's paradigm if it comes with it this often, against the one that comes with it most."""


def train_reinflection(run: Run) -> None:
    """Train on rows or paradigms."""
    sources = [(read_rows(path, run.lang, run.reading.format), run.recipe.share(path)) for path in run.files]
    if (total := sum(len(rows) for rows, _ in sources)) < FEWEST_ROWS:
        raise ConcordeError(f"Only {total} rows; give at least {FEWEST_ROWS}, and better 10,000.")
    log.info("%d rows.", total)
    chance = random.Random(run.recipe.schedule.seed)
    development = (
        read_rows(run.dev, run.lang, run.reading.format) if run.dev else hold_out([rows for rows, _ in sources], chance)
    )
    learn_rows(run, sources, development)


def learn_rows(run: Run, sources: Sequence[tuple[list[Row], float]], development: list[Row]) -> Position:
    """Train the run's architecture on rows that are already read."""
    rows = [row for own in (development, *(own for own, _ in sources)) for row in own]
    if long := next((row for row in rows if max(len(form) for _, form in _forms(row)) > LONGEST_FORM), None):
        raise ConcordeError(f"A form of {long.form[:40]!r} has over {LONGEST_FORM} letters; leave that row out.")
    model = starting_model(run, PART, rows)
    return run.train(PART, ReinflectionTask(model, run.open_folder(), sources, development), run.recipe.schedule)


def starting_model(run: Run, part: str, rows: Iterable[Row]) -> Reinflector:
    """The model to go on from, or a new one with the symbols of some rows."""
    if start := run.starting_folder(part):
        model = Reinflector.of(ModelFolder.open(start), torch.device("cpu"), part)
        if run.arch not in (None, model.settings.arch):
            raise ConcordeError(f"{start} holds a {model.settings.arch} model; choose a new --out, and no --from.")
        return model
    settings = read_settings(ReinflectionSettings, run.recipe.network, f"[network] in {run.recipe.name}")
    return Reinflector(replace(settings, arch=run.arch or settings.arch), _count_symbols(rows), run.lang)


class ReinflectionTask:
    """Predicts each letter of a target. MED takes the rows as they are, as in the paper."""

    part = PART

    def __init__(
        self,
        model: Reinflector,
        folder: ModelFolder,
        sources: Sequence[tuple[list[Row], float]],
        development: list[Row],
    ) -> None:
        self.model, self.network, self.folder, self.sources = model, model.network, folder, sources
        self._development = development
        self.most = model.settings.sources if model.settings.arch == "med" else None

    def examples(self, row: Row, chance: random.Random) -> list[Row]:
        if self.most:
            return [row]
        forms = _forms(row)
        if chance.random() > AS_WRITTEN:
            chance.shuffle(forms)
        (tag, form), *others = forms
        return [Row(Query(tag, others[: chance.choice([1, 1, 1, 2, 2, 3, len(others), len(others)])]), form)]

    def development(self) -> list[Row]:
        return self._development

    def length(self, row: Row) -> int:
        """Every kind has batches of as many rows, since it is the targets that the loss counts."""
        return max(len(form) for _, form in _forms(row)) + 2

    def kind(self, row: Row) -> int:
        return len(row.query.sources[: self.most])

    def save(self) -> None:
        self.model.save(self.folder, self.part)

    def loss(self, examples: Sequence[Row], device: torch.device) -> tuple[torch.Tensor, int]:
        texts = [self.model.letters.encode(row.form) for row in examples]
        scores, _ = self.network.decoder.follow(self.network([self.model.code(row.query) for row in examples]), texts)
        return -scores.sum(), sum(len(text) + 1 for text in texts)


def evaluate_reinflection(model: Reinflector, rows: Sequence[Row], counts: Sequence[int] = (1, 2, 4)) -> dict[str, Any]:
    """The percentage of forms exactly right: with all of each row's sources, and with its first so many.

    A row with a subtag that the model doesn't know counts as wrong.
    """
    known: dict[int, float] = {}
    readable = [row for row in rows if all(model.knows(tag) for tag, _ in _forms(row))]
    if len(readable) < len(rows) / 2:  # the file is for another model, and this names the subtag that shows it
        model.reinflect_batch([row.query for row in rows])

    def accuracy(count: int) -> float:
        if (count := min(count, most)) not in known:
            forms = model.reinflect_batch([Query(row.query.target, row.query.sources[:count]) for row in readable])
            known[count] = percent(sum(form == row.form for form, row in zip(forms, readable, strict=True)), len(rows))
        return known[count]

    most = max(len(row.query.sources) for row in rows)
    return {
        "rows": len(rows),
        "with_unknown_subtags": len(rows) - len(readable),
        "accuracy": accuracy(most),
        "by_sources": {str(count): accuracy(count) for count in counts},
        "baselines": {"copy": percent(sum(row.query.sources[0][1] == row.form for row in rows), len(rows))},
    }


def _forms(row: Row) -> list[tuple[str, str]]:
    return [(row.query.target, row.form), *row.query.sources]


def _count_symbols(rows: Iterable[Row]) -> Symbols:
    letters, together = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for forms in map(_forms, rows):
        letters.update("".join(form for _, form in forms))
        tags = [tag for tag, _ in forms]
        for tag in tags:
            together[tag].update(other for other in tags if other not in (tag, LEMMA))
    return Symbols(
        letters=[letter for letter, _ in letters.most_common()],
        subtags=sorted({name for tag in together for name in subtags(tag)}),
        paradigms={
            tag: sorted(
                {tag, *(other for other, count in own.items() if count >= RELATED * max(own.values()))} - {LEMMA}
            )
            for tag, own in sorted(together.items())
        },
    )
