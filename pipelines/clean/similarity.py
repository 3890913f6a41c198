"""Comparing texts: MinHash sketches, and finding the pairs that are worth a close look."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash
from xxhash import xxh3_64_intdigest

from pipelines.clean.words import Hashes, distinct, shared, shingles, words

Places = NDArray[np.intp]
Sketches = NDArray[np.void]

# In shorter texts one word can turn the meaning round, so only equal ones are copies.
FEWEST_WORDS = 50
# A copy also holds this much of the longer text: one that is merely quoted is another story.
SHARE_OF_LONGER = 0.25
SLOTS = 128
# 64 bands of 2 slots find 98% of the pairs that share a quarter, and all closer ones.
BAND = np.dtype("<u4")
# How far an estimated share may fall short of the bar, and the texts still be compared.
ESTIMATE_MARGIN = 0.2

SKETCH = np.dtype(
    [
        ("id", "<i8"),
        # Hashes of the document's identity, page, URL, canonical URL and text; 0 for none.
        ("identity", "<i8"),
        ("page", "<i8"),
        ("url", "<i8"),
        ("canonical", "<i8"),
        ("text", "<i8"),
        ("shingles", "<i8"),  # how many; 0 where there is no signature
        ("signature", "<u2", SLOTS),
    ]
)


def key(data: bytes) -> int:
    """A hash that is never 0 and survives JSON, which is exact to 53 bits."""
    return xxh3_64_intdigest(data) >> 11 or 1


def sign(sketches: Sketches, texts: Sequence[Hashes]) -> None:
    """Fill in the MinHash signature of each text that is long enough to have near-duplicates."""
    places = [place for place, text in enumerate(texts) if len(text) >= FEWEST_WORDS]
    if not places:
        return
    sets = [distinct(shingles(texts[place])) for place in places]
    offsets = np.cumsum([0, *map(len, sets)], dtype=np.uint64)
    matrix = RMinHash.digest_matrix_from_flat_token_hashes(np.concatenate(sets), offsets, SLOTS, 1)
    sketches["shingles"][places] = np.diff(offsets)
    sketches["signature"][places] = np.array(matrix.to_rows(), np.uint32).astype(np.uint16)


def version() -> int:
    """Changes when the MinHash library starts to give other signatures than the stored ones."""
    sketches = np.zeros(2, SKETCH)
    sign(sketches, [words(str(list(range(size)))) for size in (60, 2000)])
    return key(sketches.tobytes())


def unpack(blobs: Sequence[bytes]) -> Sketches:
    return np.frombuffer(b"".join(blobs), SKETCH)


def are_copies(first: Hashes, second: Hashes, similarity: float) -> bool:
    shorter, longer = sorted((len(first), len(second)))
    return shared(first, second) >= max(similarity * shorter, SHARE_OF_LONGER * longer, 1)


def may_be_copies(sketch: np.void, others: Sketches, similarity: float) -> NDArray[np.bool_]:
    """Which of `others` come close enough, by their signatures, to be compared word for word."""
    jaccard = (others["signature"] == sketch["signature"]).mean(axis=1)
    sizes, size = others["shingles"], sketch["shingles"]
    common = jaccard / (1 + jaccard) * (sizes + size)
    shorter, longer = np.minimum(sizes, size), np.maximum(sizes, size)
    close = common >= (similarity - ESTIMATE_MARGIN) * shorter
    return np.asarray(close & (shorter >= SHARE_OF_LONGER * longer))


def candidates(queries: Sketches, pool: Sketches) -> Iterator[tuple[int, Places]]:
    """For each query, the others in the pool that share a band of its signature, with repeats."""
    asking, offered = np.flatnonzero(queries["shingles"]), np.flatnonzero(pool["shingles"])
    if not len(asking) or not len(offered):
        return
    members, starts, ends = [], [], []
    filled = 0
    query_bands, pool_bands = (
        np.ascontiguousarray(sketches["signature"][places].view(BAND).T)
        for sketches, places in ((queries, asking), (pool, offered))
    )
    for wanted, keys in zip(query_bands, pool_bands, strict=True):
        # A table of the keys' top bits spares sorting the whole pool for a few queries.
        present = np.zeros(2**20, bool)
        present[wanted >> 12] = True
        hits = np.flatnonzero(present[keys >> 12])
        hits = hits[np.argsort(keys[hits])]
        order = np.argsort(wanted)  # look-ups in order are several times faster
        bounds = np.empty((2, len(wanted)), np.int32)
        bounds[0, order] = np.searchsorted(keys[hits], wanted[order], "left") + filled
        bounds[1, order] = np.searchsorted(keys[hits], wanted[order], "right") + filled
        members.append(offered[hits].astype(np.int32))
        filled += len(hits)
        # Most buckets hold the query alone.
        alone = np.flatnonzero(bounds[1] - bounds[0] == 1)
        found = members[-1][bounds[0, alone] - filled + len(hits)]
        itself = alone[pool["identity"][found] == queries["identity"][asking[alone]]]
        bounds[1, itself] = bounds[0, itself]
        starts.append(bounds[0])
        ends.append(bounds[1])
    every, first, last = np.concatenate(members), np.array(starts).T, np.array(ends).T
    for row in np.flatnonzero((last > first).any(axis=1)):
        bands = np.flatnonzero(last[row] > first[row])
        spans = zip(first[row, bands].tolist(), last[row, bands].tolist(), strict=True)
        yield int(asking[row]), np.concatenate([every[start:end] for start, end in spans])
