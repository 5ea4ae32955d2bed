"""One call of `train`: its inputs, and the steps that every kind of model shares."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

import torch

from concorde.normalizer import ConcordeError
from concorde.pipeline.devices import choose_device
from concorde.pipeline.folder import MANIFEST, SHIPPED, ModelFolder
from concorde.training.loop import Task, Trainer
from concorde.training.recipe import Recipe

E = TypeVar("E")

HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 2000


@dataclass(frozen=True)
class Run:
    """What to train on, where to put it, and how."""

    files: tuple[Path, ...]
    out: Path
    lang: str
    dev: Path | None
    start: Path | None
    recipe: Recipe
    device: torch.device

    @classmethod
    def plan(
        cls,
        files: Sequence[str | Path],
        out: str | Path,
        *,
        lang: str = "ru",
        dev: str | Path | None = None,
        minutes: float | None = None,
        start: str | Path | None = None,
        recipe: str | Path | None = None,
        device: str = "auto",
    ) -> Self:
        """Check the arguments before any work is done. `start` is a model folder, or a language for its shipped model."""
        for path in map(Path, [*files, *filter(None, [dev, recipe])]):
            if not path.is_file():
                raise ConcordeError(f"{path} is not a file; check the path.")
        plan = Recipe.read(Path(recipe)) if recipe else Recipe()
        if minutes is not None:
            plan = replace(plan, schedule=replace(plan.schedule, minutes=minutes))
        if not plan.schedule.minutes > 0:
            raise ConcordeError(f"Can't train for {plan.schedule.minutes} minutes; give --minutes a number above zero.")
        base = None
        if start is not None:
            shipped = not Path(start).exists() and (SHIPPED / start).is_dir()
            base = ModelFolder.open(SHIPPED / start if shipped else start)
        torch.manual_seed(plan.schedule.seed)
        return cls(
            files=tuple(map(Path, files)),
            out=Path(out),
            lang=base.lang if base else lang,
            dev=Path(dev) if dev else None,
            start=base and base.path,
            recipe=plan,
            device=choose_device(device),
        )

    def open_folder(self) -> ModelFolder:
        """The folder to train into."""
        return ModelFolder.create(self.out, self.lang)

    def starting_folder(self, part: str) -> Path | None:
        """Where a part's vocabulary and weights come from: an earlier run, the model to start from, or nowhere."""
        resumes = (self.out / MANIFEST).exists() and part in ModelFolder.open(self.out).parts
        return self.out if resumes else self.start

    def train(self, part: str, task: Task[E]) -> None:
        """Run the training loop on a part."""
        Trainer(task, self.recipe.schedule, self.out / "checkpoints" / f"{part}.safetensors", self.device).run()


def hold_out(sources: Sequence[list[E]], chance: random.Random) -> list[E]:
    """Take development examples out of each source, in proportion to its size."""
    share = min(HELD_OUT_SHARE, MOST_HELD_OUT / sum(map(len, sources)))
    held: list[E] = []
    for examples in sorted(sources, key=len, reverse=True):
        chance.shuffle(examples)
        held += [examples.pop() for _ in range(max(round(share * len(examples)), not held))]
    return held
