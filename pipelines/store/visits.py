"""The pages that crawls have asked for, and what came of each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date

from sqlalchemy import Boolean, Column, Connection, Date, Integer, Table, Text, select

from pipelines.store.database import IN_LIMIT, metadata

visits = Table(
    "visits",
    metadata,
    Column("site", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("changed", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("topic", Text),
    Column("published", Date),
    Column("attempts", Integer, nullable=False),
    Column("unfinished", Boolean, nullable=False),
    sqlite_with_rowid=False,
)


@dataclass(frozen=True, slots=True)
class Visit:
    site: str
    key: str
    url: str
    changed: str  # the sitemap's lastmod at the time, or ""
    outcome: str  # "stored", or why not
    topic: str | None
    published: date | None
    attempts: int  # runs in a row that ended in this outcome
    # Its crawl never reached the end, so a rerun counts it towards the site's limit.
    unfinished: bool = True


def save(db: Connection, batch: Iterable[Visit]) -> None:
    names = [field.name for field in fields(Visit)]
    if rows := [{name: getattr(visit, name) for name in names} for visit in batch]:
        db.execute(visits.insert().prefix_with("OR REPLACE"), rows)


def any_at(db: Connection, site: str) -> bool:
    return db.scalar(select(visits.c.key).filter_by(site=site).limit(1)) is not None


def find(db: Connection, site: str, keys: Sequence[str]) -> Iterator[Visit]:
    for start in range(0, len(keys), IN_LIMIT):
        wanted = visits.c.key.in_(keys[start : start + IN_LIMIT])
        yield from (
            Visit(*row) for row in db.execute(select(visits).filter_by(site=site).where(wanted))
        )


def at_site(db: Connection, site: str) -> Iterator[Visit]:
    return (Visit(*row) for row in db.execute(select(visits).filter_by(site=site)))


def has_other_topic(db: Connection, sites: Iterable[str], topic: str | None) -> bool:
    """Whether pages of these sites were stored for a topic that isn't `topic`."""
    query = select(visits.c.key).filter_by(outcome="stored").limit(1)
    query = query.where(visits.c.topic.is_not(None), visits.c.topic.is_distinct_from(topic))
    return any(db.scalar(query.filter_by(site=site)) for site in sites)


def finish(db: Connection, sites: Iterable[str]) -> None:
    """A crawl of these sites has ended, so the next one has its whole limit."""
    for site in sites:
        db.execute(visits.update().filter_by(site=site, unfinished=True).values(unfinished=False))
