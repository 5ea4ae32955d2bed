"""Tokens back to text: where the spaces go."""

from collections.abc import Callable, Sequence

import regex

_CLINGS_LEFT = regex.compile(r"[.!?…]+|[,;:%»”\]}]|\)+|\({2,}")
_CLINGS_RIGHT = frozenset("([{«„")


def space_tokens(tokens: Sequence[str], is_spaced: Callable[[str, str], bool]) -> list[str]:
    """Tokens with a typist's spaces: none before a comma or inside brackets and quotes, but where `is_spaced`."""
    parts: list[str] = []
    clings, open_quotes = True, set[str]()
    for token in tokens:
        closes_quote = "„" in open_quotes if token == "“" else token in open_quotes
        opens_quote = token in ('"', "'", "“", "„") and not closes_quote
        if not (clings or closes_quote or _CLINGS_LEFT.fullmatch(token)) or (parts and is_spaced(parts[-1], token)):
            parts.append(" ")
        parts.append(token)
        clings = opens_quote or token in _CLINGS_RIGHT
        if opens_quote:
            open_quotes.add(token)
        elif closes_quote or token == "”":
            open_quotes -= {token} if token in "\"'" else {"“", "„"}
    return parts
