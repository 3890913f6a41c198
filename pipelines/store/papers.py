"""Reference papers."""

from collections.abc import Iterable, Iterator
from dataclasses import fields

from sqlalchemy import Boolean, Column, Connection, Date, Integer, Table, Text, func, select
from sqlalchemy.dialects.sqlite import insert
from xxhash import xxh32_intdigest

from pipelines.records import Paper
from pipelines.store.database import metadata
from pipelines.topics import Topic

papers = Table(
    "papers",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    # A fixed pseudo-random order, so that a sample barely changes as papers arrive.
    Column("shuffle", Integer, nullable=False, index=True),
    Column("set_aside", Text),  # why it is never evidence, such as "retracted"
    Column("doi", Text),
    Column("pmid", Text),
    Column("url", Text),
    Column("journal", Text),
    Column("published", Date),
    Column("preprint", Boolean, nullable=False),
    Column("source", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("abstract", Text, nullable=False),
)
FACTS = [field.name for field in fields(Paper)]
USABLE = papers.c.set_aside.is_(None)


def add(db: Connection, batch: Iterable[Paper]) -> int:
    """Store papers, and return how many were new."""
    rows = [
        {name: getattr(paper, name) for name in FACTS}
        | {"shuffle": xxh32_intdigest(paper.id.encode())}
        for paper in batch
    ]
    return db.execute(insert(papers).on_conflict_do_nothing(), rows).rowcount if rows else 0


def count(db: Connection) -> int:
    return db.execute(select(func.count()).select_from(papers).where(USABLE)).scalar_one()


def shuffled(db: Connection) -> Iterator[Paper]:
    query = select(*papers.c[*FACTS]).where(USABLE).order_by(papers.c.shuffle)
    return (Paper(**row) for row in db.execute(query).mappings())


def pool(db: Connection, topic: Topic, limit: int) -> list[Paper]:
    """A repeatable sample of usable papers, those on the topic first."""
    on_topic: list[Paper] = []
    others: list[Paper] = []
    for paper in shuffled(db):
        if topic.matches(paper.text):
            on_topic.append(paper)
            if len(on_topic) == limit:
                break
        elif len(others) < limit:
            others.append(paper)
    return (on_topic + others)[:limit]


def retracted(db: Connection, shown: Iterable[Paper]) -> set[str]:
    """The ids of those papers, perhaps from a model trained long ago, now known as retracted."""
    ids = [paper.id for paper in shown]
    return set(db.scalars(select(papers.c.id).where(papers.c.id.in_(ids), ~USABLE)))
