"""Review: the labels that the model disputes, and what a person decides of each."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Form, HTTPException, Query, Request
from fastapi.responses import JSONResponse, RedirectResponse, Response

from ki2te.models.about import Dispute
from ki2te.web import limits
from ki2te.web.pages.common import desk_of, page, within_app
from ki2te.web.pages.corpus import DocumentId, Trail
from ki2te.web.render import fingerprint
from pipelines import review
from pipelines.records import full_text, text_hash
from pipelines.stats import REASONS
from pipelines.store import Store
from pipelines.store.judgements import USABLE, Judged

router = APIRouter()
PAGE_SIZE = 20
OUT_OF_DATE = "The corpus has changed since that page was opened. Reload it, and decide again."


class Case(NamedTuple):
    rank: int  # among the model's disputes, which stay put as they are decided
    document: Judged
    p_fake: float


@router.get("/review")
def queue(
    request: Request, start: Annotated[int, Query(ge=0, le=limits.LARGEST_ID)] = 0
) -> Response:
    desk = desk_of(request)
    store, model = desk.store(), desk.model()
    disputes = model.disputed()
    cases = list(islice(_open_cases(store, disputes, start), PAGE_SIZE + 1))
    return page(
        request,
        "review.html",
        cases=cases[:PAGE_SIZE],
        next_start=cases[PAGE_SIZE].rank if len(cases) > PAGE_SIZE else None,
        start=start,
        disputed=len(disputes),
        about=model.about,
        reasons=REASONS,
    )


@router.get("/review/decided")
def decided(request: Request, before: Annotated[Trail, Query()] = []) -> Response:  # noqa: B006
    store, last = desk_of(request).store(), before[-1] if before else None
    listing = review.browse(store, decided=True, before=last, limit=PAGE_SIZE)
    return page(request, "decided.html", listing=listing, before=before, reasons=REASONS)


@router.post("/review/{document_id}")
def decide(
    request: Request,
    document_id: DocumentId,
    seen: str,
    decision: Annotated[Literal["real", "fake", "exclude", "undo"], Form()],
    back: Annotated[str, Form()] = "/review",
) -> Response:
    store = desk_of(request).store()
    # The corpus may have been replaced since the page was shown, and ids start again in each.
    stored = review.document(store, document_id)
    if stored is None or fingerprint(stored) != seen:
        raise HTTPException(409, OUT_OF_DATE)
    document = review.decide(store, document_id, decision)
    if request.headers.get("accept") == "application/json":
        return JSONResponse({"decision": document.decision})
    return RedirectResponse(within_app(back), 303)


def _open_cases(store: Store, disputes: Sequence[Dispute], start: int) -> Iterator[Case]:
    """The disputes from rank `start` on that still stand in this corpus, and await a person."""
    decided = review.decided_ids(store)
    ranks = (r for r in range(start, len(disputes)) if disputes[r].document_id not in decided)
    while batch := {disputes[rank].document_id: rank for rank in islice(ranks, PAGE_SIZE + 1)}:
        for document in review.documents(store, batch):
            dispute = disputes[rank := batch[document.id]]
            is_same = (
                text_hash(full_text(document.facts.title, document.facts.text)) == dispute.hash
            )
            if is_same and document.status == USABLE and document.label == dispute.label:
                yield Case(rank, document, dispute.p_fake)
