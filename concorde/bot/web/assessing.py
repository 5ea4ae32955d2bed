"""The assessor's page: a plain form, posted to its own address and followed by a redirect."""

from typing import Any
from urllib.parse import parse_qsl, urlencode

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from concorde.bot.listening import read_body
from concorde.bot.storage.database import Database, storable
from concorde.bot.study.texts import TEXTS
from concorde.bot.study.voting import LONGEST_COMMENT, Booth
from concorde.bot.web.pages import choose_language, render

NOTICES = ("repeated", "gone", "only_last")


def assessing_routes(database: Database) -> APIRouter:
    """The routes under `/s/`. The token in the address is the only credential."""
    router = APIRouter()

    @router.get("/s/{token}")
    async def show(request: Request, token: str) -> Response:
        return _page(request, await database.run(_show, token))

    @router.post("/s/{token}")
    async def act(request: Request, token: str) -> Response:
        form = dict(parse_qsl((await read_body(request)).decode(errors="replace")))
        result = await database.run(_act, token, {name: storable(value) for name, value in form.items()})
        if result is None:
            return _page(request, None)
        query = {"lang": request.query_params.get("lang"), "notice": result in NOTICES and result}
        suffix = urlencode({name: value for name, value in query.items() if value})
        # Relative, so that it holds behind a proxy that adds a prefix.
        return RedirectResponse(f"{token}?{suffix}" if suffix else token, 303)

    return router


def _page(request: Request, shown: dict[str, Any] | None) -> Response:
    lang = choose_language(request, TEXTS, shown["study"].lang if shown else "en")
    notice = request.query_params.get("notice")
    values = {"lang": lang, "texts": TEXTS[lang], "languages": TEXTS, "longest_comment": LONGEST_COMMENT}
    values |= {"notice": notice if notice in NOTICES else None, "screen": None}
    return render("assess.html", 200 if shown else 404, **values | (shown or {}))


def _show(connection: sa.Connection, token: str) -> dict[str, Any] | None:
    booth = Booth.by_token(connection, token)
    return {"study": booth.study, "screen": booth.show()} if booth else None


def _act(connection: sa.Connection, token: str, form: dict[str, str]) -> str | None:
    if (booth := Booth.by_token(connection, token)) is None:
        return None
    if "undo" in form:
        return "undone" if booth.undo(form["undo"]) else "only_last"
    comment = form.get("comment", "").replace("\r\n", "\n")
    if form.get("choice") not in booth.study.choices or "ballot" not in form:
        raise HTTPException(400, f"A vote needs its ballot, and a choice out of: {', '.join(booth.study.choices)}.")
    if len(comment) > LONGEST_COMMENT:
        raise HTTPException(400, f"A comment may have {LONGEST_COMMENT} characters; go back and shorten it.")
    return booth.vote(form["ballot"], form["choice"], comment)
