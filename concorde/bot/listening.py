"""What the servers share: taking a port, serving on it, reading a request, and stopping on a signal."""

import asyncio
import logging
import signal
import socket
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn
from fastapi import HTTPException, Request
from starlette.types import ASGIApp

from concorde.normalizer import ConcordeError

log = logging.getLogger(__name__)

LARGEST_REQUEST = 1 << 20


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the caller, which stops the server by cancelling it."""
        yield


def listen(host: str, port: int) -> socket.socket:
    """Take a port, so that a clash is reported before anything else starts."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ConcordeError(f"Can't listen on {host}:{port} ({cause}); choose another --host or --port.") from error
    # Connections inherit this. Without it a response's body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until cancelled, and then finish the requests in hand. Addresses can hold secrets, so none is logged."""
    config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=5)
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        await asyncio.shield(serving)
    finally:
        server.should_exit = True
        await serving


async def read_body(request: Request) -> bytes:
    """A request's body, refused as soon as it is known to be too large."""
    body, announced = bytearray(), int(request.headers.get("content-length", 0))
    async for chunk in request.stream():
        body += chunk
        if max(announced, len(body)) > LARGEST_REQUEST:
            raise HTTPException(413, f"A request may have {LARGEST_REQUEST:,} bytes.")
    return bytes(body)


def run_until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """Run a server until Ctrl-C or SIGTERM cancels it."""

    async def main() -> None:
        running = asyncio.create_task(work)
        with suppress(NotImplementedError):  # Windows has only Ctrl-C, which asyncio handles itself
            for stop in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(stop, running.cancel)
        with suppress(asyncio.CancelledError):
            await running
        log.info("Stopped.")

    asyncio.run(main())
