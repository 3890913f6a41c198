"""Finding fact-checked claims by their words. Claims are short, so SQLite's own index will do."""

from collections.abc import Iterable
from dataclasses import fields

from sqlalchemy import Connection, column, select, table

from pipelines.records import Review
from pipelines.store.documents import documents, reviews

# An FTS5 index, made by the first migration and filled by a trigger.
claim_words = table("claim_words", column("rowid"), column("text"), column("rank"))
REVIEW_FACTS = [field.name for field in fields(Review)]


def search(db: Connection, words: Iterable[str], limit: int) -> dict[str, list[Review]]:
    """The fact-checked claims that best match any of the words, each with its reviews."""
    # In quotes, a word is never taken for one of FTS5's operators.
    wanted = " OR ".join('"{}"'.format(word.replace('"', "")) for word in words)
    if not wanted:
        return {}
    best = (
        select(claim_words.c.rowid)
        .where(claim_words.c.text.match(wanted))
        .order_by(claim_words.c.rank)
        .limit(limit)
    )
    query = (
        select(documents.c.text, *reviews.c[*REVIEW_FACTS])
        .join_from(reviews, documents)
        .where(reviews.c.document_id.in_(best))
        .order_by(reviews.c.published.desc(), reviews.c.url)
    )
    found: dict[str, list[Review]] = {}
    for claim, *review in db.execute(query):
        found.setdefault(claim, []).append(Review(*review))
    return found


def any_reviewed(db: Connection) -> bool:
    return db.scalar(select(reviews.c.document_id).limit(1)) is not None
