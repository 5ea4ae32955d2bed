"""What each architecture costs, and what lemmas save."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from benchmarks.agreement.accuracy import plan
from concorde import Inflector, get_normalizer
from concorde.pipeline.agreement.architectures import OURS
from concorde.pipeline.files.lines import read_lines
from concorde.training.agreement.examples import Corpus, Example
from concorde.training.agreement.train import agreement_task
from concorde.training.loop import Trainer
from concorde.training.recipe import Recipe
from concorde.training.run import Run

BATCH, RARE = 16, 10


def cost(archs: Sequence[str], corpora: Path, work: Path) -> dict[str, Any]:
    """On one thread: the trained small networks, and untrained ones of the paper's sizes."""
    torch.set_num_threads(1)
    figures, corpus = {}, None
    for arch in archs:
        with TemporaryDirectory() as folder:
            run = plan("ru", arch, corpora, work, 1)
            trained, files = run.out, (corpora / "ru" / "dialogs" / "itmo.jsonl.gz",)
            run = replace(run, files=files, out=Path(folder, "small"), start=trained)
            corpus = corpus or Corpus.read(run, run.normalizer)
            replies = [one for one in corpus.files[0][0] if one.question and len(one.tokens) <= 20]
            batches = [replies[i : i + BATCH] for i in range(0, 20 * BATCH, BATCH)]
            figures[arch] = {"small": _training(run, corpus, batches) | _prediction(trained, batches)}
            if arch != OURS:
                run = replace(run, out=Path(folder, "paper"), start=None, recipe=Recipe.read("paper", arch))
                figures[arch]["paper"] = _training(run, corpus, batches[:2])
    return figures


def reduction(lang: str, corpora: Path) -> tuple[int, int]:
    """How many distinct words occur more than ten times in a language's sentences, and how many lemmas they have."""
    normalizer, counts = get_normalizer(lang), Counter[str]()
    for path in corpora.glob(f"{lang}/sentences/*"):
        lines = read_lines(path, lang)
        while text := " ".join(islice(lines, 1000)):
            counts.update(normalizer.tokenize(text.lower()))
    words = [word for word, count in counts.items() if count > RARE and word.isalpha()]
    return len(words), len(set(map(normalizer.lookup, words)))


def _training(run: Run, corpus: Corpus, batches: Sequence[list[Example]]) -> dict[str, float]:
    task = agreement_task(run, corpus, run.normalizer)
    trainer = Trainer(task, run.recipe.schedule, run.device, None, run.out / "curve.csv")
    if run.arch == "concorde":
        batches = [[one._replace(question=()) for one in batch] for batch in batches]
    milliseconds = _time(lambda batch: trainer.step(batch, 0), batches)
    return {"parameters": sum(map(torch.numel, task.network.parameters())) / 1e6, "training": milliseconds}


def _prediction(folder: Path, batches: Sequence[list[Example]]) -> dict[str, float]:
    inflector = Inflector.load(folder, device="cpu")

    def predict(batch: list[Example]) -> object:
        return inflector.words(
            [inflector.lemma_line(one.lemmas(inflector.normalizer), " ".join(one.question)) for one in batch]
        )

    return {"prediction": _time(predict, batches)}


def _time(work: Callable[[list[Example]], object], batches: Sequence[list[Example]]) -> float:
    """Milliseconds of processor time a batch, the second time round."""
    list(map(work, batches))
    start = time.process_time()
    list(map(work, batches))
    return 1000 * (time.process_time() - start) / len(batches)
