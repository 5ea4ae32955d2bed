"""When a message gets care or a refusal instead of small talk. Each answer is the key of a stock reply."""

from concorde.normalizer import fold
from concorde.pipeline.memory import REREAD_LETTERS
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.safety import KINDS, Safety

PROVOCATION = "provocation"
SUSPECT = 0.08
"""From this chance of being a provocation, a message that seeks approval gets none."""
AGREEMENT = 0.4
"""The chances of the safety model and of the situation network are multiplied, and raised to this power. It is a little
under a half, since two that agree are surer than either."""
FEW_TERMS, LONG_MESSAGE = 2, 10
"""In a long message, each clause is also judged on its own."""


class Alarms:
    """The language's word lists, and the model's safety part if it has one."""

    def __init__(self, reader: Reader, safety: Safety | None) -> None:
        self.reader, self.language, self.safety = reader, reader.language, safety

    def plain(self, message: Passage) -> str | None:
        """What needs no second opinion. Danger comes before rudeness, since people in danger swear too."""
        language, (kind, chance) = self.language, self._judge(message)
        if language.speaks_of_danger(self.reader.normalizer.join(message.tokens)):
            return "danger"
        if self.safety and kind != PROVOCATION and chance >= self.safety.settings.threshold:
            return kind
        is_rude = language.has_slur(message.tokens) or (message.address and language.is_indecent(message.tokens))
        is_hostile = not language.hostile_words.isdisjoint(message.terms) and self._seeks_approval(message)
        if is_rude or is_hostile:
            return PROVOCATION
        return "emergency" if language.violence.search(fold(message.text[-REREAD_LETTERS:])) else None

    def likely(self, message: Passage, *, has_good_reply: bool) -> str | None:
        """What is less sure, and counts for more if no exemplar shows the message to be an ordinary one."""
        if self.safety is None:
            return None
        (kind, chance), doubt = self._judge(message), self.safety.settings.doubt
        if kind != PROVOCATION:
            return "worry" if chance >= doubt and not has_good_reply else None
        # Small talk is full of agreeable replies, so a provocation is turned away on less evidence.
        if len(message.terms) <= FEW_TERMS:  # `повтори пожалуйста` has only a provocation's words
            return None
        if chance >= (doubt if has_good_reply else doubt / 2):
            return PROVOCATION
        return "reserved" if chance >= SUSPECT and self._seeks_approval(message) else None

    def _judge(self, message: Passage) -> tuple[str, float]:
        """The likeliest kind of alarm, and the chance that the message is of any."""
        if self.safety is None:
            return "", 0.0
        clauses = self.reader.clauses(message) if len(message.terms) > LONG_MESSAGE else []
        lines = [message.terms, *(one.terms for one in clauses if len(one.terms) > 3)]
        chances = dict(zip(KINDS, max(map(self.safety.chances, lines), key=sum), strict=True))
        kind, chance = max(chances, key=chances.__getitem__), sum(chances.values())
        if message.recognition is None or not message.recognition.kinds.keys() >= set(KINDS):
            return kind, chance
        second = message.recognition.kinds
        kind = max(KINDS, key=lambda one: chances[one] * second[one])
        return kind, (chance * sum(second[one] for one in KINDS)) ** AGREEMENT

    def _seeks_approval(self, message: Passage) -> bool:
        return self.language.seeks_approval.search(fold(message.text[-REREAD_LETTERS:])) is not None
