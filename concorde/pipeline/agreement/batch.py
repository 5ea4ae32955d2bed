"""Slots to tensors. Everything is step-major: [steps, sentences, ...]."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from concorde.pipeline.agreement.vocabulary import Slot

QUESTION_TOKENS = 24
"""How many of a question's last tokens the network reads."""


@dataclass(frozen=True)
class Words:
    """What the encoder reads."""

    lemmas: Tensor  # [steps, sentences]
    suffixes: Tensor  # [steps, sentences]
    traits: Tensor  # [steps, sentences, grammemes + 1]
    given: Tensor  # [steps, sentences, 1 + tags]: the form, or zeros where it is still to be chosen
    lengths: Tensor  # [sentences]


@dataclass(frozen=True)
class Choices:
    """The forms of every slot, end to end: a verb has a hundred and a comma one, so padding would waste most work."""

    table: Tensor  # [forms, 1 + tags]
    slots: Tensor  # [forms]: step * sentences + sentence
    places: Tensor  # [forms]: the form's place within its slot
    starts: Tensor  # [steps, sentences]: where each slot's forms begin
    bounds: list[int]  # where each step's forms begin, and the last one's end
    widths: list[int]  # the most forms that a slot has at each step


@dataclass(frozen=True)
class Batch:
    """Sentences to inflect, with their questions if any has one."""

    words: Words
    choices: Choices
    questions: Words | None


def make_batch(
    sentences: Sequence[Sequence[Slot]], questions: Sequence[Sequence[Slot]], padding: Slot, device: torch.device
) -> Batch:
    """Pad the sentences to one length and put them on the device."""
    words, slots = _words(sentences, padding, device)
    counts = np.array([len(slot.forms) for slot in slots])
    starts = np.cumsum(counts) - counts
    owners = np.repeat(np.arange(len(slots)), counts)
    choices = Choices(
        table=torch.from_numpy(np.concatenate([slot.table for slot in slots])).to(device).long(),
        slots=torch.from_numpy(owners).to(device),
        places=torch.from_numpy(np.arange(len(owners)) - starts[owners]).to(device),
        starts=torch.from_numpy(starts.reshape(-1, len(sentences))).to(device),
        bounds=[*starts[:: len(sentences)].tolist(), len(owners)],
        widths=counts.reshape(-1, len(sentences)).max(1).tolist(),
    )
    asked = _words([question[-QUESTION_TOKENS:] for question in questions], padding, device) if any(questions) else None
    return Batch(words, choices, asked and asked[0])


def _words(sentences: Sequence[Sequence[Slot]], padding: Slot, device: torch.device) -> tuple[Words, list[Slot]]:
    steps = max(map(len, sentences))
    slots = [sentence[i] if i < len(sentence) else padding for i in range(steps) for sentence in sentences]

    def tensor(values: object, *width: int) -> Tensor:
        return torch.from_numpy(np.array(values).reshape(steps, len(sentences), *width)).to(device)

    words = Words(
        lemmas=tensor([slot.lemma for slot in slots]).long(),
        suffixes=tensor([slot.suffix for slot in slots]).long(),
        traits=tensor([slot.traits for slot in slots], -1).float(),
        given=tensor([padding.table if slot.is_open else slot.table for slot in slots], -1).long(),
        lengths=torch.tensor([len(sentence) for sentence in sentences], device=device),
    )
    return words, slots
