"""The webhook. Its 200 confirms an update, so that is sent only once the update is stored."""

import hmac
import json
import logging

import sqlalchemy as sa
from fastapi import FastAPI, Request, Response

from concorde.bot.listening import read_body
from concorde.bot.telegram.dispatcher import Dispatcher

log = logging.getLogger(__name__)

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


def webhook_app(dispatcher: Dispatcher, secret: str) -> FastAPI:
    """An application that takes updates at any path, since a proxy in front may rewrite it."""
    app = FastAPI(openapi_url=None)

    @app.post("/{path:path}")
    async def receive(request: Request) -> Response:
        if not hmac.compare_digest(request.headers.get(SECRET_HEADER, "").encode(), secret.encode()):
            return Response(status_code=403)
        try:
            update = json.loads(await read_body(request))
        except (ValueError, RecursionError):
            return Response(status_code=400)
        try:
            await dispatcher.accept([update])
        except sa.exc.DBAPIError as error:
            log.error("Can't store an update (%s); Telegram will send it again.", error.orig)
            return Response(status_code=503)
        return Response()

    return app
