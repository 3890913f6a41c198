"""Signing a browser in with the token."""

from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import RedirectResponse, Response

from ki2te.web.access import COOKIE, SIGN_IN, same_secret, session_value
from ki2te.web.pages.common import desk_of, page, within_app

router = APIRouter()
SIGNED_IN_SECONDS = 30 * 24 * 3600


@router.get(SIGN_IN)
async def ask(request: Request, to: str = "/") -> Response:
    if not desk_of(request).settings.serve_token:
        return RedirectResponse("/", 303)
    return page(request, "sign_in.html", to=to, refused=False)


@router.post(SIGN_IN)
async def sign_in(
    request: Request, token: Annotated[str, Form()] = "", to: Annotated[str, Form()] = "/"
) -> Response:
    wanted = desk_of(request).settings.serve_token
    if not same_secret(token.strip(), wanted):
        return page(request, "sign_in.html", 401, to=to, refused=True)
    reply = RedirectResponse(within_app(to), 303)
    secure = request.headers.get("origin", "").startswith("https://")
    reply.set_cookie(COOKIE, session_value(wanted), SIGNED_IN_SECONDS, httponly=True, secure=secure)
    return reply


@router.post("/sign-out")
async def sign_out() -> Response:
    reply = RedirectResponse(SIGN_IN, 303)
    reply.delete_cookie(COOKIE)
    return reply
