"""What keeps other sites, and requests of any size or shape, away from the table."""

import re
from typing import TypeVar

import msgspec
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

Body = TypeVar("Body")

ADDRESS = "127.0.0.1"
MOST_BYTES = 256 * 1024
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # an upgrade must not meet the old page's scripts
}
_TOO_LONG = re.compile(r"Expected `(str|array)` of length <= (\d+) - at .*\.(\w+)(\[.*\])?`")


class LocalOnly:
    """Refuses a foreign `Host`, as DNS rebinding sends, and any `Origin` but the page's own."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(Headers(scope=scope))
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)


def _refusal(headers: Headers) -> str | None:
    host = headers.get("host", "").lower()
    name, colon, port = host.partition(":")  # any port, since a tunnel may change it
    if name not in (ADDRESS, "localhost") or (colon and not port.isdecimal()):
        return f"the Host must be {ADDRESS} or localhost"
    if any(origin.lower() != f"http://{host}" for origin in headers.getlist("origin")):
        return "the Origin must be this server's own page"
    return None


async def read_body(request: Request, kind: type[Body]) -> Body:
    too_large = HTTPException(413, f"the request is larger than {MOST_BYTES // 1024} KiB")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    if request.headers.get("content-type", "").partition(";")[0].lower() != "application/json":
        raise HTTPException(415, "the request's Content-Type must be application/json")
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BYTES:
                raise too_large
        return msgspec.json.decode(body, type=kind)
    except ClientDisconnect:
        raise HTTPException(400, "the request was cut off") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if limit := _TOO_LONG.fullmatch(str(error)):
            what = f"one of the {limit[3]}" if limit[4] else f"the {limit[3]}"
            most = f"{int(limit[2]):,} {'characters' if limit[1] == 'str' else 'in all'}"
            raise HTTPException(400, f"too long: the limit for {what} is {most}") from None
        raise HTTPException(400, f"the request is malformed: {error!s:.200}") from None
