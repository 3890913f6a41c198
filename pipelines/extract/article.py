"""What extraction returns, and how it refuses a page."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True)
class Article:
    """A page's story. `text` has one line per HTML block; none is blank, repeated or the title."""

    title: str | None
    text: str
    authors: tuple[str, ...]
    published: datetime.date | None
    canonical_url: str | None
    language: str | None


class NotAnArticle(Exception):  # noqa: N818 - a verdict on the page, not a fault
    """The page holds no article. `reason` is a stable snake_case word, fit for counting."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
