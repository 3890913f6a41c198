"""What people decided of documents. A decision belongs to a page, and so outlives its text."""

from typing import Literal

from sqlalchemy import Column, Connection, Integer, Table, Text, select

from pipelines.records import Document, full_text, text_hash
from pipelines.store import pending
from pipelines.store.database import metadata
from pipelines.store.documents import documents
from pipelines.store.pending import Step

Decision = Literal["real", "fake", "exclude"]

decisions = Table(
    "decisions",
    metadata,
    Column("page", Integer, primary_key=True),
    Column("decision", Text, nullable=False),
)

OF_DOCUMENT = decisions.c.page == documents.c.page
DECIDED = select(documents.c.id).where(documents.c.page.in_(select(decisions.c.page)))


def save(db: Connection, document: Document, decision: Decision | None) -> None:
    """Record a decision on a stored document; None takes it back."""
    page = _page(db, document)
    db.execute(decisions.delete().filter_by(page=page))
    if decision:
        db.execute(decisions.insert().values(page=page, decision=decision))
    pending.add_selected(db, Step.JUDGE, select(documents.c.id).filter_by(page=page))


def adopt(db: Connection, document: Document, decision: Decision) -> None:
    """Take over a decision from another corpus, unless one was made in this one."""
    if not db.scalar(select(decisions.c.decision).filter_by(page=_page(db, document))):
        save(db, document, decision)


def decided_ids(db: Connection) -> set[int]:
    return set(db.scalars(DECIDED))


def _page(db: Connection, document: Document) -> int:
    content = text_hash(full_text(document.title, document.text))
    query = select(documents.c.page).filter_by(dataset=document.dataset, key=document.key)
    return int(db.execute(query.filter_by(hash=content)).scalar_one())
