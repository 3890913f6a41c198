"""What paper search keeps in the corpus: a log of changes to papers, and sketches of vectors."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import (
    Column,
    Connection,
    Integer,
    LargeBinary,
    Table,
    Text,
    func,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from pipelines.records import Paper
from pipelines.store.database import metadata
from pipelines.store.papers import FACTS, USABLE, papers

# Triggers fill this, so no way of writing papers can leave an index behind unnoticed.
paper_changes = Table(
    "paper_changes",
    metadata,
    Column("change", Integer, primary_key=True),
    Column("number", Integer, nullable=False),
    # Random, which tells this history from that of another corpus or of a restored copy.
    Column("stamp", Integer, nullable=False),
)

# The signs of papers' vectors, a row for each batch of changes: a thirty-second of their size.
paper_sketches = Table(
    "paper_sketches",
    metadata,
    Column("encoder", Text, primary_key=True),
    Column("through", Integer, primary_key=True),  # the last change that the batch covers
    Column("numbers", LargeBinary, nullable=False),  # little-endian int64
    Column("bits", LargeBinary, nullable=False),
)


class Mark(NamedTuple):
    """A place in the log."""

    change: int = 0
    stamp: int = 0


class Change(NamedTuple):
    """A paper as it is now. It has no title if it has been removed or set aside."""

    change: int
    stamp: int
    number: int
    title: str | None
    abstract: str | None


class Sketches(NamedTuple):
    through: int
    numbers: bytes
    bits: bytes


MARKS = select(paper_changes.c.change, paper_changes.c.stamp)


def latest(db: Connection) -> Mark:
    row = db.execute(MARKS.order_by(paper_changes.c.change.desc()).limit(1)).first()
    return Mark(*row or ())


def in_history(db: Connection, mark: Mark) -> bool:
    return db.execute(MARKS.filter_by(**mark._asdict())).first() is not None


def changes(db: Connection, after: int, limit: int) -> list[Change]:
    query = (
        select(*paper_changes.c["change", "stamp", "number"], *papers.c["title", "abstract"])
        .outerjoin(papers, (papers.c.number == paper_changes.c.number) & USABLE)
        .where(paper_changes.c.change > after)
        .order_by(paper_changes.c.change)
        .limit(limit)
    )
    return [Change(*row) for row in db.execute(query)]


def any_usable(db: Connection) -> bool:
    return db.scalar(select(papers.c.number).where(USABLE).limit(1)) is not None


def usable(db: Connection, numbers: Sequence[int]) -> dict[int, Paper]:
    query = select(papers.c.number, *papers.c[*FACTS]).where(papers.c.number.in_(numbers), USABLE)
    return {row[0]: Paper(**dict(zip(FACTS, row[1:], strict=True))) for row in db.execute(query)}


def usable_with_id(db: Connection, paper_id: str | None) -> Paper | None:
    query = select(*papers.c[*FACTS]).where(papers.c.id == paper_id, USABLE)
    row = db.execute(query).mappings().first()
    return Paper(**row) if row else None


def sketched_through(db: Connection, encoder: str) -> int:
    query = select(func.max(paper_sketches.c.through)).filter_by(encoder=encoder)
    return db.scalar(query) or 0


def sketches(db: Connection, encoder: str, after: int) -> list[Sketches]:
    query = (
        select(*paper_sketches.c[*Sketches._fields])
        .where(paper_sketches.c.encoder == encoder, paper_sketches.c.through > after)
        .order_by(paper_sketches.c.through)
    )
    return [Sketches(*row) for row in db.execute(query)]


def add_sketches(db: Connection, encoder: str, after: int, batch: Sketches) -> None:
    """Store the batch that follows the change `after`, unless another process got there first."""
    if sketched_through(db, encoder) == after:
        db.execute(insert(paper_sketches), {"encoder": encoder, **batch._asdict()})
