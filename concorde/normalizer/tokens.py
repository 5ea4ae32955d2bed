"""Text to tokens and sentences. Nothing here depends on a lexicon."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import regex

_TOKEN = regex.compile(
    r"""
      (?: https?:// | www\. ) \S* [^\s.,!?;:)»"'…]               # a link, without the punctuation after it
    | [\w.+-]{1,64} @ [\w-]+ (?: \.[\w-]+ )+                     # an e-mail address
    | (?: \p{L}\. ){2,} (?! \p{L} )                              # т.е.  А.С.
    | (?<! \S ) [:;=] -? [DPpРр3] (?! \w )  |  </?3+ (?! \w )    # :D  <3
    | [:;=] -? (?: \)+ | \(+ )                                   # :)  ;-(
    | [*^>;@-] [_.]+ [*^<;@-]                                    # *_*  ^.^
    | (?: \p{Extended_Pictographic} | \p{Regional_Indicator} | [0-9\#*] \uFE0F? \u20E3 )
      (?: \p{Extended_Pictographic} | \p{Regional_Indicator} | \p{Emoji_Modifier}
        | [\uFE0F\u200D\U000E0020-\U000E007F] )*                 # a run of emoji
    | (?: (?<! \S ) (?: [@\#/] | [-+−$€£№] (?= \d ) ) )? \w+     # a word or number, with its sigil or sign
      (?: [-'’/+&*=] \w+                                         # кто-то  и/или  хит-FM
        | (?<= \d ) [.,:–] \d \w*                                # 3,5  12:30
        | (?<= [a-zA-Z0-9] ) \. [a-z] \w*                        # example.org
      )*
      (?: (?<= \d ) [%°] | (?<= [a-zA-Z] ) (?: \+\+ | \# ) )?    # 5%  C++
    | [.!?…]+
    | (?P<mark> \S ) (?P=mark)*                                  # )))  --
    """,
    regex.VERBOSE,
)
_WORD = regex.compile(r"[\p{L}\p{N}]")
_NOT_WORD = regex.compile(r"</?3+|[:;=]-?\w|.\uFE0F?\u20E3.*")
_INVISIBLE = regex.compile(r"[\u00AD\u200B\u200E\u200F\u2060\uFEFF\p{Cs}]|(?!\s)\p{Cc}")
_SENTENCE_END = re.compile(r"[.!?…]+")
_LONGEST_CACHED = 40
_CLOSERS = frozenset(")]»”")
FUSED = "‿"
"""Starts a token that is written as one word with the token before it: French `au` is `à` and `‿le`."""


def clean(text: str) -> str:
    """Compose accents, and drop control and zero-width characters."""
    return unicodedata.normalize("NFC", text if text.isprintable() else _INVISIBLE.sub("", text))


def split_tokens(text: str) -> list[str]:
    """Words, numbers and marks. Links, addresses, emoticons and emoji stay whole."""
    return [*chain(*[(_split_short if len(piece) < _LONGEST_CACHED else _split)(piece) for piece in text.split()])]


def _split(piece: str) -> tuple[str, ...]:
    return (piece,) if piece.isalpha() else tuple(match[0] for match in _TOKEN.finditer(piece))


_split_short = lru_cache(100_000)(_split)


def is_word(token: str) -> bool:
    """Whether a token is a word or a number, and not punctuation, an emoticon or an emoji."""
    return token.isalnum() or (_WORD.search(token) is not None and _NOT_WORD.fullmatch(token) is None)


def fold(text: str) -> str:
    """The spelling under which words are compared: lower case, with ё as е."""
    return text.lower().replace("ё", "е")


def match_case(word: str, like: str) -> str:
    """Give a word in lower case the capitals of another form of it."""
    if like.isupper() and len(like) > 1:
        return word.upper()
    parts, models = word.split("-"), like.split("-")
    if len(parts) != len(models):
        parts, models = [word], [like[:1]]
    return "-".join(
        "".join(letter.upper() if model[i : i + 1].isupper() else letter for i, letter in enumerate(part))
        for part, model in zip(parts, models, strict=True)
    )


def ends_sentence(token: str) -> bool:
    """Whether a token is made of full stops, question marks and exclamation marks."""
    return _SENTENCE_END.fullmatch(token) is not None


def split_sentences(tokens: Sequence[str], abbreviations: frozenset[str] = frozenset()) -> list[list[str]]:
    """Cut tokens into sentences, losing none. A stop after an initial or an abbreviation ends nothing."""
    if tokens and not _SENTENCE_END.search("".join(tokens[:-1])):
        return [list(tokens)]
    sentences: list[list[str]] = []
    ended, quoted, previous = True, False, ""
    for token in tokens:
        closes = token[0] in _CLOSERS or token in ",;:" or (token == '"' and quoted)
        if not sentences or (ended and not closes and not ends_sentence(token)):
            sentences.append([])
            ended = False
        sentences[-1].append(token)
        if token == '"':
            quoted = not quoted
        elif token in ",;:":
            ended = False
        elif ends_sentence(token):
            is_initial = len(previous) == 1 and previous.isupper() and previous != "Я"
            ended = token != "." or not (is_initial or previous.lower() in abbreviations)
        previous = token
    return sentences
