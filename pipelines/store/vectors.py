"""Cached vectors, by encoder and text."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import Column, Connection, LargeBinary, Table, Text, select

from pipelines.store.database import IN_LIMIT, metadata

vectors = Table(
    "vectors",
    metadata,
    Column("encoder", Text, primary_key=True),
    Column("text_hash", LargeBinary, primary_key=True),
    Column("vector", LargeBinary, nullable=False),  # little-endian float32
)


def find(db: Connection, encoder: str, hashes: Sequence[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """The text hash and vector of each text that is cached."""
    for start in range(0, len(hashes), IN_LIMIT):
        wanted = vectors.c.text_hash.in_(hashes[start : start + IN_LIMIT])
        query = select(vectors.c.text_hash, vectors.c.vector).filter_by(encoder=encoder)
        yield from db.execute(query.where(wanted))


def add(db: Connection, encoder: str, by_hash: Mapping[bytes, bytes]) -> None:
    rows = [{"encoder": encoder, "text_hash": key, "vector": by_hash[key]} for key in by_hash]
    db.execute(vectors.insert().prefix_with("OR IGNORE"), rows)
