"""The corpus file. Each module here holds some tables and the queries on them.

A query takes the connection that `Store.read()` or `Store.write()` yields, so that a caller can
commit results and the progress that led to them together.
"""

from sqlalchemy import Connection

from pipelines.store.database import Store

__all__ = ["Connection", "Store"]
