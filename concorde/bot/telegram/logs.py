"""Logging that never shows the token.

The token is in every request's URL, so httpx logs it, python-telegram-bot logs it, and exceptions quote it.
Everything on its way to standard error therefore goes through one formatter, tracebacks and warnings included.
"""

import logging
import sys
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


class RedactingFormatter(logging.Formatter):
    """Formats a record, with its traceback, and then takes the secrets out."""

    def __init__(self, redact: Callable[[str], str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self.redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self.redact(super().format(record))


def start_logging(level: str, redact: Callable[[str], str]) -> None:
    """Log at `level`. The libraries' own chatter, which quotes users' messages, is shown only at debug."""
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(redact))
    threshold = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(
        handlers=[handler], level=threshold if level == "debug" else max(threshold, logging.WARNING), force=True
    )
    logging.getLogger("concorde").setLevel(threshold)
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: log.critical("Unexpected error.", exc_info=error)
    threading.excepthook = lambda caught: log.critical("Unexpected error.", exc_info=caught.exc_value)
    sys.unraisablehook = lambda caught: log.error("Unexpected error.", exc_info=caught.exc_value)
