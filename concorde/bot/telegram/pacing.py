"""Keeping within Telegram's sending rates, without one chat's wait holding up another."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator

# At most this many messages in this many seconds. Telegram allows short bursts over its one a second to a private
# chat and its 30 a second in all; without a little room above 30, a queue that once formed at that rate never drains.
PRIVATE, GROUP, OVERALL = (20, 20.0), (20, 60.0), (32, 1.0)


class Window:
    """A sliding window. Callers get their turns in the order that they ask."""

    def __init__(self, count: int, seconds: float) -> None:
        self.seconds, self.turns = seconds, deque[float](maxlen=count)

    def reserve(self, now: float) -> float:
        """Take the next turn, and return how long until it comes."""
        turn = max(now, self.turns[0] + self.seconds) if len(self.turns) == self.turns.maxlen else now
        self.turns.append(turn)
        return turn - now


class Pacer:
    """A window for each chat written to lately, and one for them all."""

    def __init__(self) -> None:
        self._overall, self._chats = Window(*OVERALL), dict[int, Window]()

    async def wait(self, chat_id: int) -> None:
        """Return when a message may go to a chat."""
        window = self._chats.pop(chat_id, None) or Window(*(PRIVATE if chat_id > 0 else GROUP))
        delay = window.reserve(now := time.monotonic())
        self._chats[chat_id] = window  # so the chat that has been quiet longest comes first
        while (oldest := self._chats[quiet := next(iter(self._chats))]).turns[-1] + oldest.seconds < now:
            del self._chats[quiet]
        await asyncio.sleep(delay)
        await asyncio.sleep(self._overall.reserve(time.monotonic()))


def back_off() -> Iterator[float]:
    """The seconds to wait after each failure in a row."""
    delay = 0.5
    while True:
        yield delay
        delay = min(2 * delay, 30)
