"""The first schema."""

import importlib
import pkgutil

from alembic import op

import pipelines.store
from pipelines.store.database import metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    for module in pkgutil.iter_modules(pipelines.store.__path__):
        importlib.import_module(f"pipelines.store.{module.name}")
    metadata.create_all(op.get_bind())
