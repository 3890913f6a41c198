"""The site lists."""

from collections.abc import Iterable
from dataclasses import asdict

from sqlalchemy import Column, Connection, Table, Text, select

from pipelines.sites import SiteEntry, SiteIndex
from pipelines.store.database import metadata

sites = Table(
    "sites",
    metadata,
    Column("site", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("list_name", Text, primary_key=True),
    Column("label", Text, primary_key=True),
    Column("start_url", Text),
)


def add(db: Connection, entries: Iterable[SiteEntry]) -> None:
    if rows := [asdict(entry) for entry in entries]:
        db.execute(sites.insert().prefix_with("OR REPLACE"), rows)


def read(db: Connection) -> list[SiteEntry]:
    rows = db.execute(select(sites).order_by(*sites.primary_key)).mappings()
    return [SiteEntry(**row) for row in rows]


def index(db: Connection) -> SiteIndex:
    return SiteIndex(read(db))
