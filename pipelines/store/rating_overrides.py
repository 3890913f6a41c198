"""The user's own reading of particular fact-check ratings."""

from sqlalchemy import Column, Connection, Table, Text, select

from pipelines.records import Label
from pipelines.store.database import metadata

rating_overrides = Table(
    "rating_overrides",
    metadata,
    Column("rating", Text, primary_key=True),
    Column("label", Text),  # null means ambiguous
)


def read(db: Connection) -> dict[str, Label | None]:
    return {row.rating: row.label for row in db.execute(select(rating_overrides))}
