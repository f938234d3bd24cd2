"""What a request must be before the studio looks at it."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

UPLOADS = "/api/files"
MAX_OTHER_BODY = 2_000_000  # an order holds its mask's strokes
POLICY = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Keeps out other sites, also by a rebound name, and bodies that are too large."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], max_upload: int) -> None:
        self.app, self.hosts, self.max_upload = app, hosts, max_upload

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(POLICY)
            await send(message)

        app = self.app
        if scope["type"] != "lifespan" and (refusal := self._refusal(scope)):
            status, reason = refusal
            is_socket = scope["type"] == "websocket"
            app = WebSocketClose() if is_socket else JSONResponse({"error": reason}, status)
        await app(scope, receive, sending)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        own = f"http://{headers.get('host', '')}"
        try:
            is_known = urlsplit(own).hostname in self.hosts
        except ValueError:
            is_known = False
        if not is_known or headers.get("origin", own) != own:
            return 403, "The studio answers only to its own page."
        if "transfer-encoding" in headers:
            return 411, "A request must state its length."
        limit = self.max_upload if scope["path"] == UPLOADS else MAX_OTHER_BODY
        if int(headers.get("content-length", 0)) > limit:
            return 413, f"This is over the limit of {limit / 1e6:g} MB."
        return None
