"""Beam search over the forms of a batch of sentences, without leaving the device."""

import torch
from torch import Tensor

from concorde.pipeline.agreement.batch import Batch
from concorde.pipeline.agreement.network import IMPOSSIBLE, AgreementNetwork


def best_forms(network: AgreementNetwork, batch: Batch, beams: int = 4) -> Tensor:
    """[sentences, steps]: the place, within its slot, of each form of the likeliest reading."""
    tags, choices = network.tag_vectors(), batch.choices
    encoded = network.encode(batch, tags)
    steps, sentences = choices.starts.shape
    first_beams = torch.arange(sentences, device=encoded.device)[:, None] * beams
    totals = torch.full((sentences, beams), IMPOSSIBLE, device=encoded.device)
    totals[:, 0] = 0
    paths = choices.starts.new_zeros(sentences * beams, steps)
    previous = encoded.new_zeros(1, sentences * beams, network.settings.tag_width + network.settings.form_width)
    state = None
    for step, width in enumerate(choices.widths):
        wishes, state = network.decode(encoded[step].repeat_interleave(beams, 0)[None], previous, state)
        span = slice(choices.bounds[step], choices.bounds[step + 1])
        rows = choices.slots[span] - step * sentences
        wishes = wishes.view(sentences, beams, -1)
        scores = network.score(wishes, choices.table[span], rows, choices.places[span], width, tags)
        totals, best = (scores + totals[:, None]).flatten(1).topk(beams)
        # A beam with nothing left to choose follows the first form, and its score keeps it last.
        places = (best // beams).masked_fill(totals < IMPOSSIBLE / 2, 0)
        parents = (first_beams + best % beams).flatten()
        paths, state = paths[parents], (state[0][:, parents], state[1][:, parents])
        paths[:, step] = places.flatten()
        previous = network.show(choices.table[choices.starts[step, :, None] + places], tags).flatten(0, 1)[None]
    return paths[::beams]
