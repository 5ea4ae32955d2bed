"""Training each architecture for the same processor time on the same data, and scoring it."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from benchmarks.experiments import kept
from concorde import Inflector, ReadOptions
from concorde.pipeline.agreement.architectures import OURS
from concorde.pipeline.agreement.base import PART
from concorde.training.agreement.examples import Corpus
from concorde.training.agreement.train import agreement_task
from concorde.training.evaluation import evaluate_agreement
from concorde.training.recipe import Recipe
from concorde.training.run import Run

ROOT = Path(__file__).parents[2]


def measure(lang: str, archs: Sequence[str], corpora: Path, work: Path, minutes: float) -> dict[str, Any]:
    """Each architecture's figures. A finished run keeps them in its folder, and is not repeated."""
    corpus: Corpus | None = None

    def train_and_score(run: Run) -> dict[str, Any]:
        nonlocal corpus
        shutil.rmtree(run.out, ignore_errors=True)  # resuming would give it more time than the others
        corpus = corpus or Corpus.read(run, run.normalizer)
        return _train_and_score(run, corpus, corpora)

    runs = {arch: plan(lang, arch, corpora, work, minutes) for arch in archs}
    return {arch: kept(run.out / "figures.json", partial(train_and_score, run)) for arch, run in runs.items()}


def plan(lang: str, arch: str, corpora: Path, work: Path, minutes: float) -> Run:
    """The shipped model's files and shares, with the architecture's CPU recipe and no pretrained vectors."""
    shipped = Recipe.read(ROOT / "recipes" / f"{lang}-agreement.toml")
    own = shipped if arch == OURS else Recipe.read("small", arch)
    schedule = replace(own.schedule, minutes=minutes, cpu_clock=True, vectors=False)
    files = [*corpora.glob(f"{lang}/sentences/*"), *corpora.glob(f"{lang}/dialogs/*")]
    files += ROOT.glob("data/everyday/*" if lang == "ru" else f"data/{lang}/everyday.*")
    return Run(
        files=tuple(sorted(files)),
        out=work / f"{lang}-{arch}",
        lang=lang,
        arch=arch,
        dev=corpora / "eval" / f"subtitles.{lang}.dev.txt",
        start=None,
        recipe=replace(own, schedule=schedule, shares=shipped.shares),
        device=torch.device("cpu"),
        reading=ReadOptions(),
    )


def _train_and_score(run: Run, corpus: Corpus, corpora: Path) -> dict[str, Any]:
    torch.manual_seed(run.recipe.schedule.seed)
    task = agreement_task(run, corpus, run.normalizer)
    position = run.train(PART, task, run.recipe.schedule)
    inflector, tests = Inflector.load(run.out, device="cpu"), corpora / "eval"
    figures = {
        "minutes": run.recipe.schedule.minutes,
        "lines_seen": position.examples,
        "parameters": sum(map(torch.numel, task.network.parameters())),
        "subtitles": evaluate_agreement(inflector, tests / f"subtitles.{run.lang}.test.txt", by_length=True),
    }
    if run.lang == "ru":
        figures["dialogues"] = evaluate_agreement(inflector, tests / "toloka.ru.jsonl")
    return figures
