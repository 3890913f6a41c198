"""Articles and claims as they were extracted, with their fact-checks. Text is never altered."""

from collections.abc import Iterable
from dataclasses import asdict, fields

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Date,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from pipelines.records import Document, full_text, text_hash
from pipelines.store.database import metadata

documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("dataset", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("hash", LargeBinary, nullable=False),
    Column("kind", Text, nullable=False),
    Column("url", Text),
    Column("canonical_url", Text),
    Column("site", Text),
    Column("authors", JSON, nullable=False),
    Column("published", Date),
    Column("language", Text),
    Column("label", Text),
    Column("basis", Text, nullable=False),
    Column("label_source", Text),
    Column("topic", Text),
    Column("source", Text, nullable=False),
    Column("origin", Text),
    Column("fetched_at", DateTime, nullable=False),
    Column("title", Text),
    # Last, so that SQLite can read the other columns without walking through it.
    Column("text", Text, nullable=False),
    # A page whose text has changed is a new document beside the old one.
    UniqueConstraint("dataset", "key", "hash"),
)

reviews = Table(
    "reviews",
    metadata,
    Column("document_id", ForeignKey("documents.id"), primary_key=True),
    Column("hash", LargeBinary, primary_key=True),
    Column("rating", Text, nullable=False),
    Column("publisher", Text),
    Column("url", Text),
    Column("title", Text),
    Column("published", Date),
)

FACTS = [field.name for field in fields(Document) if field.name != "reviews"]


def add(db: Connection, batch: Iterable[Document]) -> int:
    """Store the documents that are new, and any new reviews. Returns how many documents were."""
    batch = list(batch)
    if not batch:
        return 0
    rows = [
        {name: getattr(document, name) for name in FACTS}
        | {"hash": text_hash(full_text(document.title, document.text))}
        for document in batch
    ]
    added = db.execute(insert(documents).on_conflict_do_nothing(), rows).rowcount
    for document, row in zip(batch, rows, strict=True):
        if document.reviews:
            identity = {name: row[name] for name in ("dataset", "key", "hash")}
            document_id = db.scalar(select(documents.c.id).filter_by(**identity))
            review_rows = [
                asdict(review)
                | {
                    "document_id": document_id,
                    "hash": text_hash(f"{review.url or review.publisher}\n{review.rating}"),
                }
                for review in document.reviews
            ]
            db.execute(insert(reviews).on_conflict_do_nothing(), review_rows)
    return added
