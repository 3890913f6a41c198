"""Extracting articles away from the event loop, on every core once one can't keep up."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pipelines.errors import UserError
from pipelines.pages import Page, read_page
from pipelines.records import Document, Skipped
from pipelines.topics import Topic
from pipelines.workers import SECONDS_WORTH_A_PROCESS, Workers, cpu_count, open_workers

SOURCE = "crawl"
MOST_PROCESSES = 8


class Reader:
    """One thread of this process extracts; helper processes join it when pages queue up."""

    def __init__(self, topic: Topic, extractor: str) -> None:
        self._read = partial(_read, topic=topic, extractor=extractor)
        self._count = min(cpu_count(), MOST_PROCESSES)
        self._here = ThreadPoolExecutor(1)
        self._minders = ThreadPoolExecutor(self._count)
        self._helpers: Workers | None = None
        self._waiting = 0
        self._seconds_behind = 0.0

    async def read(self, page: Page) -> Document | Skipped:
        loop = asyncio.get_running_loop()
        if self._helpers:
            return await loop.run_in_executor(self._minders, self._helpers.run, self._read, page)
        self._waiting += 1
        record = await loop.run_in_executor(self._here, self._read_here, page)
        self._waiting -= 1
        if self._seconds_behind > SECONDS_WORTH_A_PROCESS and self._count > 1:
            self._helpers = self._helpers or open_workers(processes=self._count).thing  # type: ignore[attr-defined]
        return record

    def close(self) -> None:
        if self._helpers:
            self._helpers.close()
        for threads in (self._here, self._minders):
            threads.shutdown(cancel_futures=True)

    def _read_here(self, page: Page) -> Document | Skipped:
        start = time.thread_time()
        record = self._read(page)
        if self._waiting > 1:
            self._seconds_behind += time.thread_time() - start
        return record


def _read(page: Page, topic: Topic, extractor: str) -> Document | Skipped:
    try:
        return read_page(page, SOURCE, topic, extractor)
    except UserError:
        raise
    except Exception:  # one bad page never ends a run
        return Skipped("extraction_failed", page.url)
