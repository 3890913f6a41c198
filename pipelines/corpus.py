"""Choosing documents from the store, for export and for training."""

from collections.abc import Iterator
from dataclasses import replace

from pipelines.errors import UserError
from pipelines.store import Store, judgements
from pipelines.store.judgements import Judged, Selection


def select(store: Store, selection: Selection) -> Iterator[Judged]:
    """Stream the chosen documents, in an order that doesn't depend on when they arrived."""
    with store.read() as db:
        yield from judgements.read(db, selection)


def training_set(store: Store, selection: Selection) -> list[Judged]:
    """Labelled documents of one data set and one kind, with both classes present."""
    with store.read() as db:
        names = judgements.datasets(db)
    if not names:
        raise UserError("The corpus has no documents. Add some with: ki2te import recovery")
    dataset = selection.dataset or (names[0] if len(names) == 1 else "news")
    chosen = select(store, replace(selection, dataset=dataset))
    return [document for document in chosen if document.label]
