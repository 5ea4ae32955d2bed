"""French conjugation, from an infinitive's ending."""

import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import regex

_TABLES = tomllib.loads(Path(__file__).with_name("verbs.toml").read_text("utf-8"))
_PERSONS = [f"{person}per,{number}" for number in ("sing", "plur") for person in "123"]
SHAPES = ["masc,sing", "femn,sing", "masc,plur", "femn,plur"]
_TAGS = {
    "present": [f"VERB,indc,pres,{person}" for person in _PERSONS],
    "imperfect": [f"VERB,indc,past,impf,{person}" for person in _PERSONS],
    "future": [f"VERB,indc,futr,{person}" for person in _PERSONS],
    "conditional": [f"VERB,cond,{person}" for person in _PERSONS],
    "imperative": ["VERB,impr,2per,sing", "VERB,impr,incl,plur", "VERB,impr,2per,plur"],
    "subjunctive": [f"VERB,subj,{person}" for person in _PERSONS],
    "past": [*(f"VERB,indc,past,perf,{person}" for person in _PERSONS), "VERB,subj,past,3per,sing"],
    "participle": [f"PRTF,{shape}" for shape in SHAPES],
    "gerund": ["GRND"],
}
_IMPERFECT = ["ais", "ais", "ait", "ions", "iez", "aient"]
_PAST = {
    "ai": ["ai", "as", "a", "âmes", "âtes", "èrent", "ât"],
    "ins": ["ins", "ins", "int", "înmes", "întes", "inrent", "înt"],
    "is": ["is", "is", "it", "îmes", "îtes", "irent", "ît"],
    "ïs": ["ïs", "ïs", "ït", "ïmes", "ïtes", "ïrent", "ït"],
    "us": ["us", "us", "ut", "ûmes", "ûtes", "urent", "ût"],
}
_WEAK_E = regex.compile(r"([eé])([bcdfglmnprstv]|[bcdgtv]r|ch|g[lnu]|qu)$")


def conjugate(verb: str, is_listed: Callable[[str], bool] = bool) -> list[tuple[str, str]]:
    """Every form with its tag; none if the word ends like no infinitive. `is_listed` settles `appelle` or `appèle`."""
    keys = (key for key in (f"^{verb}", *(verb[i:] for i in range(len(verb)))) if key in _TABLES["parts"])
    if key := next(keys, None):
        root = verb.removesuffix(key.lstrip("^"))
        special = {name: row.split() for name, row in _TABLES["rows"].get(key, {}).items()}
        rows = _rows(_TABLES["parts"][key].split(), special, soft=False)
    elif verb.endswith("er"):
        root, rows = "", _regular(verb[:-2], is_listed)
    else:
        return []
    forms = [(verb, "INFN")]
    for name, row in rows.items():
        forms += [(root + text, tag) for cell, tag in zip(row, _TAGS[name], strict=False) for text in cell.split("/")]
    return forms


def infinitives(word: str) -> Iterator[str]:
    """What a word might be a form of, going by its ending alone."""
    endings = _endings()
    for i in range(len(word)):
        for ending in endings.get(word[i:], ()):
            yield word[:i] + ending


@cache
def _endings() -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for ending in ("er", "cer", "ger", "oyer", "uyer", "ayer", *(key.lstrip("^") for key in _TABLES["parts"])):
        for form, _ in conjugate(ending):
            found.setdefault(form, {})[ending] = None
    return {form: list(own) for form, own in found.items()}


def _regular(stem: str, is_listed: Callable[[str], bool]) -> dict[str, list[str]]:
    """The stem changes before a mute e: `lève`, `appelle`, `espère`, `nettoie`, and both `paie` and `paye`."""
    mute, future = [stem], None
    if stem.endswith(("oy", "uy", "ay")):
        mute = [stem[:-1] + "i", stem][: 1 + stem.endswith("ay")]
        future = stem[:-2] + "err" if stem.endswith("envoy") else None
    elif weak := _WEAK_E.search(stem):
        doubles = weak[0] in ("el", "et") and any(is_listed(stem + stem[-1] + end) for end in ("e", "ent", "era"))
        mute = [stem + stem[-1] if doubles else f"{stem[: weak.start()]}è{weak[2]}"]
        future = stem + "er" if weak[1] == "é" else None
    variants = [
        _rows([one + "e", one + "e", stem, one, future or one + "er", stem + "ai", stem + "é"], {}, soft=True)
        for one in mute
    ]
    return {
        name: ["/".join(dict.fromkeys(cells)) for cells in zip(*(rows[name] for rows in variants), strict=True)]
        for name in _TAGS
    }


def _rows(parts: list[str], special: dict[str, list[str]], *, soft: bool) -> dict[str, list[str]]:
    """With `soft`, c and g keep their sound before a and o: `commençons`, `mangeais`."""
    first, third, we, they, future, past, participle = parts

    def join(stem: str, ending: str) -> str:
        if soft and ending[0] in "aâo":
            stem = stem[:-1] + "ç" if stem.endswith("c") else stem + "e" * stem.endswith("g")
        return stem + ending

    second, past_ending = first + "s" * first.endswith("e"), next(filter(past.endswith, _PAST))
    present = special.get("present") or [first, second, third, join(we, "ons"), we + "ez", they + "ent"]
    return {
        "present": present,
        "imperfect": [join(we, ending) for ending in _IMPERFECT],
        "future": [future + ending for ending in ("ai", "as", "a", "ons", "ez", "ont")],
        "conditional": [future + ending for ending in _IMPERFECT],
        "imperative": [present[0].partition("/")[0], present[3], present[4]],
        "subjunctive": [they + "e", they + "es", they + "e", we + "ions", we + "iez", they + "ent"],
        "past": [join(past.removesuffix(past_ending), ending) for ending in _PAST[past_ending]],
        "participle": [participle, participle + "e", participle.removesuffix("s") + "s", participle + "es"],
        "gerund": [join(we, "ant")],
    } | special
