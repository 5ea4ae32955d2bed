"""What the choice between homonyms needs to know of a tag."""

from functools import cache
from typing import NamedTuple

from pymorphy3.tagset import OpencorporaTag as Names

from concorde.normalizer.russian.cases import SECOND_CASES
from concorde.normalizer.russian.dictionary import PROPER, UNWANTED, Grammemes


class Traits(NamedTuple):
    """Worked out once for each tag."""

    kind: str
    """The part of speech, with its case or mood."""
    shape: str
    is_proper: bool
    is_odd: bool
    """Whether it is no rival to a word's first reading."""
    settles: bool
    """Whether, as the first reading, it has no rivals."""
    is_short_neuter: bool
    is_adverbial: bool


@cache
def traits_of(tag: Grammemes) -> Traits:
    """The traits of a parse's grammemes."""
    groups = Names.PARTS_OF_SPEECH, Names.CASES, Names.GENDERS, Names.NUMBERS
    speech, case, gender, number = (min(tag & group, default="") for group in groups)
    is_proper, is_unwanted = bool(tag & PROPER), bool(tag & UNWANTED)
    part = "NAME" if is_proper else "APRO" if "Apro" in tag else speech or "UNKN"
    detail = SECOND_CASES.get(case, case) or ("impr" if "impr" in tag else (gender or number) * (part == "VERB"))
    shape = ("plur" if "plur" in tag else gender) * (part == "NOUN")
    return Traits(
        " ".join(filter(None, [part, detail, shape])),
        gender + number,
        is_proper,
        is_proper or is_unwanted,
        is_unwanted or "INTJ" in tag,
        {"ADJS", "neut"} <= tag,
        speech in ("ADVB", "PRED", "PRCL", "CONJ"),
    )
