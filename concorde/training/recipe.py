"""Recipes: TOML files that say how a network is trained."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from concorde.normalizer import ConcordeError
from concorde.pipeline.settings import read_settings

_KEYS = ("background", "schedule", "network", "shares", "arch")
BUILT_IN = Path(__file__).with_name("recipes")


@dataclass(frozen=True)
class Schedule:
    """How the training loop runs."""

    minutes: float = 10.0
    epochs: int = 30
    """Training also ends after this many passes, so that a small corpus isn't learned by heart."""
    steps: int = 0
    """If above zero, it also ends after this many batches."""
    patience: int = 0
    """If above zero, it also ends when this many passes have brought no better development loss."""
    cpu_clock: bool = False
    """Count `minutes` as processor time over all threads and processes, so that runs on a busy machine compare."""
    batch_tokens: int = 2000
    batch_size: int = 0
    """If above zero, a batch is this many examples, whatever their tokens."""
    optimizer: str = "adamw"
    learning_rate: float = 2e-3
    warm_up_steps: int = 150
    decay_share: float = 0.7
    """The learning rate falls to zero over this last share of a run."""
    halve_every: int = 0
    """If above zero, it also halves after this many batches."""
    weight_decay: float = 0.05
    seed: int = 1
    vectors: bool = False
    """Start from pretrained word vectors (the `vectors` extra)."""

    def __post_init__(self) -> None:
        if self.optimizer not in ("adamw", "adadelta"):
            raise ConcordeError(f"There is no optimizer {self.optimizer!r}; use adamw or adadelta.")

    def rate(self, step: int, progress: float) -> float:
        """The learning rate at a step, with this share of the run behind it."""
        decay = min(1, (1 - progress) / self.decay_share) if self.decay_share else 1
        halvings = step // self.halve_every if self.halve_every else 0
        return self.learning_rate * min(1, step / self.warm_up_steps) * decay / (1 << halvings)


@dataclass(frozen=True)
class Recipe:
    """A schedule, the network's settings, and the share of each file in an epoch."""

    name: str = "the default recipe"
    schedule: Schedule = Schedule()
    network: dict[str, Any] = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)
    background: tuple[str, ...] = ()
    """Patterns of the dialogue files that teach the generator the language, but never speak for the bot."""

    @classmethod
    def read(cls, name: str | Path, arch: str | None = None) -> "Recipe":
        """Read and check a recipe: a file, or one that comes with Concorde. Its tables for `arch` come on top."""
        built_in = {path.stem: path for path in BUILT_IN.glob("*.toml")}
        if not (path := built_in.get(str(name), Path(name))).is_file():
            raise ConcordeError(f"There is no recipe {name}; give a TOML file, or one of: {', '.join(built_in)}.")
        try:
            tables = tomllib.loads(path.read_text("utf-8-sig"))
        except ValueError as error:
            raise ConcordeError(f"{path} is not valid TOML in UTF-8: {error}.") from error
        if unknown := tables.keys() - set(_KEYS):
            raise ConcordeError(f"{path}: a recipe has no {min(unknown)!r}; it may have: {', '.join(_KEYS)}.")
        if "arch" in tables:
            tables |= _for_architecture(tables, arch, path)
        background = tables.get("background", [])
        if not isinstance(background, list) or not all(isinstance(pattern, str) for pattern in background):
            raise ConcordeError(f"background in {path} must be a list of file patterns.")
        shares = tables.get("shares", {})
        if not isinstance(shares, dict) or not all(isinstance(n, int | float) and n > 0 for n in shares.values()):
            raise ConcordeError(f"[shares] in {path} must give each file pattern a number above zero.")
        schedule = read_settings(Schedule, tables.get("schedule", {}), f"[schedule] in {path}")
        return cls(str(path), schedule, tables.get("network", {}), shares, tuple(background))

    def share(self, path: Path) -> float:
        """How many times an epoch sees each line of a file: the first matching pattern's number, or 1."""
        return next((share for pattern, share in self.shares.items() if path.resolve().match(pattern)), 1.0)

    def is_background(self, path: Path) -> bool:
        """Whether a file's dialogues are kept from the exemplars."""
        return any(map(path.resolve().match, self.background))


def _for_architecture(tables: dict[str, Any], arch: str | None, path: Path) -> dict[str, Any]:
    try:
        if arch not in tables["arch"]:
            raise ConcordeError(f"{path} is not for this network; give --arch one of: {', '.join(tables['arch'])}.")
        return {key: tables.get(key, {}) | own for key, own in tables["arch"][arch].items()}
    except (TypeError, AttributeError) as error:
        raise ConcordeError(f"[arch.NAME] in {path} may hold only the tables schedule and network.") from error
