"""Finding a site's sitemaps and walking them, whatever loops and dead ends they hold."""

import heapq
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from datetime import date
from functools import partial
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from crawlers.spiders.fetcher import TROUBLES, TROUBLES_IN_A_ROW, Fetcher, Limits, Robots
from crawlers.spiders.handler import SPOOL_BYTES, FetchFailed
from crawlers.spiders.hints import last_change, lists_no_articles, month_of
from crawlers.spiders.options import CrawlOptions
from crawlers.spiders.plan import OUTSIDE_DATES, OVER_LIMIT, Plan
from crawlers.spiders.report import SiteReport
from crawlers.spiders.scope import Scope, origin_of, web_url
from crawlers.spiders.sitemaps import LARGEST_SITEMAP, BadSitemap, Entry, read_sitemap

USUAL_PATHS = (
    *("/sitemap.xml", "/sitemap_index.xml", "/wp-sitemap.xml", "/sitemap-index.xml"),
    *("/sitemap.xml.gz", "/sitemap.txt", "/news-sitemap.xml", "/sitemap_news.xml"),
)
SITEMAP = Limits(LARGEST_SITEMAP, 300)
MOST_SITEMAPS = 5000
MOST_QUEUED = 100_000
DEEPEST = 10
# Sitemaps on other hosts that list nothing of this site, after which no more are read: the
# domain has been sold, and they are its buyer's.
MOST_FOREIGN = 3
BATCH = 50_000

InThread = Callable[[Callable[[], Any]], Awaitable[Any]]


class Discovery:
    def __init__(
        self,
        fetcher: Fetcher,
        scope: Scope,
        plan: Plan,
        options: CrawlOptions,
        report: SiteReport,
        in_thread: InThread,
    ) -> None:
        self._fetcher, self._scope, self._plan, self._options = fetcher, scope, plan, options
        self._report, self._in_thread = report, in_thread
        # Newest first, in case there are too many: minus the day, then depth and URL.
        self._queue: list[tuple[int, int, str]] = []
        self._queued: set[str] = set()
        self._fetched: set[str] = set()
        self._foreign = 0
        self.pages_listed = 0
        # Why guesses at a sitemap's place failed. A wrong guess is not a fault of the site's.
        self.guesses: Counter[str] = Counter()

    async def run(self, origin: str, robots: Robots) -> None:
        """Offer the plan every page that the site's sitemaps list."""
        self._fetched |= {f"{origin}/robots.txt", robots.url}
        if self._scope.has_host(robots.url):
            origin = origin_of(robots.url)
        for written in robots.rules.sitemaps:
            self._enqueue(Entry(written), robots.url, depth=0)
        await self._walk()
        in_sections = [f"{section}/sitemap.xml" for section in self._scope.sections if section]
        for path in (*USUAL_PATHS, *in_sections):
            if self._found_enough() and path in USUAL_PATHS:
                continue
            if failure := await self._read(origin + path, depth=0):
                self.guesses[failure] += 1
            await self._walk()

    def _found_enough(self) -> bool:
        filtered = self._report.sitemaps.keys() & {OUTSIDE_DATES, "not_chosen"}
        return bool(self.pages_listed or filtered)

    async def _walk(self) -> None:
        troubles = 0
        while self._queue:
            _, depth, url = heapq.heappop(self._queue)
            if len(self._fetched) > MOST_SITEMAPS:
                self._report.sitemaps[OVER_LIMIT] += 1
            elif troubles >= TROUBLES_IN_A_ROW:
                self._report.sitemaps["not_tried"] += 1
            elif failure := await self._read(url, depth):
                self._report.sitemaps[failure] += 1
                troubles += failure in TROUBLES
            else:
                troubles = 0

    async def _read(self, url: str, depth: int) -> str | None:
        """Read one sitemap, or return why it can't be."""
        # On disk while it waits for the one thread that parses, so that large ones don't pile up.
        with SpooledTemporaryFile(SPOOL_BYTES) as body:
            try:
                url = await self._download(url, body)
                await self._in_thread(partial(self._parse, url, body, depth))
            except (FetchFailed, BadSitemap) as failure:
                return str(failure)
        self._report.sitemaps["read"] += 1
        return None

    async def _download(self, url: str, body: IO[bytes]) -> str:
        response = await self._fetcher.get(url, SITEMAP, self._refusal)
        body.write(response.body)
        return response.url

    def _refusal(self, url: str) -> str | None:
        if url in self._fetched:
            return "listed_twice"
        if self._foreign >= MOST_FOREIGN and not self._scope.has_host(url):
            return "off_site"
        self._fetched.add(url)
        return None

    def _parse(self, url: str, body: IO[bytes], depth: int) -> None:
        body.seek(0)
        pages = self._pages(read_sitemap(body.read()), url, depth)
        listed = on_site = 0
        while batch := list(islice(pages, BATCH)):
            listed += len(batch)
            on_site += self._plan.offer(batch)
        self.pages_listed += on_site
        if listed and not on_site:
            self._foreign += 1

    def _pages(self, entries: Iterator[Entry], base: str, depth: int) -> Iterator[Entry]:
        for entry in entries:
            if entry.is_sitemap:
                self._enqueue(entry, base, depth + 1)
            elif url := web_url(entry.url, base):
                entry.url = url
                yield entry
            else:
                self._report.passed_over["broken_url"] += 1

    def _enqueue(self, entry: Entry, base: str, depth: int) -> None:
        url = web_url(entry.url, base)
        first, last = month_of(url or "")
        last = last or last_change(entry.changed)[1]
        is_chosen = any(word in (url or "") for word in self._options.sitemaps)
        if url is None:
            reason = "broken_url"
        elif url in self._queued:
            reason = "listed_twice"
        elif depth > DEEPEST or len(self._queued) > MOST_QUEUED:
            reason = OVER_LIMIT
        elif self._options.sitemaps and depth and not is_chosen:
            reason = "not_chosen"
        elif lists_no_articles(url) and not is_chosen:
            reason = "not_articles"
        # A month's sitemap may be filed by last change, so it can only be ruled out as too old.
        elif self._options.excludes(None, last):
            reason = OUTSIDE_DATES
        else:
            is_late = self._options.excludes(first, None)
            self._queued.add(url)
            heapq.heappush(
                self._queue, (0 if is_late else -(last or date.max).toordinal(), depth, url)
            )
            return
        self._report.sitemaps[reason] += 1
