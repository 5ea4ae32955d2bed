"""Where the networks run."""

import os
import re

import torch

from concorde.normalizer import ConcordeError


def choose_device(name: str = "auto") -> torch.device:
    """The device for `auto`, `cpu`, `cuda` or `cuda:N`. `auto` takes the GPU where there is one.

    Under `torchrun`, each process of a machine takes its own.
    """
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise ConcordeError(f"Unknown device {name!r}; use auto, cpu, cuda or cuda:N.")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(name.partition(":")[2] or os.environ.get("LOCAL_RANK", "0"))
    if index >= (found := torch.cuda.device_count()):
        raise ConcordeError(f"Device {name} is not there (CUDA devices found: {found}); use --device auto or cpu.")
    return torch.device("cuda", index)


def device_of(network: torch.nn.Module) -> torch.device:
    """The device that holds a network's weights."""
    return next(network.parameters()).device
