"""What the bot says to each kind of job. A response and its effect on the log are stored in one transaction."""

import re
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from concorde.bot.storage import log
from concorde.bot.storage.inbox import Inbox, Job
from concorde.bot.study.voting import forget_telegram_user
from concorde.bot.telegram import assessing
from concorde.bot.telegram.sender import Outgoing
from concorde.pipeline.answers import Answer
from concorde.pipeline.language import read_texts

SHOWN_LEMMAS = 600
_RATING = re.compile(r"rate:(?P<id>[0-9]{1,18}):(?P<feedback>up|down)")


class Responder:
    """Decides responses, in the model's language."""

    def __init__(self, lang: str, model_version: str, inbox: Inbox) -> None:
        self.texts = read_texts(Path(__file__).parent / "texts", lang)
        self.lang, self.model_version, self.inbox = lang, model_version, inbox

    def respond(self, connection: sa.Connection, job: Job, answer: Answer | None) -> Outgoing:
        """The response to a job. `answer` is the chatbot's, for a text that it managed to answer."""
        match job.kind:
            case "text" if answer is not None:
                exchange_id = log.record(connection, job, answer, self.model_version)
                buttons = [[("👍", f"rate:{exchange_id}:up"), ("👎", f"rate:{exchange_id}:down")]]
                return Outgoing(answer.reply, buttons, exchange_id=exchange_id)
            case "text":
                return Outgoing(self.texts["failed"])
            case "invitation" | "study" | "button" if job.kind != "button" or assessing.BUTTON.fullmatch(job.text):
                return assessing.assess(connection, job, self.lang)
            case "button":
                return self._rate(connection, job)
            case "why":
                return Outgoing(self._explain(log.last_exchange(connection, job)))
            case "migration":
                log.move_chat(connection, job, int(job.text))
                return Outgoing()
            case "reset" | "start":
                log.reset(connection, job)
            case "forget":
                self.inbox.forget(connection, job)
                log.forget(connection, job)
                forget_telegram_user(connection, job.user_id)
        return Outgoing(self.texts[job.kind].format(user_id=job.user_id))

    def _rate(self, connection: sa.Connection, job: Job) -> Outgoing:
        rating = _RATING.fullmatch(job.text)
        stored = rating and log.record_feedback(
            connection, job, int(rating["id"]), 1 if rating["feedback"] == "up" else -1
        )
        return Outgoing(toast=self.texts["rated" if stored else "not_rated"])

    def _explain(self, exchange: sa.Row[Any] | None) -> str:
        why, origins = self.texts["why"], self.texts["origins"]
        if exchange is None:
            return str(why["nothing"])
        lemmas = exchange.lemmas if len(exchange.lemmas) <= SHOWN_LEMMAS else "…" + exchange.lemmas[-SHOWN_LEMMAS:]
        candidates = [
            why["candidate"].format(
                place=place, **one | {"lemmas": " ".join(one["lemmas"]), "origin": origins[one["origin"]]}
            )
            for place, one in enumerate(exchange.candidates, 1)
        ]
        sections = [
            why["lemmas"].format(lemmas=lemmas),
            *(["\n".join([why["candidates"], *candidates])] if candidates else []),
            why["reply"].format(origin=origins[exchange.origin], reply=exchange.reply),
        ]
        return "\n\n".join(sections)
