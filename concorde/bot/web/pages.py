"""Rendering a page in the visitor's language."""

import re
from collections.abc import Collection
from typing import Any

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("concorde.bot.web"), autoescape=True, undefined=jinja2.StrictUndefined
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",  # an assessor's address is their password
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def render(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """A page that runs only our own scripts and is never cached."""
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), status, _HEADERS)


def choose_language(request: Request, known: Collection[str], default: str) -> str:
    """The language in the address, or else the browser's first that we have."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]{2})\b", request.headers.get("accept-language", "").lower())
    return next(
        (lang for lang in (request.query_params.get("lang"), *accepted, default) if lang and lang in known), "en"
    )
