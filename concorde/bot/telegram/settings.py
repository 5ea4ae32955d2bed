"""What the owner chooses, checked before anything starts."""

import hmac
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from concorde.normalizer import ConcordeError

TELEGRAM = "https://api.telegram.org"


@dataclass(frozen=True)
class Settings:
    """How to reach Telegram, and whom to answer."""

    token: str = field(repr=False)
    api_url: str = TELEGRAM
    allowed: frozenset[str] = frozenset()
    """User ids, and user names in lower case. If it is empty, everyone is answered."""
    webhook_url: str | None = None
    webhook_secret: str | None = field(default=None, repr=False)
    host: str = "127.0.0.1"
    port: int = 8080
    delete_webhook: bool = False

    def __post_init__(self) -> None:
        if not self.token:
            raise ConcordeError(
                "TELEGRAM_BOT_TOKEN is not set; get a token from @BotFather and put it in that variable."
            )
        if not re.fullmatch(r"[0-9]+:[A-Za-z0-9_-]+", self.token):
            raise ConcordeError(
                "TELEGRAM_BOT_TOKEN is not a token, which looks like 123456:ABC-xyz; copy it from @BotFather."
            )
        for option, url in (("--api-url", self.api_url), ("--webhook-url", self.webhook_url)):
            if url is not None and not re.fullmatch(r"https?://[^\s/?#]+\S*", url):
                raise ConcordeError(f"{option} is not a web address; start it with https:// or http://.")
        if urlsplit(self.api_url).path.rstrip("/").endswith("/bot"):
            raise ConcordeError("--api-url is the root of a Bot API server; leave /bot off its end.")
        if self.webhook_secret and not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", self.webhook_secret):
            raise ConcordeError(
                "TELEGRAM_WEBHOOK_SECRET has a character that Telegram refuses; use 1-256 of A-Z a-z 0-9 _ -."
            )

    @property
    def secret(self) -> str:
        """What a webhook request must carry. By default it follows from the token, so all processes share it."""
        return self.webhook_secret or hmac.new(self.token.encode(), b"concorde webhook", "sha256").hexdigest()

    def redact(self, text: str) -> str:
        """Text without the token or the webhook's secret. The token's first half is the bot's public id."""
        hidden = self.token.partition(":")[2]
        # A made-up token can be short enough to stand inside ordinary words.
        pattern = hidden if len(hidden) >= 16 else f"(?:(?<=[0-9]:)|(?<=[0-9]%3A)){hidden}"
        text = re.sub(pattern, "[hidden]", text)
        return text.replace(self.secret, "[hidden]") if len(self.secret) >= 16 else text


def parse_allowed(entries: Iterable[str]) -> frozenset[str]:
    """User ids and @names, several to an entry if commas or spaces part them."""
    entries = list(entries)
    names = [name for entry in entries for name in entry.replace(",", " ").split()]
    if entries and not names:
        raise ConcordeError("--allow is empty, which would let everyone in; name a user, or leave the option out.")
    for name in names:
        if not re.fullmatch(r"-?[0-9]+|@?[A-Za-z]\w{2,31}", name):
            raise ConcordeError(f"--allow {name} is not a Telegram user; give a numeric id or an @name.")
    return frozenset(name.removeprefix("@").lower() for name in names)
