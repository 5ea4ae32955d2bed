"""Beam search over the forms of a batch of sentences, without leaving the device."""

import torch
from torch import Tensor

from concorde.pipeline.agreement.batch import Batch
from concorde.pipeline.agreement.network import AgreementNetwork
from concorde.pipeline.decoding import MASKED


def best_forms(network: AgreementNetwork, batch: Batch, beams: int) -> tuple[Tensor, Tensor]:
    """The likeliest readings: each form's place in its slot [sentences, beams, steps], and their log-probabilities.

    Steps at which no sentence has a choice are run together with the next one that has, or not at all.
    """
    tags, choices = network.tag_vectors(), batch.choices
    encoded = network.encode(batch, tags).repeat_interleave(beams, 1)
    firsts = network.show(choices.table[choices.starts], tags).repeat_interleave(beams, 1)
    steps, sentences = choices.starts.shape
    first_beams = torch.arange(sentences, device=encoded.device)[:, None] * beams
    totals = torch.full((sentences, beams), MASKED, device=encoded.device)
    totals[:, 0] = 0
    paths = choices.starts.new_zeros(sentences * beams, steps)
    previous, state, begin = torch.zeros_like(firsts[:1]), None, 0
    for step, width in enumerate(choices.widths):
        if width == 1:
            continue
        wishes, state = network.decode(encoded[begin : step + 1], torch.cat([previous, firsts[begin:step]]), state)
        span, begin = slice(choices.bounds[step], choices.bounds[step + 1]), step + 1
        rows = choices.slots[span] - step * sentences
        wishes = wishes[-1].view(sentences, beams, -1)
        scores = network.score(wishes, choices.table[span], rows, choices.places[span], width, tags)
        totals, best = (scores + totals[:, None]).flatten(1).topk(beams)
        # A beam with nothing left to choose follows the first form, and its score keeps it last.
        places = (best // beams).masked_fill(totals < MASKED / 2, 0)
        parents = (first_beams + best % beams).flatten()
        paths, state = paths[parents], (state[0][:, parents], state[1][:, parents])
        paths[:, step] = places.flatten()
        previous = network.show(choices.table[choices.starts[step, :, None] + places], tags).flatten(0, 1)[None]
    return paths.view(sentences, beams, steps), totals
