"""One measurement from Python, in a process of its own, so that its caches start empty and its memory is its own.

`python -m benchmarks.speed.worker JOB`, where JOB is JSON, prints how many inputs took how many seconds.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import concorde
from benchmarks.speed.peers import PEERS, Work

BATCH, WARM_UP_STEPS = {"answer": 128, "faq": 128, "predict": 16}, 3


def ours(feature: str, model: str | None, device: str) -> Work:
    """The call that the docs give for a batch of lines."""
    if feature == "normalize":
        normalize = concorde.get_normalizer("ru").normalize
        return lambda lines: [" ".join(normalize(line)) for line in lines]
    if feature in ("answer", "faq"):
        return concorde.Chatbot.load(model, device=device).answer
    if feature == "reinflect":
        batch = concorde.Reinflector.load(device=device).reinflect_batch
        return lambda lines: batch([(a, [(b, c)]) for a, b, c in (line.split("\t") for line in lines)])  # type: ignore[misc]
    inflector = concorde.Inflector.load(device=device)
    if feature == "predict":
        return lambda lines: [inflector.predict(*line.rpartition(" ")[::2]) for line in lines]
    return inflector.agree_batch


def infer(work: Work, lines: Sequence[str], at_once: int, seconds: float) -> tuple[int, float]:
    """The first line only warms up. One at a time, the result is the median."""
    work(lines[:1])
    waits, done = list[float](), 1
    while done < len(lines) and sum(waits) < seconds:
        start = time.perf_counter()
        work(batch := lines[done : done + at_once])
        waits.append(time.perf_counter() - start)
        done += len(batch)
    return (1, statistics.median(waits)) if at_once == 1 else (done - 1, sum(waits))


def training_steps(path: Path, is_peer: bool, device: str) -> Iterator[int]:
    """Train agreement on a file, and give each step's number of lines. Both networks take the default batches."""
    from concorde.pipeline.devices import choose_device
    from concorde.training.agreement.examples import Corpus
    from concorde.training.agreement.train import agreement_task
    from concorde.training.loop import Trainer
    from concorde.training.recipe import Recipe
    from concorde.training.run import Run
    from concorde.training.stream import training_batches

    arch = "concorde" if is_peer else None
    recipe = replace(Recipe(), network=Recipe.read("paper", arch).network) if arch else Recipe()
    with tempfile.TemporaryDirectory() as out:
        run = Run((path,), Path(out), "ru", arch, None, None, recipe, choose_device(device), concorde.ReadOptions())
        task = agreement_task(run, Corpus.read(run, run.normalizer), run.normalizer)
        trainer = Trainer(task, recipe.schedule, run.device, None, run.out / "curve.csv")
        for examples, _ in training_batches(task, trainer.schedule, trainer.position):
            float(trainer.step(examples, 1e-4))
            yield len(examples)


def train(steps: Iterator[int], seconds: float) -> tuple[int, float]:
    """Lines learned in that time, once the corpus has been read."""
    for _ in range(WARM_UP_STEPS):
        next(steps)
    start, lines = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        lines += next(steps)
    return lines, time.perf_counter() - start


def main(feature: str, file: str, is_peer: bool, alone: bool, model: str | None, device: str, seconds: float) -> None:
    """Measure and print."""
    if feature == "train":
        print(*train(training_steps(Path(file), is_peer, device), seconds))
        return
    work = PEERS[feature](device) if is_peer else ours(feature, model, device)
    at_once = 1 if alone else BATCH.get(feature, 2048) * (1 if device == "cpu" else 16)
    print(*infer(work, Path(file).read_text("utf-8").split("\n"), at_once, seconds))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
