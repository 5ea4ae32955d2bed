"""Where French writes two words as one: elision, contraction and hyphenated clitics, apart and together again."""

import regex

from concorde.normalizer.tokens import FUSED, match_case

CONTRACTIONS = {"au": ("à", "le"), "aux": ("à", "les"), "du": ("de", "le"), "des": ("de", "les")}
_CONTRACTED = {(first, FUSED + second): word for word, (first, second) in CONTRACTIONS.items()}
_ELIDING = {"je", "me", "te", "se", "le", "la", "de", "ne", "que", "jusque", "lorsque", "puisque"}
_ELIDED = regex.compile(r"(?:[cçdjlmnst]|(?:jus|lors|puis|quoi)?qu)'", regex.IGNORECASE)
_CLITIC = r"-(?:t-(?:il|elle|on)|je|tu|ils?|elles?|on|[nv]ous|ce|[mt]oi|lui|leur|les?|la|y|en|là|ci)"
_LAST_CLITIC, _FIRST_CLITIC = (
    regex.compile(form, regex.IGNORECASE) for form in (rf"(?<=.){_CLITIC}$", rf"{_CLITIC}\b")
)
_WHOLE = {"rendez-vous", "garde-à-vous", "chez-moi", "chez-toi", "par-ci", "par-là", "je-ne-sais-quoi"}
# A word in h or y may take either, and there the agreement model's choice stands.
_VOWEL = regex.compile(r"(?!(?:oui|onz\w+|ouistiti)\b)(?:[aàâeéèêiîoôuùœ]|y\b|yeux)", regex.IGNORECASE)
_CONSONANT = regex.compile(r"[^aàâeéèêiîoôuùœhy]|$", regex.IGNORECASE)
_LAST_WORD, _FIRST_WORD = regex.compile(r"(?r)(?<![\w-])\p{L}+'?$"), regex.compile(rf"{FUSED}?\p{{L}}+")


def take_apart(word: str, *, splits_des: bool) -> list[str]:
    """The tokens of a written word: `qu'est-ce` is three, and `au` is à with a fused le."""
    word, heads, tails = word.replace("’", "'"), [], list[str]()
    while (elided := _ELIDED.match(word)) and elided.end() < len(word):
        heads.append(elided[0])
        word = word[elided.end() :]
    while len(word) < 60 and word.lower() not in _WHOLE and (clitic := _LAST_CLITIC.search(word)):
        tails.insert(0, clitic[0])
        word = word[: clitic.start()]
    if (parts := CONTRACTIONS.get(word.lower())) and (word.lower() != "des" or splits_des):
        return [*heads, match_case(parts[0], word), FUSED + parts[1], *tails]
    return [*heads, word, *tails]


def before(word: str, following: str) -> str:
    """The variant of a word that the next one's first sound calls for."""
    key, following = word.lower(), following.lstrip(FUSED)
    if key.endswith("'") and _ELIDED.fullmatch(key) and _CONSONANT.match(following):
        return word[:-1] + "e"
    if not _VOWEL.match(following):
        return word
    if key in _ELIDING or (key == "si" and following.lower() in ("il", "ils")):
        return word[:-1] + "'"
    if key == "ce":
        return word[0] + "'" if following.lower().startswith(("est", "étai", "eût")) and len(following) < 8 else word
    return word[0] + "on" if key in ("ma", "ta", "sa") else word


def put_together(left: str, right: str) -> tuple[str, str]:
    """Two neighbouring pieces of text, with at most a space between them, as French writes their meeting."""
    head, tail = left.removesuffix(" "), right.removeprefix(" ")
    if _FIRST_CLITIC.match(tail) and head[-1:].isalpha():
        return head, tail
    last, first = _LAST_WORD.search(head[-20:]), _FIRST_WORD.match(tail)
    if last and first:
        start = head.removesuffix(last[0])
        if fused := _CONTRACTED.get((last[0].lower(), first[0].lower())):
            return start, match_case(fused, last[0]) + tail[first.end() :]
        word = (
            before(last[0], first[0])
            if last[0].lower() in _ELIDING | {"si"} and head + tail != left + right
            else last[0]
        )
        if _ELIDED.fullmatch(word):
            return start + word, tail.removeprefix(FUSED)
    return left, right.replace(FUSED, "", 1) if first and first[0].startswith(FUSED) else right
