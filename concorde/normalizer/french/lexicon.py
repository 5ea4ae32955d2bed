"""French words and their forms. simplemma's list says which words exist; it has no tags, and one lemma a form."""

import gzip
import json
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from simplemma.strategies import DefaultDictionaryFactory

from concorde.normalizer.analysing import Analysis
from concorde.normalizer.french.verbs import SHAPES, conjugate, infinitives

GENDERS = Path(__file__).with_name("genders.json.gz")
_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
LISTS = {name: frozenset[str](words.split()) for name, words in _WORDS["lists"].items()}
_FEMININES = (
    *[("er", "ère"), ("f", "ve"), ("eux", "euse"), ("oux", "ouse"), ("eur", "euse"), ("teur", "trice"), ("et", "ète")],
    *[("el", "elle"), ("eil", "eille"), ("en", "enne"), ("on", "onne"), ("et", "ette"), ("s", "sse"), ("gu", "guë")],
    ("", "e"),
)
_ADJECTIVE_ENDINGS = ("if", "eux", "al", "el", "ien", "ier", "ant", "ent", "ain", "ais", "ois", "é", "u", "i")

Forms = list[tuple[str, str]]


class FrenchLexicon:
    """Inflects by rule, and keeps what the list bears out. That restores the homographs that the list has lost."""

    def __init__(self, genders: dict[str, str] | None = None) -> None:
        """`genders` has the nouns that a corpus shows after an article, which the list may know only as verbs."""
        self.listed = DefaultDictionaryFactory().get_dictionary("fr")
        self.genders: dict[str, str] = json.loads(gzip.decompress(GENDERS.read_bytes())) if genders is None else genders
        self.tables = dict(_tables())
        self._in_tables: dict[str, list[str]] = {}
        for lemma, forms in self.tables.items():
            for text in dict(forms):
                self._in_tables.setdefault(text, []).append(lemma)
        self._in_tables |= {"s'": ["se"], "yeux": ["œil"]}
        self.forms = lru_cache(30_000)(self._find_forms)

    def analyse(self, word: str) -> list[Analysis]:
        """The readings of a word in lower case."""
        lemmas = self._in_tables.get(word, [])
        if not lemmas or word in LISTS["homographs"]:
            # For `lève`, which may be listed as a noun, `lèvent` tells the verb.
            listed = [self.listed.get(text) for text in (word, word.removesuffix("s") + "nt")]
            lemmas = [*lemmas, *filter(None, listed), *_masculines(word), *infinitives(word)]
        found = [
            Analysis(lemma, tag)
            for lemma in dict.fromkeys(lemmas)
            if lemma in self.listed or lemma in self.tables or lemma in self.genders
            for text, tag in self.forms(lemma)
            if text == word
        ]
        if found:
            # The list holds many a verb's form as a lemma. It is one only if the corpus or our tables say so too.
            verbs = [one for one in found if one.lexeme.endswith("/VERB")]
            attested = self.tables, self.genders, LISTS["adjectives"]
            return [one for one in found if not verbs or one in verbs or any(one.lemma in some for some in attested)]
        if (lemma := self.listed.get(word, "")).islower():
            return [Analysis(lemma, "UNKN")]
        is_adverb = word.endswith("ment") and (word[:-4] in self.listed or word[:-5] + "nt" in self.listed)
        return [Analysis(word, "ADVB")] * is_adverb

    def _find_forms(self, lemma: str) -> Forms:
        if lemma in self.tables:
            return self.tables[lemma]
        verb = conjugate(lemma, self.listed.__contains__)
        if sum(self.listed.get(text) == lemma for text in dict(verb) if text != lemma) < 2:
            verb = []
        many = plural(lemma, self.listed.get(lemma + "s") == lemma)
        is_noun = lemma in self.genders or self.listed.get(many) == lemma != many
        if verb:
            return verb + (self._noun(lemma, many) if lemma in self.genders and many in self.listed else [])
        if not is_noun and self.listed.get(lemma) != lemma and lemma not in LISTS["adjectives"]:
            return []
        if feminine := self._feminine(lemma):
            return adjective(lemma, feminine, many)
        return self._noun(lemma, many) if is_noun or many in self.listed else [(lemma, "ADVB")]

    def _noun(self, lemma: str, many: str) -> Forms:
        kind = ",".join(["NOUN", *self.genders.get(lemma, "").split()])
        return [(lemma, f"{kind},sing"), (many, f"{kind},plur")]

    def _feminine(self, lemma: str) -> str | None:
        likely = lemma.endswith(_ADJECTIVE_ENDINGS)
        for old, new in () if lemma.endswith("e") else _FEMININES:
            if lemma.endswith(old) and (text := lemma.removesuffix(old) + new):
                lemmas = self.listed.get(text), self.listed.get(text + "s")
                if lemma in lemmas or (likely and text in lemmas) or (lemma in LISTS["adjectives"] and any(lemmas)):
                    return text
        return None


def adjective(lemma: str, feminine: str, many: str) -> Forms:
    """The four forms of an adjective."""
    texts = lemma, feminine, many, feminine + "s"
    return [(text, f"ADJF,{shape}") for text, shape in zip(texts, SHAPES, strict=True)]


def plural(word: str, takes_s: bool = False) -> str:
    """The plural of a noun or a masculine adjective."""
    if word.endswith(("s", "x", "z")):
        return word
    if takes_s and not word.endswith(("al", "eau", "jeu", "lieu", "feu", "ieu", "veu")):
        return word + "s"
    if word.endswith("al") and word not in ("bal", "carnaval", "festival", "récital", "chacal", "fatal", "naval"):
        return word[:-1] + "ux"
    has_x = word.endswith(("au", "eu", "œu")) or word in ("bijou", "caillou", "chou", "genou", "hibou", "joujou", "pou")
    return word + ("x" if has_x else "s")


def _masculines(word: str) -> Iterator[str]:
    """What a word might be the plural or the feminine of, and itself."""
    yield word
    if word.endswith(("s", "x")):
        yield from (word[:-1], word[:-2] + "l")
    for old, new in _FEMININES:
        if (singular := word.removesuffix("s")).endswith(new):
            yield singular.removesuffix(new) + old


def _tables() -> Iterator[tuple[str, Forms]]:
    for part, entries in _WORDS["inflected"].items():
        for entry in entries:
            cells = [cell.split(":") for cell in entry.split()]
            yield cells[0][0], [(text, f"{part},{tag}".rstrip(",")) for text, tag in cells]
    for part, entries in _WORDS["declined"].items():
        for texts in map(str.split, entries):
            yield texts[0], [(text, f"{part},{shape}") for text, shape in zip(texts, SHAPES, strict=False)]
    for part, words in _WORDS["fixed"].items():
        yield from ((word, [(word, part)]) for word in words.split())
