"""The one training loop. It runs against the clock: the learning rate reaches zero as the time runs out."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState

from concorde.normalizer import ConcordeError
from concorde.pipeline import cluster
from concorde.pipeline.batching import out_of_memory, within_memory
from concorde.pipeline.devices import batch_scale, product_type
from concorde.pipeline.progress import progress_bar
from concorde.training.checkpoint import Position, load_checkpoint, save_checkpoint
from concorde.training.curves import Point, add_point
from concorde.training.recipe import Schedule
from concorde.training.stream import group, training_batches
from concorde.training.task import E, Task

log = logging.getLogger(__name__)

CHECK_SECONDS = 180
"""The longest wait between two checks on development data, each of which saves a checkpoint."""
ITEMS_FOR_SCALE, MOST_TOKENS = 50_000, 32_000
"""A large card takes larger batches, but only while an epoch keeps enough steps to learn from."""


class Loss(torch.nn.Module, Generic[E]):
    """A task's loss as a module's `forward`, which is where torch arranges for processes to share gradients."""

    def __init__(self, task: Task[E], device: torch.device) -> None:
        super().__init__()
        self.task, self.network, self.device, self.mixed = (
            task,
            task.network,
            device,
            product_type(device) == torch.bfloat16,
        )

    def forward(self, examples: Sequence[E]) -> tuple[torch.Tensor, int]:
        """The summed loss of a batch, and the number of predictions in it."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed):
            return self.task.loss(examples, self.device)


