"""Embedding many texts, each at most once for each encoder."""

from collections.abc import Sequence

import numpy as np

from ki2te.encoders.base import Encoder, Vectors
from pipelines.progress import progress
from pipelines.records import text_hash
from pipelines.store import Store, vectors

# A batch is committed as a whole, so this is the most that a killed run loses.
BATCH = 128


def embed(
    store: Store,
    encoder: Encoder,
    texts: Sequence[str],
    description: str = "Embedding",
    cluster: str | None = None,
) -> Vectors:
    """One vector for each text, from the store's cache where it is there."""
    hashes = [text_hash(text) for text in texts]
    with store.read() as db:
        found = dict(vectors.find(db, encoder.spec.key, hashes))
    missing = list({h: t for h, t in zip(hashes, texts, strict=True) if h not in found}.items())
    with progress(description, len(missing)) as advance:
        for start in range(0, len(missing), BATCH):
            keys, batch = zip(*missing[start : start + BATCH], strict=True)
            new = dict(zip(keys, (row.tobytes() for row in encoder.encode(batch)), strict=True))
            with store.write() as db:
                vectors.add(db, encoder.spec.key, new)
            found |= new
            advance(len(batch))
    flat = np.frombuffer(bytearray().join(found[key] for key in hashes), dtype="<f4")
    return flat.reshape(len(hashes), -1 if hashes else 0)
