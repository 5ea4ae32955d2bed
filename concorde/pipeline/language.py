"""What the chatbot knows about a language beyond its lexicon, from `languages/LANG.toml`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from concorde.normalizer import fold

_LETTERS = re.compile(r"[^\W\d_]+")
_LONGEST_WORD = 60
_PLAINER = dict.fromkeys(["go_on", "good_news", "bad_news", "plans", "your_name", "introduced"], "unclear") | {
    "reserved": "provocation"
}
_PLAINER |= dict.fromkeys(["about_me", "advice", "request", "in_doubt"], "unknown")
_PLAINER |= dict.fromkeys(["distress", "emergency", "worry"], "danger")
"""What stands for each reply that a language's file may lack."""
_FOLDER = Path(__file__).parent / "languages"


def read_texts(folder: Path, lang: str) -> dict[str, Any]:
    """A folder's TOML file for a language, or the English one if it has none."""
    name = lang if lang in {path.stem for path in folder.glob("*.toml")} else "en"
    return tomllib.loads((folder / f"{name}.toml").read_text("utf-8"))


class Language:
    """One language's word lists and the bot's own texts. The file says what each is for."""

    def __init__(self, lang: str) -> None:
        facts = read_texts(_FOLDER, "en") | read_texts(_FOLDER, lang)
        self.code_page: str = facts["code_page"]
        self.list_separator: str = facts["list_separator"]
        self.column_names: dict[str, list[str]] = facts["column_names"]
        self.masks: dict[str, str] = facts["masks"]
        self.name: str = facts["name"]
        self.speaker: str = facts["speaker"]
        self.listener: str = facts["listener"]
        self.polite_listener: str = facts["polite_listener"]
        self.turning_word: str = facts["turning_word"]
        self.noun: str = facts["noun"]
        self.imperative: str = facts["imperative"]
        self.negations = frozenset[str](facts["negations"])
        self.question_words = frozenset[str](facts["question_words"])
        self.lead_ins = frozenset[str](facts["lead_ins"])
        self.genders = frozenset[str](facts["genders"])
        self.shows_gender = frozenset[str](facts["shows_gender"])
        self.agrees_with_noun = frozenset[str](facts["agrees_with_noun"])
        self.names = frozenset[str](facts["names"])
        self.synonyms: dict[str, str] = facts["synonyms"]
        self.glad_words: list[str] = facts["glad_words"]
        self.sorry_words: list[str] = facts["sorry_words"]
        self.asking = re.compile(facts["asking"])
        self.farewell = re.compile(facts["farewell"])
        self.seeks_approval = re.compile(facts["seeks_approval"])
        self.hostile_words = frozenset[str](facts["hostile_words"])
        self.slips = [(re.compile(slip, re.IGNORECASE), right) for slip, right in facts["slips"]]
        self.violence = re.compile(facts["violence"])
        self.slang: dict[str, str] = facts["slang"]
        self.keyboard = str.maketrans(*facts["keyboard"])
        self.light_words = self.question_words.union(facts["light_words"])
        self.further_questions = frozenset[str](facts["further_questions"])
        self.first_person = frozenset[str](facts["first_person"])
        self.naming = frozenset[str](facts["naming"])
        self.name_question = self.naming.union(facts["name_question"])
        pairs = [(self.speaker, self.listener), *facts["turned"].items()]
        self.turned: dict[str, str] = dict(pairs) | {other: one for one, other in pairs}
        self.persons = {pronoun: frozenset[str](grammemes) for pronoun, grammemes in facts["persons"].items()}
        self.replies: dict[str, list[str]] = facts["replies"]
        self.replies = {kind: self.replies[plainer] for kind, plainer in _PLAINER.items()} | self.replies
        self._disclaimers = [f" {phrase} " for phrase in facts["disclaimers"]]
        self._danger = re.compile(facts["danger"])
        self._indecent = re.compile("|".join(facts["indecent"] + facts["slurs"]))
        self._slur = re.compile("|".join(facts["slurs"]))
        self._is_indecent = lru_cache(200_000)(self._check)

    def is_indecent(self, tokens: Iterable[str]) -> bool:
        """Whether any token is, or holds, an obscenity or a slur."""
        return any(map(self._is_indecent, tokens))

    def has_slur(self, tokens: Iterable[str]) -> bool:
        """Whether any token is, or holds, a slur."""
        words = (part for token in filter(self._is_indecent, tokens) for part in _LETTERS.findall(fold(token)))
        return any(self._slur.fullmatch(word[:_LONGEST_WORD]) for word in words)

    def speaks_of_danger(self, text: str) -> bool:
        """Whether a message speaks plainly of self-harm."""
        return self._danger.search(fold(text)) is not None

    def disclaims(self, lemmas: Iterable[str]) -> bool:
        """Whether a reply says that the bot doesn't know or can't do something."""
        line = f" {' '.join(lemmas)} "
        return any(phrase in line for phrase in self._disclaimers)

    def _check(self, token: str) -> bool:
        return any(self._indecent.fullmatch(part[:_LONGEST_WORD]) for part in _LETTERS.findall(fold(token)))


@cache
def get_language(lang: str) -> Language:
    """The shared facts of a language."""
    return Language(lang)
