"""Who may use the app: this machine alone, or whoever has the token."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlencode

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ki2te.web import limits

COOKIE = "ki2te_session"
HEALTH = "/api/health"
SIGN_IN = "/sign-in"
TOO_LARGE = f"A request may hold at most {limits.BODY_BYTES // 10**6} MB. Send less at a time."
CONTENT_POLICY = (
    # Style attributes carry the lengths of bars.
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
SAFETY_HEADERS = [
    (b"content-security-policy", CONTENT_POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    # With no-referrer, browsers would send the app's own forms with "Origin: null".
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"private, no-cache"),
]


def is_loopback(host: str) -> bool:
    """Whether a name or address can only mean this machine. No name is looked up."""
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def same_secret(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode(errors="replace"))


def session_value(token: str) -> str:
    """What a signed-in browser holds, so that the token itself is never in a cookie."""
    return hmac.new(token.encode(errors="replace"), b"ki2te session", "sha256").hexdigest()


def is_api(scope: Scope) -> bool:
    return str(scope["path"]).startswith(("/api/", "/openapi.json"))


class Guard:
    """Refuses what other sites and strangers send, before any of a request's body is read."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token, self.session = app, token, session_value(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *SAFETY_HEADERS]
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_safely)

    def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        # A site can point its own name at this machine, but it would not have the token.
        if not self.token and not _is_local(headers):
            message = (
                "Without a token, KI2TE answers only as localhost or 127.0.0.1, and not through a "
                "proxy. Open one of those, or set KI2TE_SERVE_TOKEN and start it again."
            )
            return _refuse(request, 400, message)
        if _is_from_another_site(request):
            message = "Another site sent this request. Open KI2TE itself, and try again there."
            return _refuse(request, 403, message)
        is_open = path in (HEALTH, SIGN_IN) or path.startswith("/static/")
        if self.token and not is_open and not self._has_token(request):
            return _ask_for_token(request)
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > limits.BODY_BYTES:
            return _refuse(request, 413, TOO_LARGE)
        return None

    def _has_token(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return same_secret(given.strip(), self.token)
        return same_secret(request.cookies.get(COOKIE, ""), self.session)


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "")
    name, _, port = host.rpartition(":")
    is_proxied = "forwarded" in headers or "x-forwarded-for" in headers
    return is_loopback(name if name and port.isdecimal() else host) and not is_proxied


def _is_from_another_site(request: Request) -> bool:
    headers = request.headers
    origin, host = headers.get("origin"), headers.get("host", "").lower()
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        return True
    follows_link = request.method == "GET" and headers.get("sec-fetch-mode") == "navigate"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_link


def _ask_for_token(request: Request) -> Response:
    if request.method == "GET" and not is_api(request.scope):
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return RedirectResponse(f"{SIGN_IN}?{urlencode({'to': wanted})}", 303)
    message = f"This needs the token. Send 'Authorization: Bearer TOKEN', or open {SIGN_IN}."
    refusal = _refuse(request, 401, message)
    refusal.headers["WWW-Authenticate"] = "Bearer"
    return refusal


def _refuse(request: Request, status: int, message: str) -> Response:
    if is_api(request.scope):
        return JSONResponse({"error": message}, status)
    return PlainTextResponse(message, status)
