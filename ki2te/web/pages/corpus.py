"""Corpus: what was collected, and each document with what became of it."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field

from ki2te.web import limits
from ki2te.web.desk import Unavailable
from ki2te.web.pages.common import desk_of, page
from pipelines import review
from pipelines.clean import is_stale
from pipelines.corpus import EMPTY
from pipelines.stats import REASONS, stats
from pipelines.store import Store, judgements

router = APIRouter()
SITES_SHOWN = 25
PAGE_SIZE = 25

DocumentId = Annotated[int, Path(ge=0, le=limits.LARGEST_ID)]
# Where each page so far began, so that there is a way back as well as on.
Trail = list[Annotated[int, Field(ge=0, le=limits.LARGEST_ID)]]
Words = Annotated[str, Field(max_length=limits.QUERY_CHARACTERS)]


class Search(BaseModel):
    q: Words = ""
    dataset: Words = ""
    status: Words = ""
    label: Words = ""
    site: Words = ""
    before: Trail = []


@router.get("/corpus")
def overview(request: Request, dataset: str = "", all_sites: bool = False) -> Response:
    store = desk_of(request).store()
    most = None if all_sites else SITES_SHOWN
    found = stats(store, dataset or None, sites=most and most + 1, catch_up=False)
    return page(
        request,
        "corpus.html",
        stats=found,
        sites=found.by_site[:most],
        dataset=dataset,
        datasets=_datasets(store),
        is_stale=is_stale(store),
        reasons=REASONS,
        empty=EMPTY,
    )


@router.get("/corpus/documents")
def documents(request: Request, search: Annotated[Search, Query()]) -> Response:
    store = desk_of(request).store()
    datasets = _datasets(store)
    if not datasets:
        raise Unavailable(EMPTY)
    filters = search.model_dump(exclude={"q", "before"})
    before = search.before[-1] if search.before else None
    return page(
        request,
        "documents.html",
        listing=review.browse(store, search.q, **filters, before=before, limit=PAGE_SIZE),
        search=search,
        chosen=filters | {"q": search.q},
        datasets=datasets,
        reasons=REASONS,
    )


@router.get("/corpus/documents/{document_id}")
def document(request: Request, document_id: DocumentId) -> Response:
    store = desk_of(request).store()
    found = review.document(store, document_id)
    if found is None:
        raise HTTPException(404, f"The corpus has no document {document_id}.")
    copies = review.copies(store, found)
    return page(request, "document.html", document=found, copies=copies, reasons=REASONS)


def _datasets(store: Store) -> list[str]:
    with store.read() as db:
        return judgements.datasets(db)
