"""One input to a check, and what became of it."""

from dataclasses import dataclass
from typing import Any

from ki2te.models.verdict import Verdict


@dataclass(frozen=True)
class Checked:
    id: str
    text: str = ""
    verdict: Verdict | None = None
    error: str | None = None
    is_article: bool = False  # it came from a web page

    def to_json(self) -> dict[str, Any]:
        return self.verdict.to_json() if self.verdict else {"id": self.id, "error": self.error}
