"""What is derived for each document: its label, its cleaned text, and whether it is usable."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Column, Connection, ForeignKey, Integer, Table, Text, func, select

from pipelines.records import Basis, Document, Kind, Label, Review, full_text
from pipelines.store.database import metadata
from pipelines.store.documents import FACTS, documents, reviews

USABLE = "usable"

judgements = Table(
    "judgements",
    metadata,
    Column("document_id", ForeignKey("documents.id"), primary_key=True),
    Column("status", Text, nullable=False),
    Column("label", Text),
    Column("basis", Text),
    Column("label_source", Text),
    Column("duplicate_group", Integer, nullable=False),
    Column("clean_text", Text),  # null where cleaning changed nothing
)


@dataclass(frozen=True, slots=True)
class Judged:
    """A stored document with what was derived from it."""

    id: int
    facts: Document
    status: str  # USABLE, or why it was set aside
    label: Label | None
    basis: Basis | None
    label_source: str | None
    duplicate_group: int  # copies of one story share it
    clean_text: str

    @property
    def full_text(self) -> str:
        return full_text(self.facts.title, self.clean_text)


@dataclass(frozen=True)
class Selection:
    """Which documents to read. Dates are publication dates, and both ends are included."""

    dataset: str | None = None
    subset: str | None = None  # filtered, vaccine or transmission
    kind: Kind | None = None
    sites: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    include_set_aside: bool = False


def datasets(db: Connection) -> list[str]:
    return list(db.scalars(select(documents.c.dataset).distinct().order_by(documents.c.dataset)))


def replace(db: Connection, rows: list[dict[str, Any]]) -> None:
    if rows:
        db.execute(judgements.insert().prefix_with("OR REPLACE"), rows)


def read(db: Connection, selection: Selection) -> Iterator[Judged]:
    derived = judgements.c
    query = select(
        documents,
        func.coalesce(derived.status, "new").label("status"),
        derived.label.label("final_label"),
        derived.basis.label("final_basis"),
        derived.label_source.label("final_source"),
        derived.duplicate_group,
        derived.clean_text,
    ).outerjoin(judgements)
    if selection.dataset:
        query = query.where(documents.c.dataset == selection.dataset)
    if not selection.include_set_aside:
        query = query.where(derived.status == USABLE)
    for row in db.execute(query).mappings():
        found = db.execute(select(reviews).filter_by(document_id=row["id"]))
        facts = {name: row[name] for name in FACTS} | {
            "authors": tuple(row["authors"]),
            "reviews": tuple(Review(*review[2:]) for review in found),
        }
        yield Judged(
            row["id"],
            Document(**facts),
            row["status"],
            row["final_label"],
            row["final_basis"],
            row["final_source"],
            row["duplicate_group"],
            row["clean_text"] or row["text"],
        )
