import random
import subprocess
import sys
import time

from ki2te.demo import fiction
from pipelines.store import Store, judgements, runs

SITE = "herald.example"
KI2TE = [sys.executable, "-m", "ki2te"]


def pages(count, site=SITE, seed=0, padding=0):
    """Distinct articles on COVID-19, each with so many bytes that gzip can't shrink."""
    noise = random.Random(f"{site}{seed}")
    return [
        (
            f"https://{site}/{story.slug}",
            fiction.page_html(story, site) + f"<!--{noise.randbytes(padding).hex()}-->",
        )
        for story in fiction.stories("real", count, f"{site}-{seed}")
    ]


def urls(listed):
    return [url for url, _ in listed]


def corpus(path="corpus.db"):
    with Store(path) as store, store.read() as db:
        found = judgements.read(db, judgements.Selection(include_set_aside=True))
        return sorted(found, key=lambda document: document.id)


def stored_urls(path="corpus.db"):
    return [document.facts.url for document in corpus(path)]


def checkpoints(path="corpus.db"):
    with Store(path) as store, store.read() as db:
        return runs.all_checkpoints(db, "commoncrawl")


def downloads(mirror):
    """The offset at which each download of a WARC file began."""
    return [
        int(request.headers.get("Range", "bytes=0-")[6:-1])
        for request in mirror.requests
        if request.method == "GET" and request.path.endswith(".warc.gz")
    ]


def start(*arguments):
    command = [*KI2TE, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_until(condition):
    give_up = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)
