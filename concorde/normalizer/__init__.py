"""Text to tokens to lemmas, a lemma to its forms, and tokens back to text."""

from functools import cache
from importlib import import_module

from concorde.normalizer.base import Form, Normalizer, Paradigm
from concorde.normalizer.errors import ConcordeError
from concorde.normalizer.tokens import fold, is_word, split_sentences

__all__ = [
    "ConcordeError",
    "Form",
    "Normalizer",
    "Paradigm",
    "check_language",
    "fold",
    "get_normalizer",
    "is_word",
    "split_sentences",
]

_LANGUAGES = {"ru": ("concorde.normalizer.russian.lemmas", "RussianNormalizer")}


def check_language(lang: str) -> None:
    """Refuse a language that has no normalizer."""
    if lang not in _LANGUAGES:
        raise ConcordeError(f"Language {lang!r} is not available; use one of: {', '.join(_LANGUAGES)}.")


def get_normalizer(lang: str = "ru") -> Normalizer:
    """The shared normalizer of a language. Only that language's lexicon is loaded."""
    check_language(lang)
    return _load(lang)


@cache
def _load(lang: str) -> Normalizer:
    module, name = _LANGUAGES[lang]
    normalizer: Normalizer = getattr(import_module(module), name)()
    return normalizer
