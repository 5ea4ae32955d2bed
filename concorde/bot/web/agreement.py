"""`/v1/agree` and `/v1/predict`."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from concorde.bot.batcher import Gatherer
from concorde.bot.web.requests import LONGEST_MESSAGE, Styled, read_json
from concorde.pipeline.agreement.inflector import Inflector, Reading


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
    router, gatherer = APIRouter(prefix="/v1"), Gatherer()

    def texts(asked: list[Agreement]) -> list[str]:
        return inflector.texts([inflector.read(one.text, one.question, one.style, one.values) for one in asked])

    def readings(asked: list[Agreement]) -> list[list[Reading]]:
        return [
            inflector.readings(one.text, one.question, one.n_best or 0, style=one.style, values=one.values)
            for one in asked
        ]

    def forms(asked: list[Prediction]) -> list[list[Reading]]:
        return [inflector.predict(one.words, one.lemma, one.question, one.n_best) for one in asked]

    @router.post("/agree")
    async def agree(request: Request) -> Response:
        asked = await read_json(request, Agreement)
        if (
            sum(asked.text.count(name) * len(str(value)) for name, value in [*asked.values.items()][:1000])
            > LONGEST_MESSAGE
            or len(asked.values) > 1000
        ):
            raise HTTPException(413, f"values: there may be 1,000, and they may add {LONGEST_MESSAGE:,} characters.")
        if asked.n_best is not None:
            found = await gatherer.do(readings, asked)
            return JSONResponse({"text": found[0].text, "readings": [one._asdict() for one in found]})
        return JSONResponse({"text": await gatherer.do(texts, asked)})

    @router.post("/predict")
    async def predict(request: Request) -> Response:
        found = await gatherer.do(forms, await read_json(request, Prediction))
        return JSONResponse({"forms": [one._asdict() for one in found]})

    return router
