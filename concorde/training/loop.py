"""The one training loop. It runs against the clock: the learning rate reaches zero as the time runs out."""

import logging
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from concorde.pipeline.batching import batches_by_length
from concorde.training.checkpoint import Position, load_checkpoint, save_checkpoint
from concorde.training.recipe import Schedule

log = logging.getLogger(__name__)

WARM_UP_STEPS = 150
DECAY_SHARE = 0.7
"""The learning rate falls to zero over this last share of a run."""
CHECK_SECONDS = 180
"""The longest wait between two checks on development data, each of which saves a checkpoint."""

E = TypeVar("E")


class Task(Protocol[E]):
    """What the loop needs to know about a network and its examples."""

    @property
    def network(self) -> torch.nn.Module: ...

    def epoch(self, chance: random.Random) -> Sequence[E]:
        """The examples of one pass over the training data."""

    def development(self) -> Sequence[E]:
        """Examples that are never trained on."""

    def length(self, example: E) -> int:
        """An example's size in tokens."""

    def kind(self, example: E) -> int:
        """Examples of one kind pad well together, and only they share a batch."""

    def loss(self, examples: Sequence[E], device: torch.device) -> tuple[torch.Tensor, int]:
        """The summed loss of a batch, and the number of predictions in it."""

    def save(self) -> None:
        """Write the network into the model folder."""


class Trainer(Generic[E]):
    """Trains a task's network, keeps the best weights, and resumes from its checkpoint."""

    def __init__(self, task: Task[E], schedule: Schedule, checkpoint: Path | None, device: torch.device) -> None:
        self.task, self.schedule, self.checkpoint, self.device = task, schedule, checkpoint, device
        AcceleratorState._reset_state(reset_partial_state=True)  # it is global, and would keep an earlier device
        self.accelerator = Accelerator(cpu=device.type == "cpu", device_placement=False)
        self.network = task.network.to(device)
        matrices = [weight for weight in self.network.parameters() if weight.dim() > 1]
        others = [weight for weight in self.network.parameters() if weight.dim() <= 1]
        groups: list[dict[str, Any]] = [{"params": matrices}, {"params": others, "weight_decay": 0.0}]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True)
        self.position = Position()
        if checkpoint and checkpoint.exists():
            self.position = load_checkpoint(checkpoint, self.network, self.optimizer)
        self.bfloat16 = _has_bfloat16(device)

    def run(self) -> Position:
        """Train for the schedule's minutes, or its epochs if they end first."""
        position, seconds = self.position, 60 * self.schedule.minutes
        if position.step:
            log.info("Resuming after %d steps and %.1f minutes.", position.step, position.seconds / 60)
            position.best_loss = float("inf")  # the data may have changed, and the best loss with it
        # An interrupted run takes up its schedule where it stopped; a finished one goes back halfway.
        begun = position.progress if position.progress < 1 else 0.5
        start = checked = time.monotonic()
        earlier, losses = position.seconds, []
        columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            shown = bar.add_task("Training", total=1)
            for step, (examples, passes) in enumerate(self._batches(), 1):
                rate = min(1, step / WARM_UP_STEPS) * min(1, (1 - position.progress % 1) / DECAY_SHARE)
                losses.append(self._step(examples, rate * self.schedule.learning_rate))
                now = time.monotonic()
                done = min(1, max((now - start) / seconds, passes / self.schedule.epochs))
                position.step, position.seconds = position.step + 1, earlier + now - start
                position.progress = begun + (1 - begun) * done
                bar.update(shown, completed=done, description=f"Step {position.step}")
                if done == 1 or now - checked > min(CHECK_SECONDS, max(10, seconds / 10)):
                    self._check(float(torch.stack(losses).mean()), done)
                    checked, losses = time.monotonic(), []
                if done == 1:
                    break
        self.network.eval()
        return position

    def _batches(self) -> Iterator[tuple[list[E], float]]:
        """Shuffled batches without end, each with the number of passes made once it is trained on."""
        first = self.position.epoch
        while True:
            chance = random.Random(f"{self.schedule.seed}/{self.position.epoch}")
            self.position.epoch += 1
            examples = list(self.task.epoch(chance))
            chance.shuffle(examples)
            batches = self._group(examples)
            chance.shuffle(batches)
            for i, batch in enumerate(batches, 1):
                yield batch, self.position.epoch - 1 - first + i / len(batches)

    def _group(self, examples: Sequence[E]) -> list[list[E]]:
        kinds: dict[int, list[E]] = {}
        for example in examples:
            kinds.setdefault(self.task.kind(example), []).append(example)
        return [
            [alike[i] for i in group]
            for alike in kinds.values()
            for group in batches_by_length(list(map(self.task.length, alike)), self.schedule.batch_tokens)
        ]

    def _loss(self, examples: Sequence[E]) -> tuple[torch.Tensor, int]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            return self.task.loss(examples, self.device)

    def _step(self, examples: Sequence[E], rate: float) -> torch.Tensor:
        self.network.train()
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        total, count = self._loss(examples)
        loss = total / max(count, 1)
        self.accelerator.backward(loss)
        self.accelerator.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.detach()

    @torch.no_grad()
    def _check(self, training_loss: float, done: float) -> None:
        self.network.eval()
        totals, counts = zip(*map(self._loss, self._group(self.task.development())), strict=True)
        loss, position = float(sum(totals)) / max(sum(counts), 1), self.position
        best = loss < position.best_loss
        if best:
            position.best_loss = loss
            self.task.save()
        if self.checkpoint:
            save_checkpoint(self.checkpoint, self.network, self.optimizer, position)
        log.info(
            "%3.0f%%  %.1f min  step %d  loss %.4f  development loss %.4f%s",
            *(100 * done, position.seconds / 60, position.step, training_loss, loss, "  (saved)" if best else ""),
        )


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies 16-bit floats itself; emulating them is slower than 32 bits."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def repeat(items: Sequence[E], share: float, chance: random.Random) -> list[E]:
    """Each item `share` times: 2.5 is twice, and a random half once more."""
    return list(items) * int(share) + chance.sample(items, round(len(items) * (share % 1)))
