"""Which site-list entry, and so which label, a URL falls under."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from pipelines.records import Label
from pipelines.urls import site_of

# The list that `ki2te sites set` writes. It outranks every other.
SETTLED = "settled"


@dataclass(frozen=True, slots=True)
class SiteEntry:
    site: str  # as `site_of` spells it
    label: Label
    list_name: str
    path: str = ""  # lower case, without a final slash: "/humor"
    start_url: str | None = None  # as the list wrote it, where it gave a scheme


@dataclass(frozen=True, slots=True)
class SiteMatch:
    site: str
    path: str
    label: Label | None  # None while the lists disagree
    lists: tuple[str, ...]


class SiteIndex:
    def __init__(self, entries: Iterable[SiteEntry]) -> None:
        grouped: dict[tuple[str, str], list[SiteEntry]] = {}
        for entry in entries:
            grouped.setdefault((entry.site, entry.path), []).append(entry)
        self.matches = [_settle(group) for group in grouped.values()]
        self._by_site: dict[str, list[SiteMatch]] = {}
        for match in sorted(self.matches, key=lambda match: -len(match.path)):
            self._by_site.setdefault(match.site, []).append(match)

    def match(self, url: str) -> SiteMatch | None:
        """The most specific entry that covers `url`: longest host first, then longest path."""
        site = site_of(url)
        while site:
            for match in self._by_site.get(site, ()):
                if f"{urlsplit(url).path.lower()}/".startswith(f"{match.path}/"):
                    return match
            site = site.partition(".")[2]
        return None


def _settle(entries: list[SiteEntry]) -> SiteMatch:
    deciding = [entry for entry in entries if entry.list_name == SETTLED] or entries
    labels = {entry.label for entry in deciding}
    lists = tuple(sorted({entry.list_name for entry in deciding}))
    label = labels.pop() if len(labels) == 1 else None
    return SiteMatch(entries[0].site, entries[0].path, label, lists)
