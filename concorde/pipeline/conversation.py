"""One conversation with a chatbot."""

from collections import deque

from concorde.pipeline.answers import Answer, System, Turn
from concorde.pipeline.chatbot import REMEMBERED_TURNS, Chatbot
from concorde.pipeline.style.base import FREE, Style


class Conversation:
    """Keeps the last turns, so that the bot knows whom it talks to and doesn't repeat itself."""

    def __init__(self, chatbot: Chatbot, *, system: System | None = None, style: Style = FREE) -> None:
        self.chatbot, self.system, self.style = chatbot, system, style
        self.turns: deque[Turn] = deque(maxlen=REMEMBERED_TURNS)

    def say(self, message: str) -> Answer:
        """Answer the next message."""
        (answer,) = self.chatbot.answer([message], [list(self.turns)], system=self.system, style=self.style)
        self.turns.append(answer.turn)
        return answer

    def reset(self) -> None:
        """Forget the conversation so far."""
        self.turns.clear()
