"""Phone numbers, e-mail addresses and card numbers are hidden, because a bot repeats what it has learned."""

import re
from collections import Counter

from concorde.pipeline.language import get_language

_PRIVATE = re.compile(
    r"""
      (?P<email> [\w.+-]{1,64} @ [\w-]{1,63} (?: \.[\w-]{1,63} )+ )
    | (?<! \d ) (?:
          (?: \d{4}-\d\d-\d\d | \d\d[.-]\d\d[.-](?:19|20)\d\d | \d{1,3} (?: \s000 )+ ) (?! [-.]?\d )  # a date or a sum
        | (?P<card> \d{4} (?: [-\s.]{0,3} \d{4} ){3} \d{0,3} | \d{4} [-\s] \d{6} [-\s] \d{5} | \d{8} \s \d{10} )
        | (?P<phone> [+(]{0,2} \d (?: [-‐‑–\s().]{0,3} \d ){9,} | \d{1,3} [-‐‑–] \d\d [-‐‑–] \d\d | \d{3}\s\d\d\s\d\d )
      ) (?! \d )
    """,
    re.VERBOSE,
)


def mask(text: str, lang: str, counts: Counter[str] | None = None) -> str:
    """The text with a label in the place of each private detail, which is counted by its kind."""

    def hide(match: re.Match[str]) -> str:
        if (kind := match.lastgroup) is None:
            return match[0]
        if counts is not None:
            counts[kind] += 1
        return get_language(lang).masks[kind]

    return _PRIVATE.sub(hide, text)
