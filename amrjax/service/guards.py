"""Refuses a request that is too large, or that another site's page has sent."""

import ipaddress
from urllib.parse import urlsplit

from fastapi import HTTPException
from fastapi.datastructures import Headers
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 1_000_000
_TOO_LARGE = f"the request is over the limit of {MOST_BYTES:,} bytes"


def is_loopback(host: str) -> bool:
    """Returns whether a host's name or address can only be this machine."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guards:
    """An ASGI middleware. On loopback, it keeps out other sites, even after DNS rebinding."""

    def __init__(self, app: ASGIApp, is_local: bool) -> None:
        self._app, self._is_local = app, is_local

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._refusal(Headers(scope=scope))):
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        size = 0

        async def counted() -> Message:  # A chunked body states no length.
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MOST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        return await self._app(scope, counted, send)

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "")
        if self._is_local and not _names_this_machine(host):
            return 403, "the Host is not this machine"
        if self._is_local and headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "the Origin is another site"
        return (413, _TOO_LARGE) if int(headers.get("content-length", 0)) > MOST_BYTES else None


def _names_this_machine(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