class Trainer(Generic[E]):
    """Trains a task's network, keeps the best weights, and resumes from its checkpoint."""

    def __init__(
        self, task: Task[E], schedule: Schedule, device: torch.device, checkpoint: Path | None, curve: Path
    ) -> None:
        items = sum(len(some) * share for some, share in task.sources)
        scale = max(1, min(batch_scale(device), int(items) // ITEMS_FOR_SCALE, MOST_TOKENS // schedule.batch_tokens))
        self.task, self.checkpoint, self.curve = task, checkpoint, curve
        self.schedule = replace(schedule, batch_tokens=scale * schedule.batch_tokens)
        cluster.join()
        AcceleratorState._reset_state(reset_partial_state=True)  # it is global, and would keep an earlier device
        sharing = DistributedDataParallelKwargs(find_unused_parameters=True)  # not every batch has a question
        self.accelerator = Accelerator(cpu=device.type == "cpu", device_placement=False, kwargs_handlers=[sharing])
        self.network, self.loss = task.network.to(device), Loss(task, device)
        matrices = [weight for weight in self.network.parameters() if weight.dim() > 1]
        others = [weight for weight in self.network.parameters() if weight.dim() <= 1]
        groups: list[dict[str, Any]] = [{"params": matrices}, {"params": others, "weight_decay": 0.0}]
        self.optimizer: torch.optim.Optimizer
        if schedule.optimizer == "adadelta":
            self.optimizer = torch.optim.Adadelta(groups, rho=0.95, weight_decay=schedule.weight_decay)
        else:
            self.optimizer = torch.optim.AdamW(
                groups, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
            )
        log.info("The network has %.1fM parameters.", sum(map(torch.numel, matrices + others)) / 1e6)
        self.position, self.best_loss, self._parts = Position(), math.inf, 1
        if checkpoint and checkpoint.exists():
            # The network came from the folder, which holds the best weights. The data may have changed since.
            self.best_loss = self._development_loss()
            self.position = load_checkpoint(checkpoint, self.network, self.optimizer)
            log.info("Resuming after %d steps and %.1f minutes.", self.position.step, self.position.seconds / 60)
        self.shared_loss = self.accelerator.prepare_model(self.loss)

    def run(self) -> Position:
        """Train for the schedule's minutes, or until one of its other limits."""
        position, schedule, seconds = self.position, self.schedule, 60 * self.schedule.minutes
        # An interrupted run takes up its schedule where it stopped; a finished one goes back halfway.
        begun = position.progress if position.progress < 1 else 0.5
        clock = _processor_time if schedule.cpu_clock else time.monotonic
        start = checked = clock()
        earlier, passes, improved, losses, position.progress = position.seconds, 0.0, 0.0, [], begun
        with progress_bar("Training", 1, log_seconds=math.inf) as show:
            for examples, share in training_batches(self.task, schedule, position):
                position.step, position.examples = (
                    position.step + 1,
                    position.examples + len(examples) * cluster.join().size,
                )
                losses.append(self.step(examples, schedule.rate(position.step, position.progress)))
                now, passes = clock(), passes + share
                stepped = position.step / schedule.steps if schedule.steps else 0
                stalled = 0 < schedule.patience < passes - improved
                done = min(1, max((now - start) / seconds, round(passes / schedule.epochs, 9), stepped, stalled))
                due = done == 1 or now - checked > min(CHECK_SECONDS, max(10, seconds / 10))
                due = due or (schedule.patience > 0 and int(passes) > int(passes - share))
                done, due = cluster.broadcast((done, due))  # the processes' clocks differ, and all must stop together
                position.seconds, position.progress = earlier + now - start, 1 - (1 - begun) * (1 - done)
                show(done)
                if due:
                    improved = passes if self._check(float(torch.stack(losses).mean()), done) else improved
                    checked, losses = clock(), []
                if done == 1:
                    break
        self.network.eval()
        return position

    def step(self, examples: Sequence[E], rate: float) -> torch.Tensor:
        """Learn from one batch, and give its mean loss."""
        self.network.train()
        for settings in self.optimizer.param_groups:
            settings["lr"] = rate
        loss = self._gradients(examples)
        self.accelerator.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss

    def _gradients(self, examples: Sequence[E]) -> torch.Tensor:
        """If the card runs out of memory, this and every later batch is taken in twice as many parts."""
        while True:
            parts, loss = [examples[i :: self._parts] for i in range(min(self._parts, len(examples)))], []
            try:
                for part in parts:
                    total, count = self.shared_loss(part)
                    share = total / max(count, 1) * len(part) / len(examples)
                    self.accelerator.backward(share)
                    loss.append(share.detach())
                return torch.stack(loss).sum()
            except torch.OutOfMemoryError:
                if cluster.join().size > 1:  # the other processes are already waiting for this one's gradients
                    raise ConcordeError("The GPU is out of memory; lower batch_tokens in the recipe.") from None
                if len(parts) == len(examples):
                    raise out_of_memory() from None
            self.optimizer.zero_grad()
            self._parts *= 2

    @torch.no_grad()
    def _development_loss(self) -> float:
        self.network.eval()
        batches = group(self.task, self.task.development(), self.schedule)
        totals, counts = zip(*(part for batch in batches for part in within_memory(self.loss, batch)), strict=True)
        return float(cluster.broadcast(float(sum(totals)) / max(sum(counts), 1)))

    def _check(self, training_loss: float, done: float) -> bool:
        """Save and report, and say whether these are the best weights yet."""
        loss, position = self._development_loss(), self.position
        if not math.isfinite(loss):
            raise ConcordeError("Training has diverged; run it again with a lower learning_rate in the recipe.")
        if best := loss < self.best_loss:
            self.best_loss = loss
            self.task.save()
        if cluster.join().leads:
            if self.checkpoint:
                save_checkpoint(self.checkpoint, self.network, self.optimizer, position)
            add_point(self.curve, Point(position.step, position.seconds / 60, training_loss, loss))
        log.info(
            "%3.0f%%  %.1f min  step %d  loss %.4f  development loss %.4f%s",
            *(100 * done, position.seconds / 60, position.step, training_loss, loss, "  (saved)" if best else ""),
        )
        return best


def _processor_time() -> float:
    return time.process_time() * cluster.join().size
