"""`/v1/agree` and `/v1/predict`."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from concorde.bot.web.requests import LONGEST_MESSAGE, Styled, read_json
from concorde.pipeline.agreement.inflector import Inflector


class Agreement(Styled, extra="forbid", str_max_length=LONGEST_MESSAGE):
    """A line of lemmas, or a template with its values."""

    text: str
    question: str = ""
    values: dict[str, str | int | float] = Field(default_factory=dict)
    n_best: int | None = None


class Prediction(BaseModel, extra="forbid", str_max_length=LONGEST_MESSAGE):
    """The words typed so far, and the lemma of the next."""

    words: str = ""
    lemma: str
    question: str = ""
    n_best: int = 5


def agreement_routes(inflector: Inflector) -> APIRouter:
    """Their work is done in a thread of its own, so that pages and chat don't wait for it."""
    router, thread = APIRouter(prefix="/v1"), ThreadPoolExecutor(1, "agreement")

    @router.post("/agree")
    async def agree(request: Request) -> Response:
        asked = await read_json(request, Agreement)
        if (
            sum(asked.text.count(name) * len(str(value)) for name, value in [*asked.values.items()][:1000])
            > LONGEST_MESSAGE
            or len(asked.values) > 1000
        ):
            raise HTTPException(413, f"values: there may be 1,000, and they may add {LONGEST_MESSAGE:,} characters.")
        settings: dict[str, Any] = {"style": asked.style, "values": asked.values}
        if asked.n_best is None:
            text = await asyncio.wrap_future(thread.submit(inflector.agree, asked.text, asked.question, **settings))
            return JSONResponse({"text": text})
        found = await asyncio.wrap_future(
            thread.submit(inflector.readings, asked.text, asked.question, asked.n_best, **settings)
        )
        return JSONResponse({"text": found[0].text, "readings": [one._asdict() for one in found]})

    @router.post("/predict")
    async def predict(request: Request) -> Response:
        asked = await read_json(request, Prediction)
        found = await asyncio.wrap_future(
            thread.submit(inflector.predict, asked.words, asked.lemma, asked.question, asked.n_best)
        )
        return JSONResponse({"forms": [one._asdict() for one in found]})

    return router
