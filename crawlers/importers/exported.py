"""Importing what `ki2te export --all` wrote, with nothing lost. This is how corpora merge."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from crawlers.tables import Row, read_table, suffix_of
from pipelines.dates import parse_date
from pipelines.errors import UserError
from pipelines.export import RECORD_FORMAT
from pipelines.records import Document, Review, Skipped
from pipelines.sites import SiteEntry
from pipelines.store import Connection, runs, sites
from pipelines.topics import Topic

AS_WRITTEN = ("key", "kind", "title", "url", "site", "language", "source", "origin")
RECORDED = ("label", "basis", "label_source", "canonical_url")


def is_whole_export(path: Path) -> bool:
    # A spreadsheet may have changed a CSV file's cells, so that is read as any other table.
    if suffix_of(path) not in (".jsonl", ".parquet"):
        return False
    first = next((row for row in read_table(path) if isinstance(row, Row)), None)
    return first is not None and "ki2te_record" in first.values


def restore(db: Connection, path: Path, dataset: str | None) -> Iterator[Document | Skipped]:
    """The documents, each in its own data set unless one is given.

    The topics and site-list entries that they carry are stored through `db`.
    """
    entries: set[SiteEntry] = set()
    topics: set[Topic] = set()
    for row in read_table(path):
        if isinstance(row, Skipped):
            yield row
            continue
        try:
            record = json.loads(row.values["ki2te_record"])
            if record["format"] > RECORD_FORMAT:
                raise UserError(f"{path} was exported by a newer KI2TE. Upgrade KI2TE to read it.")
            topic = _topic(record["topic"])
            document = _document(row.values, record, dataset, topic)
            entries.update(SiteEntry(**entry) for entry in record["sites"])
        except (KeyError, TypeError, ValueError):
            yield Skipped("damaged_record")
            continue
        if topic:
            topics.add(topic)
        yield document
    sites.add(db, entries)
    for topic in topics:
        runs.save_topic(db, topic)


def _topic(written: dict[str, Any] | None) -> Topic | None:
    return Topic(written["name"], tuple(written["keywords"])) if written else None


def _document(
    row: dict[str, Any], record: dict[str, Any], dataset: str | None, topic: Topic | None
) -> Document:
    return Document(
        **{name: row[name] for name in AS_WRITTEN},
        **{name: record[name] for name in RECORDED},
        dataset=dataset or row["dataset"],
        text=row["extracted_text"],
        authors=tuple(row["authors"]),
        published=parse_date(row["published"]),
        fetched_at=datetime.fromisoformat(row["fetched_at"]).replace(tzinfo=None),
        reviews=tuple(
            Review(**review | {"published": parse_date(review["published"])})
            for review in record["reviews"]
        ),
        topic=topic.key if topic else None,
    )
