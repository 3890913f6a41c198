"""Gathering the tokens' parts of a score into the phrases that matter most."""

from collections.abc import Iterator

import numpy as np

from ki2te.models.full import Floats
from ki2te.models.verdict import Phrase
from ki2te.models.wording import Reading

LONGEST = 8  # tokens
# A phrase grows only while its sum outpaces its length to this power, which keeps padding out.
THRIFT = 0.4
SMALLEST = 1e-9


def top_phrases(text: str, reading: Reading, by_token: Floats, count: int) -> list[Phrase]:
    """Spans of `text` that don't overlap, each with the sum of its tokens' parts, largest first."""
    phrases: list[Phrase] = []
    taken = bytearray(len(by_token))
    for first, stop, contribution in _runs(by_token):
        if 1 in taken[first:stop]:
            continue
        start, end = reading.spans[first][0], reading.spans[stop - 1][1]
        words = text[start:end]
        # A phrase has a word in it, and crosses neither a line nor furniture.
        if "\n" in words or words != reading.visible[start:end] or not any(map(str.isalnum, words)):
            continue
        taken[first:stop] = b"\1" * (stop - first)
        phrases.append(Phrase(words, start, end, contribution))
        if len(phrases) == count or 0 not in taken:
            break
    return sorted(phrases, key=lambda phrase: -abs(phrase.contribution))


def _runs(by_token: Floats) -> Iterator[tuple[int, int, float]]:
    """Every short run of tokens and its sum, the most telling first."""
    running = np.concatenate([[0], np.cumsum(by_token)])
    first, extra = np.divmod(np.arange(len(by_token) * LONGEST), LONGEST)
    first, stop = (each[first + extra < len(by_token)] for each in (first, first + extra + 1))
    sums = running[stop] - running[first]
    for run in np.argsort(-np.abs(sums) / (stop - first) ** THRIFT):
        if abs(sums[run]) < SMALLEST:
            return
        yield int(first[run]), int(stop[run]), float(sums[run])
