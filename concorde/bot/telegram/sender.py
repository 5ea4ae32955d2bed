"""Sending a response until Telegram takes it, or refuses it for good."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, NamedTuple

import httpx
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, ReplyParameters
from telegram.constants import ChatAction, MessageLimit
from telegram.error import BadRequest, ChatMigrated, Forbidden, InvalidToken, RetryAfter, TelegramError

from concorde.bot.storage.inbox import Job
from concorde.bot.telegram.pacing import Pacer, back_off

log = logging.getLogger(__name__)

MOST_UNCONFIRMED = 5
"""A request that Telegram took and never answered may have been delivered, so it isn't repeated without end."""
COURTESY_SECONDS = 1.0
"""How long a typing indicator or a button's acknowledgement may hold up its chat."""

Delivery = Literal["sent", "blocked", "rejected", "unconfirmed"]


@dataclass(frozen=True)
class Outgoing:
    """A response: a message, with rows of buttons as labels and data, or a toast for a pressed button."""

    text: str = ""
    buttons: Sequence[Sequence[Sequence[str]]] = ()
    toast: str = ""
    exchange_id: int | None = None


class Receipt(NamedTuple):
    """What became of a response, and the chat's id, which changes when a group becomes a supergroup."""

    delivery: Delivery
    chat_id: int


class Sender:
    """Sends responses as plain text, so that no character in them is taken for markup."""

    def __init__(self, bot: Bot) -> None:
        self.bot, self._pacer = bot, Pacer()

    async def show_typing(self, job: Job) -> None:
        """Show the typing indicator, if Telegram will."""
        with suppress(TelegramError, TimeoutError):
            async with asyncio.timeout(COURTESY_SECONDS):
                await self.bot.send_chat_action(job.chat_id, ChatAction.TYPING, job.topic_id or None)

    async def send(self, job: Job, outgoing: Outgoing) -> Receipt:
        """Deliver a response. Only this chat waits while that is retried."""
        if job.kind == "button":  # too late is an error, and harmless: the press is already stored
            with suppress(TelegramError, TimeoutError):
                async with asyncio.timeout(COURTESY_SECONDS):
                    await self.bot.answer_callback_query(job.reference, outgoing.toast or None)
        rows = [[InlineKeyboardButton(label, callback_data=data) for label, data in row] for row in outgoing.buttons]
        receipt, parts = Receipt("sent", job.chat_id), list(split_text(outgoing.text))
        for i, text in enumerate(parts, 1):
            keyboard = InlineKeyboardMarkup(rows) if rows and i == len(parts) else None
            receipt = await self._send_part(job, receipt.chat_id, text, keyboard)
            if receipt.delivery != "sent":
                break
        return receipt

    async def _send_part(self, job: Job, chat_id: int, text: str, keyboard: InlineKeyboardMarkup | None) -> Receipt:
        delays, unconfirmed = back_off(), 0
        while True:
            # In a group the reply quotes its message. A message's id means nothing in the chat that a group moved to.
            quotes = chat_id < 0 and chat_id == job.chat_id and job.kind != "button"
            quoted = ReplyParameters(int(job.reference), allow_sending_without_reply=True) if quotes else None
            await self._pacer.wait(chat_id)
            try:
                await self.bot.send_message(
                    chat_id,
                    text,
                    reply_markup=keyboard,
                    message_thread_id=job.topic_id or None,
                    reply_parameters=quoted,
                )
            except InvalidToken:
                raise
            except RetryAfter as error:
                log.info("Telegram asks to slow down in a chat: %s.", error)
                await asyncio.sleep(seconds_to_wait(error))
            except ChatMigrated as error:
                if chat_id != job.chat_id:
                    return Receipt("rejected", chat_id)
                chat_id = error.new_chat_id
            except (Forbidden, BadRequest) as error:  # BadRequest is a NetworkError too, but no retry will mend it
                log.warning("Telegram refused a reply: %s.", error)
                return Receipt("blocked" if isinstance(error, Forbidden) else "rejected", chat_id)
            except TelegramError as error:
                unconfirmed += isinstance(error.__cause__, httpx.ReadTimeout)
                if unconfirmed == MOST_UNCONFIRMED:
                    log.warning("Telegram confirmed none of %d tries of a reply; going on to the next.", unconfirmed)
                    return Receipt("unconfirmed", chat_id)
                log.warning("A reply didn't get through (%s); trying again.", error)
                await asyncio.sleep(next(delays))
            else:
                return Receipt("sent", chat_id)


def seconds_to_wait(error: RetryAfter) -> float:
    """A 429's delay, which the library gives as a number or as a duration."""
    delay = error.retry_after
    return delay.total_seconds() if isinstance(delay, timedelta) else delay


def split_text(text: str, limit: int = MessageLimit.MAX_TEXT_LENGTH) -> Iterator[str]:
    """Pieces of at most `limit` UTF-16 units, cut after a line or a word where there is one, and none blank."""
    while text:
        piece = text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")
        if len(piece) < len(text):
            half = len(piece) // 2
            piece = piece[: piece.rfind("\n", half) + 1 or piece.rfind(" ", half) + 1 or None]
        if piece.strip():
            yield piece
        text = text[len(piece) :]
