"""The processes that `torchrun` started, on one machine or several. Without it, there is one, and nothing is sent."""

import atexit
import os
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import distributed

PATIENCE = timedelta(hours=6)
"""One process may be reading a large corpus, or writing a large table, while the others wait."""


class Place(NamedTuple):
    """This process among all of them."""

    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Whether this is the process that writes the results and reports progress."""
        return self.rank == 0


@cache
def join() -> Place:
    """Connect to the other processes, if there are any."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        return Place()
    if not distributed.is_initialized():
        # Python objects travel between CPUs even where gradients travel between GPUs.
        distributed.init_process_group("cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo", timeout=PATIENCE)
        atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())
    return Place(distributed.get_rank(), distributed.get_world_size())


def broadcast(value: Any) -> Any:
    """The first process's value, in every process."""
    box = [value]
    if join().size > 1:
        distributed.broadcast_object_list(box)
    return box[0]


def scatter(shares: Sequence[Any] | None) -> Any:
    """This process's share of those that the first one gives; the others give None."""
    box = [shares and shares[0]]
    if join().size > 1:
        distributed.scatter_object_list(box, list(shares) if shares else None)
    return box[0]


def gather(value: Any) -> list[Any]:
    """Every process's value, in the first process."""
    values = [value] * join().size
    if join().size > 1:
        distributed.gather_object(value, values if join().leads else None)
    return values
