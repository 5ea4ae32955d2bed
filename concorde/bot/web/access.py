"""Who may use the chat page and the API."""

import base64
import hmac
import ipaddress
from contextlib import suppress
from dataclasses import dataclass, field

from fastapi import HTTPException, Request

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


def is_loopback(host: str | None) -> bool:
    """Whether a name or an address can only mean this machine."""
    with suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"


@dataclass(frozen=True)
class Gate:
    """With a key, everyone needs it. Without one, only this machine's own programs get in."""

    host: str
    key: str | None = field(default=None, repr=False)

    def check(self, request: Request) -> None:
        """Refuse a request that may not come in."""
        if self.key:
            if not hmac.compare_digest(_offered_key(request), self.key.encode()):
                # A browser answers this by asking for a password, which is the key.
                raise HTTPException(
                    401, "The API key is missing or wrong.", {"WWW-Authenticate": 'Basic realm="Concorde"'}
                )
        # A proxy, or a web page whose name was pointed at 127.0.0.1, also arrives on loopback.
        elif not (is_loopback(self.host) and is_loopback(request.url.hostname)) or any(
            map(request.headers.get, _PROXY_HEADERS)
        ):
            raise HTTPException(
                401, "Chat and the API need a key at this address; start the server with CONCORDE_API_KEY set."
            )


def _offered_key(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1")
