"""Morfeusz's tags under the names that the rest of Concorde uses."""

from functools import cache

_PARTS = {
    "subst": "NOUN", "depr": "NOUN,depr", "ger": "NOUN,verbal", "adj": "ADJF", "adjc": "ADJS", "adjp": "ADJF,adverbial",
    "adv": "ADVB", "num": "NUMR", "ppron12": "NPRO", "ppron3": "NPRO", "siebie": "NPRO,reflexive", "prep": "PREP",
    "fin": "VERB,indc,pres", "bedzie": "VERB,indc,futr", "praet": "VERB,indc,past", "cond": "VERB,cond",
    "impt": "VERB,impr", "imps": "VERB,impersonal", "winien": "VERB,modal", "inf": "INFN", "pcon": "GRND",
    "pant": "GRND,past", "pact": "PRTF,actv", "ppas": "PRTF,pssv", "pred": "PRED", "conj": "CONJ", "comp": "CONJ",
    "part": "PRCL", "interj": "INTJ", "frag": "PRCL",
}  # fmt: skip
_VALUES = {
    "sg": "sing", "pl": "plur", "nom": "nomn", "gen": "gent", "dat": "datv", "acc": "accs", "inst": "ablt",
    "loc": "loct", "voc": "voct", "m1": "virile", "m2": "anim", "m3": "inan", "f": "femn", "n": "neut", "pri": "1per",
    "sec": "2per", "ter": "3per", "perf": "perf", "imperf": "impf", "com": "Cmp", "sup": "Supr", "neg": "negated",
    "akc": "stressed", "nakc": "unstressed", "praep": "after_preposition", "wok": "vocalic", "rec": "governing",
    "col": "collective",
}  # fmt: skip
GENDERS = ("virile", "anim", "inan", "femn", "neut")
"""Polish has three masculine genders: of men, of animals and of things. Each also shows as `masc`."""
_NAMES = {"imię": "Name", "nazwisko": "Surn", "nazwa_geograficzna": "Geox", "nazwa_organizacji": "Orgn"}


@cache
def translate(tag: str) -> str | None:
    """A tag with all its alternatives; None for abbreviations, pieces of words and what Morfeusz doesn't know."""
    part, *values = tag.replace(".", ":").split(":")
    if part not in _PARTS:
        return None
    names = [_VALUES[value] for value in values if value in _VALUES]
    if part == "impt" and "1per" in names:
        names = ["incl", "plur"]
    return ",".join([_PARTS[part], *names, *["masc"] * any(name in GENDERS[:3] for name in names)])


def name_kind(classes: list[str]) -> str:
    """What to add to the tag of a word with a capital."""
    return "," + next((_NAMES[name] for name in classes if name in _NAMES), "Orgn")
