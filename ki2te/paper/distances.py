"""The paper's matrix M, where M[i, j] is the distance from text i to reference j."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Metric = Literal["cosine", "euclidean"]
Floats = NDArray[np.floating[Any]]

# Arithmetic is done in float64, so that a row's result doesn't depend on its batch; working on
# this many values at a time keeps those copies small.
BLOCK_VALUES = 4_000_000


def blocks(rows: int, width: int) -> Iterator[slice]:
    step = max(BLOCK_VALUES // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def directions(vectors: Floats) -> NDArray[np.float64]:
    """Rows scaled to unit length. A zero row stays zero, at cosine distance 1 from everything."""
    scaled = vectors.astype(np.float64)
    lengths = np.sqrt(np.einsum("ij,ij->i", scaled, scaled))
    scaled /= np.where(lengths, lengths, 1)[:, None]
    return scaled


def distances(vectors: Floats, references: Floats, metric: Metric, dtype: Any = float) -> Floats:
    matrix = np.empty((len(vectors), len(references)), dtype=dtype)
    prepare = directions if metric == "cosine" else lambda rows: rows.astype(np.float64)
    for columns in blocks(*references.shape):
        right = prepare(references[columns])
        for rows in blocks(len(vectors), max(right.shape)):
            left = prepare(vectors[rows])
            products = left @ right.T
            if metric == "cosine":
                matrix[rows, columns] = 1 - products
            else:
                squares = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * products
                matrix[rows, columns] = np.sqrt(np.maximum(squares, 0))
    return matrix
