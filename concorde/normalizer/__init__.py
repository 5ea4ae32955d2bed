"""Text to tokens to lemmas, a lemma to its forms, and tokens back to text."""

from functools import cache, lru_cache
from importlib import import_module

from concorde.normalizer.base import Form, Normalizer, Paradigm
from concorde.normalizer.errors import ConcordeError
from concorde.normalizer.tokens import fold, is_word, split_sentences

__all__ = [
    "LANGUAGES",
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

LANGUAGES = {"ru": "Russian", "fr": "French", "pl": "Polish"}


def check_language(lang: str) -> None:
    """Refuse a language that has no normalizer."""
    if lang not in LANGUAGES:
        raise ConcordeError(
            f"Language {lang!r} is not built in; use one of: {', '.join(LANGUAGES)}, or train a model with --lexicon."
        )


def get_normalizer(lang: str = "ru", lexicon: bytes | None = None) -> Normalizer:
    """The shared normalizer of a language, or of a `lexicon` from `pack_list`. Only that one is loaded."""
    if lexicon is not None:
        return _load_list(lang, lexicon)
    check_language(lang)
    return _load(lang)


@lru_cache(2)
def _load_list(lang: str, lexicon: bytes) -> Normalizer:
    from concorde.normalizer.listed import ListedNormalizer

    return ListedNormalizer(lang, lexicon)


@cache
def _load(lang: str) -> Normalizer:
    name = LANGUAGES[lang]
    normalizer: Normalizer = getattr(import_module(f"{__name__}.{name.lower()}.lemmas"), f"{name}Normalizer")()
    return normalizer
