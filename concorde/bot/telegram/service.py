"""Starting and stopping the bot."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from itertools import islice
from typing import Any

from telegram import Bot
from telegram.error import BadRequest, InvalidToken, RetryAfter, TelegramError
from telegram.request import HTTPXRequest

from concorde.bot.batcher import Batcher
from concorde.bot.listening import listen, serve
from concorde.bot.storage.database import Database
from concorde.bot.storage.inbox import Inbox
from concorde.bot.telegram.dispatcher import Dispatcher
from concorde.bot.telegram.intake import UPDATE_TYPES, Intake
from concorde.bot.telegram.pacing import back_off
from concorde.bot.telegram.polling import poll
from concorde.bot.telegram.responder import Responder
from concorde.bot.telegram.sender import Sender, seconds_to_wait
from concorde.bot.telegram.settings import Settings
from concorde.bot.telegram.webhook import webhook_app
from concorde.normalizer import ConcordeError
from concorde.pipeline.chatbot import Chatbot

log = logging.getLogger(__name__)

SEND_SECONDS = 15.0
"""A reply that times out is sent again and may then arrive twice, so the wait is generous."""
START_TRIES = 5


async def run_bot(settings: Settings, chatbot: Chatbot, database: Database) -> None:
    """Run the bot until it is cancelled."""
    root = settings.api_url.rstrip("/")
    request = HTTPXRequest(connection_pool_size=64, read_timeout=SEND_SECONDS, pool_timeout=SEND_SECONDS)
    bot = Bot(settings.token, base_url=f"{root}/bot", base_file_url=f"{root}/file/bot", request=request)
    try:
        await _insist(bot.initialize, "start")
        responder = Responder(chatbot.lang, chatbot.version, Inbox(bot.id))
        dispatcher = Dispatcher(database, Intake(bot, settings), responder, Batcher(chatbot), Sender(bot))
        try:
            await bot.set_my_commands(list(responder.texts["commands"].items()))
        except TelegramError as error:
            log.warning("Can't set the command menu (%s); the commands work without it.", error)
        receiving = await _connect(bot, settings, dispatcher)
        mode = f"webhook on {settings.host}:{settings.port}" if settings.webhook_url else "polling"
        log.info(
            "@%s is running (%s), with model %s and its log in %s.", bot.username, mode, chatbot.version, database.name
        )
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(dispatcher.run())
            tasks.create_task(receiving)
    except* InvalidToken:
        raise ConcordeError(
            "Telegram rejected the token; check TELEGRAM_BOT_TOKEN with @BotFather, and --api-url if you set it."
        ) from None
    except* ConcordeError as errors:
        raise ConcordeError(settings.redact(str(errors.exceptions[0]))) from None
    finally:
        await bot.shutdown()


async def _connect(bot: Bot, settings: Settings, dispatcher: Dispatcher) -> Coroutine[Any, Any, None]:
    """Tell Telegram how updates should come, and return the work of receiving them."""
    if (url := settings.webhook_url) is None:
        if settings.delete_webhook:
            await _insist(bot.delete_webhook, "delete the webhook")
        return poll(bot, dispatcher)
    listener = listen(settings.host, settings.port)
    await _insist(
        lambda: bot.set_webhook(url, allowed_updates=UPDATE_TYPES, secret_token=settings.secret), "set the webhook"
    )
    return serve(webhook_app(dispatcher, settings.secret), listener)


async def _insist(call: Callable[[], Awaitable[object]], purpose: str) -> None:
    """Make a start-up call, riding out a network that isn't up yet."""
    for tried, delay in enumerate(islice(back_off(), START_TRIES), 1):
        try:
            await call()
            return
        except InvalidToken:
            raise
        except BadRequest as error:
            raise ConcordeError(f"Telegram refused to {purpose}: {error}; check the options.") from None
        except TelegramError as error:
            if tried == START_TRIES:
                raise ConcordeError(
                    f"Can't reach Telegram to {purpose} ({error}); check the network and --api-url."
                ) from None
            await asyncio.sleep(seconds_to_wait(error) if isinstance(error, RetryAfter) else delay)
