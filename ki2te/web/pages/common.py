"""What every page needs."""

from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse

from ki2te.web.desk import Desk
from ki2te.web.render import render
from ki2te.web.work import work_of


def page(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    has_token = bool(desk_of(request).settings.serve_token)
    html = render(template, path=request.scope["path"], has_token=has_token, url=url, **values)
    return HTMLResponse(html.encode(errors="replace"), status)


def desk_of(request: Request) -> Desk:
    return work_of(request).desk


def url(path: str, **query: object) -> str:
    """An address in the app, without the parameters that are empty."""
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def within_app(address: str) -> str:
    """Where a form may send the browser next: to a page of the app, never to another site."""
    is_ours = address.startswith("/") and not address.startswith(("//", "/\\"))
    return address if is_ours and address.isprintable() else "/"
