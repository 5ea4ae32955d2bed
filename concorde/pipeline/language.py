"""What the chatbot knows about a language beyond its lexicon, from `languages/LANG.toml`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from concorde.normalizer import fold

_LETTERS = re.compile(r"[^\W\d_]+")


class Language:
    """One language's word lists and the bot's own texts."""

    def __init__(self, lang: str) -> None:
        facts = tomllib.loads((Path(__file__).parent / "languages" / f"{lang}.toml").read_text("utf-8"))
        self._indecent = re.compile("|".join(facts["indecent"]))
        self._is_indecent = lru_cache(200_000)(self._check)

    def is_indecent(self, tokens: Iterable[str]) -> bool:
        """Whether any token is, or holds, an obscenity or a slur."""
        return any(map(self._is_indecent, tokens))

    def _check(self, token: str) -> bool:
        return any(self._indecent.fullmatch(part[:60]) for part in _LETTERS.findall(fold(token)))


@cache
def get_language(lang: str) -> Language:
    """The shared facts of a language."""
    return Language(lang)
