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


def save(db: Connection, document: Document, decision: Decision | None) -> None:
    """Record a decision on a stored document; None takes it back."""
    same_key = select(documents.c.id).filter_by(dataset=document.dataset, key=document.key)
    stored = same_key.filter_by(hash=text_hash(full_text(document.title, document.text)))
    page = db.execute(stored.with_only_columns(documents.c.page)).scalar_one()
    db.execute(decisions.delete().filter_by(page=page))
    if decision:
        db.execute(decisions.insert().values(page=page, decision=decision))
    pending.add_selected(db, Step.JUDGE, same_key)
