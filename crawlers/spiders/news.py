"""The two Scrapy spiders, which differ only in the label of the sites that they crawl."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from typing import Any, ClassVar

from scrapy import Spider

from crawlers.spiders.report import SiteReport
from crawlers.spiders.scope import Scope
from crawlers.spiders.site import Shared, SiteCrawl
from pipelines.records import Label

SITES_AT_ONCE = 64


class NewsSpider(Spider):
    """Awaits its downloads instead of scheduling them: what is left to do lives in the store."""

    label: ClassVar[Label]
    # Given as spider arguments.
    shared: Shared
    sites: list[tuple[Scope, SiteReport]]
    # The crawl itself, whose error, if it has one, the caller raises.
    work: "asyncio.Task[None] | None" = None

    async def start(self) -> AsyncIterator[Any]:
        self.work = asyncio.create_task(self._crawl())
        await asyncio.wait([self.work])
        return
        yield

    async def _crawl(self) -> None:
        sites = iter(self.sites)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.shared.recorder.write())
            await asyncio.wait([tasks.create_task(self._take(sites)) for _ in range(SITES_AT_ONCE)])
            self.shared.recorder.close()

    async def _take(self, sites: Iterator[tuple[Scope, SiteReport]]) -> None:
        for scope, report in sites:
            await SiteCrawl(self.shared, self.crawler.engine.download_async, scope, report).run()


class FakeNewsSpider(NewsSpider):
    name = "fakenews"
    label = "fake"


class RealNewsSpider(NewsSpider):
    name = "realnews"
    label = "real"


SPIDERS = {spider.label: spider for spider in (FakeNewsSpider, RealNewsSpider)}
