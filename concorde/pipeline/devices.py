"""Where the networks run."""

import os
import re
from functools import cache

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


@cache
def product_type(device: torch.device) -> torch.dtype:
    """What matrices are multiplied in: 16 bits where the hardware does that itself, since emulating them is slower."""
    if device.type == "cuda":
        has_bfloat16 = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        has_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if has_bfloat16 else torch.float32


@cache
def batch_scale(device: torch.device) -> int:
    """How many times a CPU's batch this device takes: once for every 2 GiB of a card, up to 32."""
    return max(1, min(32, torch.cuda.get_device_properties(device).total_memory >> 31)) if device.type == "cuda" else 1
