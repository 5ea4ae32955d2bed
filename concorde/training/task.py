"""What the training loop needs to know about a network and its data."""

import random
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeVar

import torch

E = TypeVar("E")


class Items(Protocol):
    """A list, or something on disk that reads like one."""

    def __len__(self) -> int: ...

    def __getitem__(self, i: int, /) -> Any: ...


class Task(Protocol[E]):
    """A network, its examples and its loss."""

    @property
    def network(self) -> torch.nn.Module: ...

    @property
    def sources(self) -> Sequence[tuple[Items, float]]:
        """The training data, each part with how often an epoch sees its items."""

    def examples(self, item: Any, chance: random.Random) -> Iterable[E]:
        """What one item gives in one epoch."""

    def development(self) -> Sequence[E]:
        """Examples that are never trained on."""

    def length(self, example: E) -> int:
        """An example's size in tokens."""

    def kind(self, example: E) -> int:
        """Examples of one kind pad well together, and only they share a batch."""

    def loss(self, examples: Sequence[E], device: torch.device) -> tuple[torch.Tensor, int]:
        """The summed loss of a batch, and the number of predictions in it."""

    def save(self) -> None:
        """Write the network into the model folder."""
