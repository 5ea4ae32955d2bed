"""Pretrained word vectors, which are used in training only."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch

from concorde.normalizer import ConcordeError, fold

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_INSTALL = 'This training needs pretrained vectors; install them with `pip install ".[vectors]"`.'


def natasha_data(name: str) -> Path:
    """A file of the natasha package, which itself is never imported: it needs pymorphy2."""
    package = find_spec("natasha")
    if package is None or package.origin is None:
        raise ConcordeError(_INSTALL)
    return Path(package.origin).parent / "data" / name


@cache
def navec() -> Any:
    """The vectors, by word."""
    path = natasha_data("emb/navec_news_v1_1B_250K_300d_100q.tar")
    from navec import Navec

    return Navec.load(path)


def _pretrained(words: Sequence[str], lang: str) -> tuple[list[int], torch.Tensor]:
    """Which words have a vector, and those vectors: navec's for Russian, and multilingual MiniLM's for the rest."""
    if lang == "ru":
        table = navec()
        found = [i for i, word in enumerate(words) if fold(word) in table]
        return found, torch.from_numpy(np.array([table[fold(words[i])] for i in found]))
    if find_spec("sentence_transformers") is None:
        raise ConcordeError(_INSTALL)
    from sentence_transformers import SentenceTransformer

    found = [i for i, word in enumerate(words) if word.isalpha()]
    return found, torch.from_numpy(SentenceTransformer(MINILM).encode([words[i] for i in found], batch_size=256))


def word_vectors(words: Sequence[str], width: int, lang: str) -> torch.Tensor:
    """[words, width]: pretrained vectors' principal components, each row of length one, or zero if there is none."""
    (found, vectors), result = _pretrained(words, lang), torch.zeros(len(words), width)
    if found:
        vectors = principal_components(torch.nn.functional.normalize(vectors), width)
        result[found, : vectors.shape[1]] = torch.nn.functional.normalize(vectors)
    return result


def principal_components(vectors: torch.Tensor, width: int) -> torch.Tensor:
    """The vectors along their `width` most telling axes, or along all if they have fewer."""
    centred = vectors - vectors.mean(0)
    result: torch.Tensor = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :width]
    return result


def start_from_vectors(table: torch.nn.Embedding, words: Sequence[str], lang: str, length: float) -> None:
    """Overwrite the rows of an embedding table that have a pretrained vector."""
    vectors = word_vectors(words, table.embedding_dim, lang)
    found = vectors.any(1)
    table.weight.data[found] = length * vectors[found]
