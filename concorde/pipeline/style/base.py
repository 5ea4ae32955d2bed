"""The settings that hold for a whole reply."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

from concorde.normalizer import ConcordeError

Gender = Literal["masculine", "feminine"]
Address = Literal["informal", "formal"]
Tense = Literal["past", "present", "future"]

_CHOICES = {"speaker_gender": Gender, "listener_gender": Gender, "address": Address, "tense": Tense}
_SHORT = {
    "m": "masculine",
    "male": "masculine",
    "f": "feminine",
    "female": "feminine",
    "ты": "informal",
    "вы": "formal",
}


@dataclass(frozen=True)
class Style:
    """Who speaks to whom, and of what time. What is None is left to the text."""

    speaker_gender: Gender | None = None
    listener_gender: Gender | None = None
    address: Address | None = None
    """`informal` is ты, and `formal` is вы."""
    tense: Tense | None = None

    def __post_init__(self) -> None:
        for name, kind in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *get_args(kind)):
                raise ConcordeError(
                    f"The {name.replace('_', ' ')} can't be {value!r}; use: {', '.join(get_args(kind))}."
                )

    @classmethod
    def parse(
        cls,
        speaker_gender: str | None = None,
        listener_gender: str | None = None,
        address: str | None = None,
        tense: str | None = None,
    ) -> Self:
        """Settings as people type them: `f`, `Feminine` and `вы` will do."""
        words = (word.lower() if word else None for word in (speaker_gender, listener_gender, address, tense))
        values: list[Any] = [word and _SHORT.get(word, word) for word in words]
        return cls(*values)

    def check(self, lang: str) -> None:
        """Refuse settings for a language whose grammar can't keep them."""
        if lang != "ru" and any(vars(self).values()):
            raise ConcordeError("Gender, address and tense can be set only in Russian; leave them out.")

    def __or__(self, other: "Style") -> Self:
        """These settings, but for those that the other one makes."""
        return replace(self, **{name: value for name, value in vars(other).items() if value})


FREE = Style()


@dataclass(frozen=True)
class Persona:
    """Who the bot is: the `persona` part of a model folder. What is empty stays as its dialogues have it."""

    name: str = ""
    gender: str = ""

    @property
    def style(self) -> Style:
        """What the persona settles."""
        return Style.parse(self.gender)


PERSONA_PART = "persona"
