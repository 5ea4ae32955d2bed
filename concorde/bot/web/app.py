"""The web application, put together."""

import logging

import sqlalchemy as sa
from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from concorde.bot.batcher import Batcher
from concorde.bot.storage.database import Database
from concorde.bot.web.access import Gate
from concorde.bot.web.agreement import agreement_routes
from concorde.bot.web.assessing import assessing_routes
from concorde.bot.web.completions import completion_routes
from concorde.bot.web.pages import choose_language, render
from concorde.normalizer import LANGUAGES, ConcordeError
from concorde.pipeline.chatbot import Chatbot

log = logging.getLogger(__name__)

CHAT_TEXTS = {
    "en": {
        "prompt": "Write in {language}",
        "send": "Send",
        "stages": "Show how each reply was made",
        "system": "System",
    },
    "ru": {
        "prompt": "Напишите сообщение",
        "send": "Отправить",
        "stages": "Показывать, как получился ответ",
        "system": "Система",
    },
    "fr": {
        "prompt": "Écrivez un message",
        "send": "Envoyer",
        "stages": "Montrer d'où vient la réponse",
        "system": "Système",
    },
    "pl": {
        "prompt": "Napisz wiadomość",
        "send": "Wyślij",
        "stages": "Pokazuj, jak powstała odpowiedź",
        "system": "System",
    },
}


def web_app(chatbot: Chatbot, database: Database, gate: Gate) -> FastAPI:
    """Studies need a link; chat and the API must pass the gate. Results are never served."""
    app, guarded = FastAPI(openapi_url=None), [Depends(gate.check)]
    app.mount("/static", StaticFiles(packages=[("concorde.bot.web", "static")]))
    app.include_router(assessing_routes(database))
    app.include_router(completion_routes(Batcher(chatbot)), dependencies=guarded)
    app.include_router(agreement_routes(chatbot.inflector), dependencies=guarded)

    @app.get("/", dependencies=guarded)
    async def chat(request: Request) -> Response:
        lang = choose_language(request, CHAT_TEXTS.keys() & {"en", chatbot.lang}, chatbot.lang)
        prompt = CHAT_TEXTS[lang]["prompt"].format(language=LANGUAGES.get(chatbot.lang, "the bot's language"))
        return render("chat.html", lang=lang, texts=CHAT_TEXTS[lang] | {"prompt": prompt}, systems=chatbot.systems)

    @app.exception_handler(HTTPException)
    async def refuse(_: Request, error: HTTPException) -> Response:
        kind = "authentication_error" if error.status_code == 401 else "invalid_request_error"
        body = {"error": {"message": error.detail, "type": kind, "param": None, "code": None}}
        return JSONResponse(body, error.status_code, error.headers)

    @app.exception_handler(ConcordeError)
    async def mistaken(request: Request, error: ConcordeError) -> Response:
        return await refuse(request, HTTPException(400, str(error)))

    @app.exception_handler(sa.exc.DBAPIError)
    async def database_failed(request: Request, error: sa.exc.DBAPIError) -> Response:
        log.error("The database failed (%s).", error.orig)
        return await refuse(request, HTTPException(503, "The database is not answering; reload in a moment."))

    return app
