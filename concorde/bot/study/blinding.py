"""One typography for every answer, so that no habit of writing gives a system away."""

import regex

from concorde.normalizer import fold
from concorde.normalizer.tokens import clean

_HOUSE_STYLE = [
    (regex.compile(r"\s+"), " "),
    (regex.compile(r"…"), "..."),
    (regex.compile(r'[«„“]\s*([^«»„“”]*?)\s*[»“”]|"\s*([^"]*?)\s*"'), r'"\1\2"'),
    (regex.compile(r"(?<= )(?:[–—]|--)(?= )"), "-"),
    (regex.compile(r" (?=[,.!?:;](?![()-]))"), ""),
    (regex.compile(r"(?r)[.!?,;: ]+$"), ""),
]


def blind(answer: str) -> str:
    """An answer as assessors see it: no capitals, no ё, no final mark, and one style of spaces, quotes and dashes."""
    text = fold(clean(answer))
    for pattern, replacement in _HOUSE_STYLE:
        text = pattern.sub(replacement, text)
    return text.strip()
