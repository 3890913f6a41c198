"""Crawling listed sites through their sitemaps, on Scrapy.

`runner` starts a spider, which gives each site a `SiteCrawl`: `discovery` reads its sitemaps,
`plan` chooses the pages, `fetcher` gets them politely, and `recorder` stores them.
"""

from crawlers.spiders.options import CrawlOptions
from crawlers.spiders.report import SiteReport
from crawlers.spiders.runner import crawl

__all__ = ["CrawlOptions", "SiteReport", "crawl"]
