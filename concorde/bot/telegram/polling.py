"""Long polling. The library's own loop confirms updates before they are handled, so a crash would lose them."""

import asyncio
import logging
import time
import warnings
from collections import deque

import sqlalchemy as sa
from telegram import Bot
from telegram.error import Conflict, EndPointNotFound, InvalidToken, RetryAfter, TelegramError

from concorde.bot.telegram.dispatcher import Dispatcher
from concorde.bot.telegram.intake import UPDATE_TYPES
from concorde.bot.telegram.pacing import back_off
from concorde.bot.telegram.sender import seconds_to_wait
from concorde.normalizer import ConcordeError

log = logging.getLogger(__name__)

POLL_SECONDS = 25
SHORTEST_EMPTY_POLL = 0.1
"""A server that ignores the time-out must not be asked in a tight loop."""
MOST_CONFLICTS, CONFLICT_SECONDS = 6, 120
"""A restart can overlap the old process for a moment; this many conflicts in this time mean a second bot."""


async def poll(bot: Bot, dispatcher: Dispatcher) -> None:
    """Fetch updates for ever. The offset, which confirms them, moves only once they are stored."""
    # The typed call parses a batch as a whole, so one malformed update would block all those behind it.
    warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")
    offset, delays, conflicts = None, back_off(), deque[float](maxlen=MOST_CONFLICTS)
    while True:
        asked, request = time.monotonic(), {"offset": offset, "timeout": POLL_SECONDS, "allowed_updates": UPDATE_TYPES}
        try:
            updates = await bot.do_api_request("getUpdates", request, read_timeout=POLL_SECONDS + 10)
            await dispatcher.accept(updates)
        except EndPointNotFound as error:  # how this call reports a revoked token
            raise InvalidToken from error
        except RetryAfter as error:
            await asyncio.sleep(seconds_to_wait(error))
        except Conflict as error:
            _check_conflict(error, conflicts)
            await asyncio.sleep(next(delays))
        except (TelegramError, sa.exc.DBAPIError) as error:
            log.warning("Can't take in updates (%s); trying again.", getattr(error, "orig", error))
            await asyncio.sleep(next(delays))
        else:
            # With nothing to confirm, send no offset: after a quiet week the ids start again, perhaps lower.
            offset = max(update["update_id"] for update in updates) + 1 if updates else None
            delays = back_off()
            if not updates:
                await asyncio.sleep(asked + SHORTEST_EMPTY_POLL - time.monotonic())


def _check_conflict(error: Conflict, conflicts: deque[float]) -> None:
    if "webhook" in error.message.lower():
        raise ConcordeError(
            "This bot has a webhook, so Telegram refuses polling (409); run with --webhook-url, "
            "or add --delete-webhook to take the bot over."
        )
    conflicts.append(time.monotonic())
    if len(conflicts) == MOST_CONFLICTS and conflicts[-1] - conflicts[0] < CONFLICT_SECONDS:
        raise ConcordeError("Another program is polling with this token (409 Conflict); stop it, or use another bot.")
    log.warning("Another program is polling with this token (409 Conflict); waiting for it to stop.")
