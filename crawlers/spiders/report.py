"""What became of each site."""

from collections import Counter
from dataclasses import dataclass, field

UNREACHABLE = "unreachable"


@dataclass
class SiteReport:
    site: str
    # "crawled", or why the crawl of this site stopped short: "limit_reached", "no_sitemap"...
    status: str = "crawled"
    note: str | None = None
    outcomes: Counter[str] = field(default_factory=Counter)  # of the pages that were asked for
    passed_over: Counter[str] = field(default_factory=Counter)  # why the others weren't
    sitemaps: Counter[str] = field(default_factory=Counter)  # "read", or why not

    @property
    def stored(self) -> int:
        return self.outcomes["stored"]

    @property
    def skipped(self) -> dict[str, int]:
        """Every listed page that wasn't stored, by reason, commonest first."""
        counts = self.outcomes + self.passed_over
        return {reason: count for reason, count in counts.most_common() if reason != "stored"}
