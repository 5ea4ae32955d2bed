"""The order in which training sees its data. It follows from the seed, so a run can resume at any batch."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from concorde.pipeline import cluster
from concorde.pipeline.batching import batches_by_length
from concorde.training.checkpoint import Position
from concorde.training.recipe import Schedule
from concorde.training.task import E, Task

WINDOW = 100_000
"""How many items a process holds in memory at once, to sort them into batches of like length."""


def training_batches(task: Task[E], schedule: Schedule, position: Position) -> Iterator[tuple[list[E], float]]:
    """Batches without end from `position`, which moves along. Each comes with the share of an epoch that it is."""
    place, starts = cluster.join(), np.cumsum([0, *(len(items) for items, _ in task.sources)])
    while True:
        order = _shuffled(task, starts, np.random.default_rng([schedule.seed, position.epoch]))
        order = order[place.rank % len(order) :: place.size]
        while len(window := order[position.window * WINDOW :][:WINDOW]):
            chance = random.Random(f"{schedule.seed}/{position.epoch}/{position.window}/{place.rank}")
            owners = np.searchsorted(starts, window, "right") - 1
            items = (
                task.sources[owner][0][i]
                for owner, i in zip(owners.tolist(), (window - starts[owners]).tolist(), strict=True)
            )
            batches = group(task, [one for item in items for one in task.examples(item, chance)], schedule)
            chance.shuffle(batches)
            for batch in batches[position.batch :]:
                position.batch += 1
                yield batch, len(window) / len(order) / len(batches)
            position.window, position.batch = position.window + 1, 0
        position.epoch, position.window = position.epoch + 1, 0


def group(task: Task[E], examples: Sequence[E], schedule: Schedule) -> list[list[E]]:
    """Batches of one kind and like length."""
    kinds: dict[int, list[E]] = {}
    for example in examples:
        kinds.setdefault(task.kind(example), []).append(example)
    return [
        [alike[i] for i in indices]
        for alike in kinds.values()
        for indices in _cut(list(map(task.length, alike)), schedule)
    ]


def _cut(lengths: list[int], schedule: Schedule) -> Iterable[list[int]]:
    if not (size := schedule.batch_size):
        return batches_by_length(lengths, schedule.batch_tokens)
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return (order[i : i + size] for i in range(0, len(order), size))


def _shuffled(task: Task[Any], starts: NDArray[np.int64], chance: np.random.Generator) -> NDArray[np.int64]:
    """The items of an epoch, numbered through all the sources. A share of 2.5 is twice, and a random half once more."""
    parts = []
    for start, (items, share) in zip(starts, task.sources, strict=False):
        own = start + chance.permutation(len(items))
        parts += [own] * int(share) + [own[: int(np.ceil(len(items) * (share % 1)))]]
    return chance.permutation(np.concatenate(parts))
