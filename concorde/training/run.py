"""One call of `train`: its inputs, and the steps that every kind of model shares."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch

from concorde.normalizer import Normalizer, get_normalizer
from concorde.pipeline.folder import MANIFEST, ModelFolder
from concorde.training.checkpoint import Position
from concorde.training.corpus.base import ReadOptions
from concorde.training.loop import Trainer
from concorde.training.recipe import Recipe, Schedule
from concorde.training.task import Task

E = TypeVar("E")

HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 2000


@dataclass(frozen=True)
class Run:
    """What to train on, where to put it, and how."""

    files: tuple[Path, ...]
    out: Path
    lang: str
    arch: str | None
    dev: Path | None
    start: Path | None
    recipe: Recipe
    device: torch.device
    reading: ReadOptions

    @property
    def normalizer(self) -> Normalizer:
        """The lexicon that the files are read with."""
        return get_normalizer(self.lang)

    def open_folder(self, *borrowed: str) -> ModelFolder:
        """The folder to train into. Of the `borrowed` parts, those that it lacks are copied in."""
        folder = ModelFolder.create(self.out, self.lang)
        for part in borrowed:
            if part not in folder.parts:
                folder.copy_part(part, self.base_folder(part))
        return folder

    def starting_folder(self, part: str) -> Path | None:
        """Where a part's vocabulary and weights come from: an earlier run, the model to start from, or nowhere."""
        resumes = (self.out / MANIFEST).exists() and part in ModelFolder.open(self.out).parts
        return self.out if resumes else self.start and self.base_folder(part).path

    def base_folder(self, part: str) -> ModelFolder:
        """The model that lends a part: the one to start from if it has it, or else the shipped one."""
        base = ModelFolder.open(self.start, self.lang)
        return base if part in base.parts else ModelFolder.open(lang=self.lang)

    def train(self, part: str, task: Task[E], schedule: Schedule, *, resumes: bool = True) -> Position:
        """Run the training loop on a part."""
        checkpoint = self.out / "checkpoints" / f"{part}.safetensors" if resumes else None
        return Trainer(task, schedule, self.device, checkpoint, self.out / "curves" / f"{part}.csv").run()


def hold_out(sources: Sequence[list[E]], chance: random.Random) -> list[E]:
    """Take development examples out of each source, in proportion to its size."""
    share = min(HELD_OUT_SHARE, MOST_HELD_OUT / sum(map(len, sources)))
    held: list[E] = []
    for examples in sorted(sources, key=len, reverse=True):
        chance.shuffle(examples)
        held += [examples.pop() for _ in range(max(round(share * len(examples)), not held))]
    return held
