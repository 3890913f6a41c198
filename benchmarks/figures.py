"""What a benchmark returns."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# news-please brings newspaper4k, which overwrites newspaper3k, so it has its own environment.
NEWS_PLEASE_PYTHON = (
    Path(__file__).parents[1]
    / ".venv-newsplease"
    / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
)


@dataclass(frozen=True)
class Figure:
    """One row of the table, already formatted: "Pages a second", "210", "peer 24", "8.8x"."""

    measure: str
    ours: str
    peers: str = ""
    ratio: str = ""


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    """How long `work` takes. Pass `time.process_time` for CPU seconds."""
    start = clock()
    work()
    return clock() - start
