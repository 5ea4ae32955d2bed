"""The models that are trained: ours in eight languages, and the paper's in German."""

import random
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from benchmarks.experiments import kept
from concorde import ReadOptions, Reinflector
from concorde.pipeline.reinflection.inputs import ENCODERS
from concorde.pipeline.reinflection.rows import read_rows
from concorde.training.recipe import Recipe
from concorde.training.reinflection import evaluate_reinflection, learn_rows
from concorde.training.run import Run

LANGUAGES = {
    "ru": "russian", "de": "german", "ar": "arabic", "fi": "finnish",
    "ka": "georgian", "hu": "hungarian", "es": "spanish", "tr": "turkish",
}  # fmt: skip
PARTS = (8, 4, 2, 1)
"""The learning curve trains on one row in so many."""
MED_MINUTES, CURVE_EPOCHS = 2, 6


@dataclass(frozen=True)
class Runs:
    """Each method trains what it must, and gives figures on the test files."""

    corpora: Path
    work: Path

    def languages(self, minutes: float) -> dict[str, Any]:
        """The default model."""
        return {lang: self._run(lang, lang, "copy", {}, {"minutes": minutes}) for lang in LANGUAGES}

    def variants(self) -> dict[str, Any]:
        """The three ways to encode four sources, in equal time."""
        return {
            name: self._run(f"de-{name}", "de", "med", {"encoders": name}, {"minutes": MED_MINUTES})
            for name in ENCODERS
        }

    def curve(self) -> dict[int, dict[int, Any]]:
        """By the number of sources and then by the part of the rows, for equal epochs, as in the paper."""
        schedule = {"minutes": float("inf"), "epochs": CURVE_EPOCHS}
        return {
            k: {part: self._run(f"de-{k}-{part}", "de", "med", {"sources": k}, schedule, part) for part in PARTS}
            for k in (1, 4)
        }

    def _run(
        self, name: str, lang: str, arch: str, network: dict[str, Any], schedule: dict[str, Any], part: int = 1
    ) -> Any:
        def measure() -> dict[str, Any]:
            train, dev, test = (
                read_rows(self.corpora / "reinflection" / f"{LANGUAGES[lang]}.{split}.tsv.gz", lang)
                for split in ("train", "dev", "test")
            )
            small, out = Recipe.read("small", arch), self.work / name
            recipe = replace(
                small, network=small.network | network, schedule=replace(small.schedule, cpu_clock=True, **schedule)
            )
            shutil.rmtree(out, ignore_errors=True)
            torch.manual_seed(recipe.schedule.seed)
            random.Random(1).shuffle(train)
            run = Run((), out, lang, arch, None, None, recipe, torch.device("cpu"), ReadOptions())
            position = learn_rows(run, [(train[: len(train) // part], 1.0)], dev)
            counts = (1, 2, 4) if arch == "copy" else ()
            figures = evaluate_reinflection(Reinflector.load(out, device="cpu"), test, counts)
            return figures | {
                "minutes": position.seconds / 60,
                "trained_on": len(train) // part,
                "seen": position.examples,
            }

        return kept(self.work / f"{name}.json", measure)
