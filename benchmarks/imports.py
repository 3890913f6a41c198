"""Each command runs as a new process on generated articles of about 500 words, at a usual size and
at ten times that. Times are wall-clock and include cleaning and start-up; memory is the peak
resident size. The ratio is how much longer the larger input takes.
"""

import csv
import subprocess
import sys
import time
from itertools import accumulate
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import psutil

from benchmarks.figures import Figure

SIZES = (3_000, 30_000)
PAPERS_PER_ARTICLE = 10
COMMANDS = {
    "import table": "import table articles.csv",
    "import cord19": "import cord19 metadata.csv",
    "clean": "clean",
    "stats": "stats",
    "export to CSV": "export out.csv",
    "export --all to Parquet": "export out.parquet --all",
    "import of that export": "import table out.parquet --db other.db",
}


def measure(data: Path) -> list[Figure]:
    small, large = (_run_all(size) for size in SIZES)
    return [
        Figure(
            name,
            f"{SIZES[0] * _scale(name):,} rows: {small[name][0]:.1f} s, {small[name][1]:.0f} MB",
            f"{SIZES[1] * _scale(name):,} rows: {large[name][0]:.1f} s, {large[name][1]:.0f} MB",
            f"{large[name][0] / small[name][0]:.1f}x",
        )
        for name in COMMANDS
    ]


def _scale(name: str) -> int:
    return PAPERS_PER_ARTICLE if name == "import cord19" else 1


def _run_all(size: int) -> dict[str, tuple[float, float]]:
    with TemporaryDirectory() as folder:
        _write_inputs(Path(folder), size)
        return {name: _run(command, folder) for name, command in COMMANDS.items()}


def _run(command: str, folder: str) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    start, peak = time.perf_counter(), 0
    arguments = [sys.executable, "-m", "ki2te", *command.split()]
    with psutil.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"ki2te {command} failed")
    return time.perf_counter() - start, peak / 1e6


def _write_inputs(folder: Path, size: int) -> None:
    random = Random(0)
    common = ["the", "of", "and", "to", "in", "that", "is", "for", "was", "with", "said", "covid"]
    rare = ["".join(random.choices("etaoinshrdlu", k=random.randint(3, 9))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(common) + len(rare) + 1)))

    def words(count: int) -> str:
        return " ".join(random.choices(vocabulary, cum_weights=weights, k=count))

    vocabulary = common + rare
    with (folder / "articles.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "title", "text", "label", "url", "published", "language"])
        for number in range(size):
            text = "\n".join(words(50) for _ in range(10))
            url, day = (
                f"https://site{number % 50}.example/{number}",
                f"2020-06-{number % 28 + 1:02}",
            )
            table.writerow([number, words(8), text, ("real", "fake")[number % 2], url, day, "en"])
    with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["cord_uid", "title", "abstract", "doi", "publish_time"])
        for number in range(size * PAPERS_PER_ARTICLE):
            table.writerow([f"p{number}", words(12), words(150), f"10.1/{number}", "2020-06-01"])
