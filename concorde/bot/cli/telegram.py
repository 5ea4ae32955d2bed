"""`concorde telegram`."""

import os
from typing import Annotated, Literal

import typer

from concorde.bot.cli.options import Db, Device, Host, Lang, Model, Port
from concorde.bot.telegram.settings import TELEGRAM, Settings, parse_allowed


def telegram(
    api_url: Annotated[str, typer.Option(metavar="URL", help="The root of a Bot API server, without /bot.")] = TELEGRAM,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="USER", envvar="CONCORDE_ALLOW", help="Answer only these user ids or @names. Repeatable."),
    ] = None,
    webhook_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Take updates at this public address instead of polling.")
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8080,
    delete_webhook: Annotated[
        bool, typer.Option("--delete-webhook", help="Remove the bot's webhook, so that polling can start.")
    ] = False,
    log_level: Annotated[Literal["debug", "info", "warning", "error"], typer.Option(case_sensitive=False)] = "info",
    db: Db = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Run the Telegram bot whose token is in TELEGRAM_BOT_TOKEN."""
    settings = Settings(
        token=os.environ.get("TELEGRAM_BOT_TOKEN", "").strip(),
        api_url=api_url,
        allowed=parse_allowed(allow or []),
        webhook_url=webhook_url,
        webhook_secret=os.environ.get("TELEGRAM_WEBHOOK_SECRET"),
        host=host,
        port=port,
        delete_webhook=delete_webhook,
    )
    from concorde.bot.listening import run_until_stopped
    from concorde.bot.storage.database import Database
    from concorde.bot.telegram.logs import start_logging
    from concorde.bot.telegram.service import run_bot
    from concorde.pipeline.chatbot import Chatbot

    start_logging(log_level, settings.redact)
    with Database(db) as database:
        run_until_stopped(run_bot(settings, Chatbot.load(model, lang=lang, device=device), database))
