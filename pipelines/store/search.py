"""Finding documents by their words and judgements, a page at a time."""

from collections.abc import Iterable, Mapping

from sqlalchemy import DDL, Connection, column, event, func, literal_column, select, table

from pipelines.store.database import metadata
from pipelines.store.decisions import DECIDED
from pipelines.store.documents import documents
from pipelines.store.judgements import judgements
from pipelines.store.pending import among
from pipelines.store.readings import copies, readings

# It holds neither the text nor word positions, which makes it a tenth of the documents' size.
event.listen(
    metadata,
    "after_create",
    DDL(
        "CREATE VIRTUAL TABLE document_words USING fts5(words, content='', detail=none, "
        "columnsize=0, tokenize='porter unicode61 remove_diacritics 2')"
    ),
)
# Fewer, larger merges: indexing takes a quarter less time, and searching no longer.
for _option in ("'hashsize', 16000000", "'automerge', 16"):
    _tune = f"INSERT INTO document_words (document_words, rank) VALUES ({_option})"
    event.listen(metadata, "after_create", DDL(_tune))
document_words = table("document_words", column("rowid"), column("words"))


def index(db: Connection, ids: Iterable[int]) -> None:
    """Index those of the documents that have no reading yet. Their text never changes."""
    words = func.coalesce(documents.c.title, "") + " " + documents.c.text
    new = select(documents.c.id, words).outerjoin(readings).where(among(documents.c.id, ids))
    new = new.where(readings.c.document_id.is_(None)).order_by(documents.c.id)
    db.execute(document_words.insert().from_select(["rowid", "words"], new))


def find(
    db: Connection,
    words: list[str],
    allowed: Mapping[str, list[str]],
    before: int | None,
    limit: int,
    decided: bool,
) -> list[int]:
    """Ids below `before`, falling, with all `words` and an allowed value in each named column."""
    position = document_words.c.rowid if words else judgements.c.document_id
    query = select(position).order_by(position.desc()).limit(limit)
    if words:
        match = literal_column("document_words").match(" ".join(f'"{word}"' for word in words))
        query = query.join(judgements, judgements.c.document_id == position).where(match)
    if decided:
        query = query.where(judgements.c.document_id.in_(DECIDED))
    if before is not None:
        query = query.where(position < max(min(before, 2**62), 0))
    for name, values in allowed.items():
        query = query.where(judgements.c[name].in_(values))
    return list(db.scalars(query))


def with_key(db: Connection, datasets: Iterable[str], key: str) -> list[int]:
    query = select(documents.c.id).filter_by(key=key).where(among(documents.c.dataset, datasets))
    return list(db.scalars(query))


def in_story(db: Connection, story: int, limit: int) -> list[int]:
    return list(db.scalars(select(copies.c.document_id).filter_by(story=story).limit(limit)))
