"""The API's manual, drawn from its OpenAPI document."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from ki2te.web.pages.common import page

router = APIRouter()


@router.get("/docs")
def api_docs(request: Request) -> Response:
    return page(request, "api_docs.html", spec=request.app.openapi())
