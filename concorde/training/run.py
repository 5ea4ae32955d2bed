"""One call of `train`: its inputs, and the steps that every kind of model shares."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch

from concorde.normalizer import Normalizer, get_normalizer
from concorde.pipeline import ranking
from concorde.pipeline.exemplars import exchanges
from concorde.pipeline.folder import MANIFEST, SHIPPED, ModelFolder
from concorde.pipeline.lexicon import LIST, LIST_PART, stored_list
from concorde.pipeline.situations import recogniser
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
    lexicon: bytes | None = None
    """A list of lemmas and forms that stands in for the language's own lexicon."""

    @property
    def normalizer(self) -> Normalizer:
        """The lexicon that the files are read with."""
        return get_normalizer(self.lang, self.lexicon)

    def open_folder(self, *borrowed: str) -> ModelFolder:
        """The folder to train into. Of the `borrowed` parts, those that it lacks and can borrow are copied in."""
        folder = ModelFolder.create(self.out, self.lang)
        if self.lexicon and self.lexicon != stored_list(folder):
            folder.write(LIST_PART, {}, {LIST: self.lexicon})
        for part in borrowed:
            if part not in folder.parts and (lender := self.lender(part)):
                folder.copy_part(part, lender)
        return folder

    def borrow_small_talk(self, folder: ModelFolder) -> None:
        """Give a folder that is about to take another's exemplars that one's situations too, if it has any."""
        lender = None if exchanges.PART in folder.parts else self.lender(exchanges.PART)
        if lender and recogniser.PART in lender.parts and recogniser.PART not in folder.parts:
            folder.copy_part(recogniser.PART, lender)

    def starting_folder(self, part: str) -> Path | None:
        """Where a part's vocabulary and weights come from: an earlier run, the model to start from, or nowhere."""
        resumes = (self.out / MANIFEST).exists() and part in ModelFolder.open(self.out).parts
        lender = self.lender(part) if self.start else None
        return self.out if resumes else lender.path if lender else None

    def lender(self, part: str) -> ModelFolder | None:
        """The model to start from if it has a part, or else the shipped one. The ranking weights fit any language."""
        paths = [self.start, None if self.lexicon else SHIPPED / self.lang]
        paths += [SHIPPED / "ru"] * (part in (ranking.PART, ranking.MMI_PART, ranking.PLAIN_PART))
        folders = (ModelFolder.open(path) for path in paths if path and (path / MANIFEST).exists())
        return next((folder for folder in folders if part in folder.parts), None)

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
