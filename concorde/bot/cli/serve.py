"""`concorde serve`."""

import logging
from typing import Annotated

import typer

from concorde.bot.cli.options import Db, Device, Host, Lang, Model, Port

log = logging.getLogger(__name__)


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    api_key: Annotated[
        str | None,
        typer.Option(
            metavar="KEY", envvar="CONCORDE_API_KEY", help="The key to chat and the API; needed off loopback."
        ),
    ] = None,
    db: Db = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Serve the assessors' pages, a chat page, and an API in OpenAI's format."""
    from concorde.bot import listening
    from concorde.bot.storage.database import Database
    from concorde.bot.web.access import Gate, is_loopback
    from concorde.bot.web.app import web_app
    from concorde.pipeline.chatbot import Chatbot

    with Database(db) as database:
        app = web_app(Chatbot.load(model, lang=lang, device=device), database, Gate(host, api_key))
        listener = listening.listen(host, port)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        log.info("Serving at %s, with the studies in %s.", address, database.name)
        if not (api_key or is_loopback(host)):
            log.info("Only studies are open at this address; set CONCORDE_API_KEY to open chat and the API.")
        listening.run_until_stopped(listening.serve(app, listener))
