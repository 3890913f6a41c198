"""The saved news pages are served by eight loopback sites, and crawled into a new SQLite file by
`ki2te crawl` and by a stock SitemapSpider that runs newspaper3k (without fetching images) and
commits once. Delays are off and there is no topic, so both extract every page. Each is timed as a
whole command, so ours includes its cleaning and duplicate search; CPU time includes helper
processes. Memory is the peak resident size, helpers included, of a crawl with the default limit of
a site whose index has 30 sitemaps of 50,000 URLs.
"""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.figures import Figure

SITES = 8
SECONDS_BETWEEN_SAMPLES = 0.25
SITEMAPS, URLS = 30, 50_000


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run(folder: Path, *arguments: object) -> Cost:
    """Run Python with `arguments`, sampling the memory of it and its helpers."""
    peak, output = 0, folder / "output.txt"
    start, cpu_start = time.perf_counter(), children_cpu_seconds()
    with output.open("wb") as file, ThreadPoolExecutor(1) as waiter:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=file)
        ended = waiter.submit(lambda: (process.wait(), time.perf_counter())[1])
        while wait([ended], timeout=SECONDS_BETWEEN_SAMPLES).not_done:
            with suppress(psutil.Error):
                main = psutil.Process(process.pid)
                family = [main, *main.children()]
                peak = max(peak, sum(member.memory_info().rss for member in family))
    assert process.returncode == 0, arguments
    cpu_seconds = children_cpu_seconds() - cpu_start
    return Cost(ended.result() - start, cpu_seconds, peak / 1e6, output.read_text(encoding="utf-8"))


def children_cpu_seconds() -> float:
    """Zero on Windows, where the CPU figure is left out."""
    return os.times().children_user + os.times().children_system


def crawl_with_ki2te(folder: Path, db: str, urls: list[str], *options: str) -> Cost:
    command = ["-m", "ki2te", "crawl", "fakenews", "--sites", ",".join(urls), "--db", folder / db]
    return run(folder, *command, "--delay", 0, "--json", *options)


def crawl_with_stock_scrapy(db: str, urls: list[str]) -> None:
    import newspaper
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.spiders import SitemapSpider

    class Stock(SitemapSpider):
        name = "stock"
        sitemap_urls = tuple(f"{url}/sitemap.xml" for url in urls)

        def parse(self, response):
            article = newspaper.Article(response.url, fetch_images=False)
            article.set_html(response.text)
            article.parse()
            row = (response.url, article.title, article.text, str(article.publish_date))
            store.execute("INSERT INTO articles VALUES (?, ?, ?, ?)", row)

    with closing(sqlite3.connect(db)) as store:
        store.execute("CREATE TABLE articles (url, title, text, published)")
        quiet = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
        process = AsyncCrawlerProcess({"LOG_LEVEL": "CRITICAL", **quiet})
        process.crawl(Stock)
        process.start()
        store.commit()
        print(store.execute("SELECT count(*) FROM articles WHERE text != ''").fetchone()[0])


def speed(data: Path, folder: Path) -> list[Figure]:
    from ki2te.demo.news_site import sitemap
    from ki2te.demo.server import LoopbackServer, Reply

    pages = [gzip.decompress(path.read_bytes()) for path in sorted(data.glob("pages/*.html.gz"))]
    with ExitStack() as stack:
        sites = [stack.enter_context(LoopbackServer()) for _ in range(SITES)]
        for number, page in enumerate(pages):
            sites[number % SITES].routes[f"/story-{number}"] = Reply(page)
        for site in sites:
            site.routes["/sitemap.xml"] = sitemap([site.url + path for path in site.routes])
        urls = [site.url for site in sites]
        ours = crawl_with_ki2te(folder, "speed.db", urls, "--topic", "none")
        stock = run(folder, "-m", "benchmarks.crawl", folder / "stock.db", *urls)
    stored = sum(json.loads(line)["stored"] for line in ours.output.splitlines())
    return [
        Figure(
            f"Crawl of {len(pages)} pages, {measure}",
            f"{len(pages) / own:.0f}",
            f"Scrapy with newspaper3k {len(pages) / peer:.1f}",
            f"{peer / own:.1f}x",
        )
        for measure, own, peer in [
            ("pages a second", ours.seconds, stock.seconds),
            ("pages a CPU-second", ours.cpu_seconds, stock.cpu_seconds),
        ]
        if own
    ] + [Figure("Articles stored", str(stored), f"Scrapy with newspaper3k {stock.output.strip()}")]


def memory(folder: Path) -> Figure:
    from ki2te.demo.fiction import stories
    from ki2te.demo.news_site import NewsSite, sitemap

    def part(request):
        first = int(request.query["part"]) * URLS
        # Oldest first, as sites list them, so that every sitemap displaces the pages chosen so far.
        return sitemap(
            (f"{site.url}/news/what-the-council-said-{n}", date(2000, 1, 1) + timedelta(n // 200))
            for n in range(first, first + URLS)
        )

    with NewsSite("Large", stories("fake", 100)) as site:
        site.routes["/parts.xml"] = part
        parts = [f"{site.url}/parts.xml?part={number:02}" for number in range(SITEMAPS)]
        site.routes["/sitemap_index.xml"] = sitemap(
            [*parts, f"{site.url}/post-sitemap1.xml"], index=True
        )
        cost = crawl_with_ki2te(folder, "memory.db", [site.url])
    report = json.loads(cost.output)
    assert report["stored"] + sum(report["skipped"].values()) == SITEMAPS * URLS + 100, report
    return Figure(
        f"{SITEMAPS} sitemaps of {URLS:,} URLs, peak memory",
        f"{cost.megabytes:.0f} MB, in {cost.cpu_seconds:.0f} CPU-seconds",
    )


def measure(data: Path) -> list[Figure]:
    with TemporaryDirectory() as folder:
        return [*speed(data, Path(folder)), memory(Path(folder))]


if __name__ == "__main__":
    crawl_with_stock_scrapy(sys.argv[1], sys.argv[2:])
