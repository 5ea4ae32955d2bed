"""What the chatbot returns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple, get_args

from concorde.pipeline.style.base import FREE, Style

System = Literal["pipeline", "paper", "retrieval", "character"]
SYSTEMS: tuple[System, ...] = get_args(System)
Origin = Literal["copied", "edited", "composed"]


class Turn(NamedTuple):
    """One exchange of a conversation."""

    message: str
    reply: str
    style: Style | None = None
    """The answer's, which carries what is known of the user. Without it, that is read from the messages."""


@dataclass(frozen=True)
class Candidate:
    """A reply that was considered."""

    lemmas: tuple[str, ...]
    forward: float
    """log p(reply | message)"""
    backward: float
    """log p(message | reply)"""
    score: float
    """What candidates are ranked by, from 0 to 1. In the pipeline it is the estimated chance of a good reply."""
    origin: Origin
    exemplar: str | None
    """The stored message whose reply was copied or edited."""
    situation: str | None = None
    """The name of the situation whose reply it is, if it is not an exemplar's."""


@dataclass(frozen=True)
class Answer:
    """A reply, with each stage that led to it."""

    message: str
    lemmas: tuple[str, ...]
    candidates: tuple[Candidate, ...]
    """Best first."""
    reply: str
    origin: Origin | Literal["faq", "stock"]
    """`faq` is an owner's answer. `stock` is one of the bot's own texts, such as that it didn't understand."""
    confidence: float
    """The reply's score; for a stock reply, that of the best candidate, which wasn't enough."""
    alternatives: tuple[str, ...] = ()
    """The next best replies, if `n_best` asks for any."""
    style: Style = FREE
    """What the reply keeps to."""

    @property
    def turn(self) -> Turn:
        """This exchange, for the history of its conversation."""
        return Turn(self.message, self.reply, self.style)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return asdict(self)
