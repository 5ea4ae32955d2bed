"""What a conversation has shown about the user: their gender, and whether they say ты or вы."""

from collections.abc import Sequence

from concorde.pipeline.answers import Turn
from concorde.pipeline.memory import REREAD_LETTERS
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.style.base import FREE, Style
from concorde.pipeline.style.russian import RussianStylist

REREAD_TURNS = 200
"""How many turns are read of those that come without their style, as through the API."""


def listener_style(message: Passage, history: Sequence[Turn], reader: Reader, stylist: RussianStylist) -> Style:
    """The style for a reply to `message`. A gender that is only implied doesn't overturn one that is known."""
    style, unread = FREE, [message]
    for turn in reversed(history[-REREAD_TURNS:]):
        if turn.style is not None:
            style = Style(listener_gender=turn.style.listener_gender, address=turn.style.address)
            break
        unread.append(reader.read_stored(turn.message[-REREAD_LETTERS:]))
    for passage in reversed(unread):
        shown, certain, _ = stylist.shown(passage.tokens, passage.lemmas)
        gender = shown.speaker_gender if certain or not style.listener_gender else None
        style |= Style(listener_gender=gender, address=shown.address)
    return style
