"""The lines of each site's articles, as hashes, and which of them are boilerplate."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
    select,
)

from pipelines.store.database import metadata
from pipelines.store.documents import documents
from pipelines.store.pending import among

Site = tuple[str, str]  # a data set, and a site in it

page_lines = Table(
    "page_lines",
    metadata,
    Column("document_id", ForeignKey("documents.id"), primary_key=True),
    Column("size", Integer, nullable=False),
    Column("hashes", LargeBinary, nullable=False),  # little-endian int64
)

boilerplate = Table(
    "boilerplate",
    metadata,
    Column("dataset", Text, primary_key=True),
    Column("site", Text, primary_key=True),
    Column("line", Integer, primary_key=True),
    sqlite_with_rowid=False,
)


def by_site(db: Connection, ids: Iterable[int]) -> dict[Site | None, list[int]]:
    """Sort documents by site. Claims, and articles of no known site, come under None."""
    query = select(*documents.c["id", "dataset", "site", "kind"]).where(among(documents.c.id, ids))
    found: dict[Site | None, list[int]] = {}
    for document_id, dataset, site, kind in db.execute(query):
        place = (dataset, site) if site and kind == "article" else None
        found.setdefault(place, []).append(document_id)
    return found


def pages(db: Connection, site: Site) -> Sequence[Any]:
    """Every article of a site; `size` and `hashes` are None until its lines are saved."""
    query = select(*documents.c["id", "page", "hash"], *page_lines.c["size", "hashes"])
    query = query.filter_by(dataset=site[0], site=site[1], kind="article")
    return db.execute(query.outerjoin(page_lines)).all()


def save_pages(db: Connection, by_id: Mapping[int, tuple[int, bytes]]) -> None:
    rows = [{"document_id": key, "size": row[0], "hashes": row[1]} for key, row in by_id.items()]
    if rows:
        db.execute(page_lines.insert().prefix_with("OR REPLACE"), rows)


def boilerplate_of(db: Connection, site: Site) -> set[int]:
    return set(db.scalars(select(boilerplate.c.line).filter_by(dataset=site[0], site=site[1])))


def mark(db: Connection, site: Site, is_boilerplate: Mapping[int, bool]) -> None:
    if not is_boilerplate:
        return
    where = {"dataset": site[0], "site": site[1]}
    known = among(boilerplate.c.line, is_boilerplate)
    db.execute(boilerplate.delete().filter_by(**where).where(known))
    if rows := [where | {"line": line} for line, marked in is_boilerplate.items() if marked]:
        db.execute(boilerplate.insert(), rows)
