"""`/v1/chat/completions` and `/v1/models`, in OpenAI's format."""

import secrets
import time
from collections.abc import Sequence
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from concorde.bot.batcher import Batcher
from concorde.bot.output import json_line
from concorde.bot.web.requests import LONGEST_MESSAGE, Styled, read_json
from concorde.pipeline.answers import Turn

DEFAULT_MODEL = "concorde"


class Part(BaseModel):
    """A piece of a message. Only text can be read."""

    type: Literal["text"]
    text: str


class Message(BaseModel):
    """A turn of the conversation. Those of other roles than the user's and the assistant's are passed over."""

    role: str
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        """The content as one text."""
        return "\n".join(part.text for part in self.content) if isinstance(self.content, list) else self.content or ""


class StreamOptions(BaseModel):
    """What a stream should add."""

    include_usage: bool = False


class Completion(Styled):
    """A request. Sampling settings, such as the temperature, are accepted and have no effect."""

    messages: list[Message]
    model: str = DEFAULT_MODEL
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: int | None = Field(1, ge=1, le=1)
    explain: bool = False
    """Our own addition: put the stages of the reply under `explanation`."""


def completion_routes(batcher: Batcher) -> APIRouter:
    """The routes under `/v1/`."""
    router, systems, started = APIRouter(prefix="/v1"), batcher.chatbot.systems, int(time.time())

    @router.get("/models")
    async def models() -> Response:
        found = [
            {"id": name, "object": "model", "created": started, "owned_by": "concorde"}
            for name in (DEFAULT_MODEL, *systems)
        ]
        return JSONResponse({"object": "list", "data": found})

    @router.post("/chat/completions")
    async def complete(request: Request) -> Response:
        asked = await read_json(request, Completion)
        message, history = _conversation(asked.messages)
        # Many clients insist on a model name of their own; any that isn't a system's gets the default one.
        system = next((name for name in systems if name == asked.model), None)
        answer = await batcher.answer(message, history, system, asked.style)
        read, written = len(answer.lemmas), len(answer.reply.split())
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": asked.model}
        head["system_fingerprint"] = batcher.chatbot.version
        reply = {"role": "assistant", "content": answer.reply}
        if asked.stream:
            return _stream(head, reply, usage if asked.stream_options and asked.stream_options.include_usage else None)
        choice = {"index": 0, "message": reply, "finish_reason": "stop", "logprobs": None}
        explanation = {"explanation": answer.to_dict()} if asked.explain else {}
        return JSONResponse({**head, "object": "chat.completion", "choices": [choice], "usage": usage, **explanation})

    return router


def _conversation(messages: Sequence[Message]) -> tuple[str, list[Turn]]:
    """The user's last message, and the turns before it."""
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user":
        raise HTTPException(400, "messages: the last one must be the user's.")
    if any(len(message.text) > LONGEST_MESSAGE for message in spoken):
        raise HTTPException(413, f"messages: one may have {LONGEST_MESSAGE:,} characters.")
    turns, said = [], ""
    for message in spoken:
        if message.role == "user":
            said = message.text
        else:
            turns.append(Turn(said, message.text))
    return said, turns


def _stream(head: dict[str, Any], reply: dict[str, str], usage: dict[str, int] | None) -> Response:
    """Server-sent events. A reply is chosen whole, so it comes as one piece."""
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        for delta, reason in ((reply, None), ({}, "stop"))
    ]
    chunks += [{"choices": [], "usage": usage}] if usage else []
    events = [*(json_line({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks), "[DONE]"]
    return Response("".join(f"data: {event}\n\n" for event in events), media_type="text/event-stream")
