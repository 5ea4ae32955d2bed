"""What every reader of dialogues takes and gives."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class ReadOptions:
    """The options of `concorde train` that say how to read its files."""

    mask: bool = True
    speaker: str | None = None
    column: str | None = None
    answer_column: str | None = None
    sheet: str | None = None
    format: Literal["rows", "sigmorphon", "unimorph"] | None = None
    """Of reinflection files, where their names and columns don't tell."""


class Dialogue(NamedTuple):
    """Turns in order, or else the reason why a row or a message gives none."""

    turns: list[str]
    alternates: bool = True
    """Whether the user speaks first and the bot second. Otherwise every turn answers the one before."""
    place: str = ""
    """Where it is in its file, such as `row 5`."""
    fault: str | None = None
