"""A training run's state on disk, as one safetensors file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from concorde.normalizer import ConcordeError
from concorde.pipeline.folder import write_atomically


@dataclass
class Position:
    """How far a run has come."""

    step: int = 0
    epoch: int = 0
    window: int = 0
    batch: int = 0
    """With the epoch and the window, the next batch of the data."""
    seconds: float = 0.0
    progress: float = 0.0
    """The share of the learning-rate schedule that is behind it."""
    examples: int = 0


def save_checkpoint(path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer, position: Position) -> None:
    """Store the weights at full precision, the optimiser's moments and the position."""
    tensors = {f"network/{name}": weight for name, weight in network.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
    tensors = {name: tensor.cpu().clone() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(tensors, {"position": json.dumps(asdict(position))}))


def load_checkpoint(path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> Position:
    """Restore what `save_checkpoint` stored."""
    weights, moments = {}, dict[int, dict[str, torch.Tensor]]()
    try:
        with safetensors.safe_open(path, "pt") as stored:
            position = Position(**json.loads(stored.metadata()["position"]))
            for key in stored.keys():  # noqa: SIM118 (not a dictionary)
                kind, *names = key.split("/")
                if kind == "network":
                    weights[names[0]] = stored.get_tensor(key)
                else:
                    moments.setdefault(int(names[0]), {})[names[1]] = stored.get_tensor(key)
        network.load_state_dict(weights)
    except (safetensors.SafetensorError, RuntimeError) as error:
        raise ConcordeError(f"{path} is damaged; delete it to go on from the folder's saved weights.") from error
    optimizer.load_state_dict({"state": moments, "param_groups": optimizer.state_dict()["param_groups"]})
    return position
