"""Articles of listed sites, from Common Crawl News or any other WARC files."""

from crawlers.commoncrawl.collecting import collect, preview
from crawlers.commoncrawl.plan import Job, Plan
from crawlers.commoncrawl.schedule import follow, parse_interval

__all__ = ["Job", "Plan", "collect", "follow", "parse_interval", "preview"]
