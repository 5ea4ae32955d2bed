"""What the API's requests share."""

from typing import TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError

from concorde.bot.listening import read_body
from concorde.pipeline.style.base import Style

LONGEST_MESSAGE = 32_768

M = TypeVar("M", bound=BaseModel)


class Styled(BaseModel):
    """The fields of a request that set the style."""

    speaker_gender: str | None = None
    listener_gender: str | None = None
    address: str | None = None
    tense: str | None = None

    @property
    def style(self) -> Style:
        """The style that they make."""
        return Style.parse(self.speaker_gender, self.listener_gender, self.address, self.tense)


async def read_json(request: Request, kind: type[M]) -> M:
    """A request's body, or a refusal that names the field at fault."""
    try:
        return kind.model_validate_json(await read_body(request))
    except ValidationError as error:
        fault = error.errors()[-1]
        raise HTTPException(400, f"{'.'.join(map(str, fault['loc'])) or 'The body'}: {fault['msg']}.") from None
