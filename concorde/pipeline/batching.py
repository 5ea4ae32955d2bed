"""Batches of like length, so that little work goes on padding, and of a size that the device can hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import torch

from concorde.normalizer import ConcordeError
from concorde.pipeline.devices import batch_scale

T = TypeVar("T")
R = TypeVar("R")


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices, shortest first, in groups whose padded size is within `budget` (or of one, if it alone is over)."""
    group: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[index] > budget:
            yield group
            group = []
        group.append(index)
    if group:
        yield group


def map_batches(
    work: Callable[[list[T]], Iterable[R]],
    items: Sequence[T],
    lengths: Sequence[int],
    budget: int,
    device: torch.device,
) -> list[R]:
    """What `work` makes of each item, in their order. `budget` is a CPU's, and grows with a card's memory."""
    results: dict[int, R] = {}
    for group in batches_by_length(lengths, budget * batch_scale(device)):
        parts = within_memory(lambda some: list(work(some)), [items[i] for i in group])
        results.update(zip(group, (one for part in parts for one in part), strict=True))
    return [results[i] for i in range(len(items))]


def within_memory(work: Callable[[list[T]], R], items: list[T]) -> list[R]:
    """The result for all the items, or if the card runs out of memory, for each of the parts that it can hold."""
    try:
        return [work(items)]
    except torch.OutOfMemoryError:
        if len(items) == 1:
            raise out_of_memory() from None
    # Only here, with the exception gone, are the failed attempt's tensors free.
    half = len(items) // 2
    return [*within_memory(work, items[:half]), *within_memory(work, items[half:])]


def out_of_memory() -> ConcordeError:
    """The error for when no batch is small enough."""
    return ConcordeError("The GPU has no memory left for even one line; free some of it, or use --device cpu.")
