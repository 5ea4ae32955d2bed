"""Pretrained word vectors, which are used in training only."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch

from concorde.normalizer import ConcordeError, fold


@cache
def _navec() -> Any:
    package = find_spec("natasha")
    if package is None or package.origin is None:
        raise ConcordeError('The recipe asks for word vectors; install them with `pip install ".[vectors]"`.')
    from navec import Navec

    return Navec.load(Path(package.origin).parent / "data" / "emb" / "navec_news_v1_1B_250K_300d_100q.tar")


def word_vectors(words: Sequence[str], width: int) -> torch.Tensor:
    """[words, width]: navec's principal components, each row of length one, or zero for a word it lacks."""
    navec = _navec()
    found = [i for i, word in enumerate(words) if fold(word) in navec]
    result = torch.zeros(len(words), width)
    if found:
        vectors = torch.from_numpy(np.stack([navec[fold(words[i])] for i in found]))
        vectors = torch.nn.functional.normalize(vectors)
        vectors -= vectors.mean(0)
        axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors.flip(1)[:, :width]
        result[found, : axes.shape[1]] = torch.nn.functional.normalize(vectors @ axes)
    return result


def start_from_vectors(table: torch.nn.Embedding, words: Sequence[str], length: float) -> None:
    """Overwrite the rows of an embedding table that have a pretrained vector."""
    vectors = word_vectors(words, table.embedding_dim)
    found = vectors.any(1)
    table.weight.data[found] = length * vectors[found]
