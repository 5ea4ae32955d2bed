"""One conversation with a chatbot."""

from collections import deque

from concorde.pipeline.answers import Answer, System, Turn
from concorde.pipeline.chatbot import REMEMBERED_TURNS, Chatbot


class Conversation:
    """Keeps the last turns, so that the bot doesn't repeat itself."""

    def __init__(self, chatbot: Chatbot, *, system: System | None = None) -> None:
        self.chatbot, self.system = chatbot, system
        self.turns: deque[Turn] = deque(maxlen=REMEMBERED_TURNS)

    def say(self, message: str) -> Answer:
        """Answer the next message."""
        (answer,) = self.chatbot.answer([message], [list(self.turns)], system=self.system)
        self.turns.append(Turn(message, answer.reply))
        return answer

    def reset(self) -> None:
        """Forget the conversation so far."""
        self.turns.clear()
