"""Choosing the reference papers from a pool."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_random_state

from ki2te.paper.distances import Floats

Strategy = Literal["random", "kmeans"]
Seed = int | np.random.RandomState | None


def choose_references(
    pool: Floats, count: int | None, strategy: Strategy = "random", seed: Seed = None
) -> NDArray[np.intp]:
    """The rows of `count` different papers, in the pool's order; all, if it has no more."""
    if count is None or count >= len(pool):
        return np.arange(len(pool))
    if strategy == "random":
        return np.sort(check_random_state(seed).permutation(len(pool))[:count])
    # float64, because scikit-learn converts float32 again at each of the k seeding steps.
    points = pool.astype(np.float64)
    centres = KMeans(count, init="k-means++", n_init=1, random_state=seed).fit(points)
    return _nearest_to_each(centres.cluster_centers_, points)


def _nearest_to_each(centres: Floats, pool: Floats) -> NDArray[np.intp]:
    taken = np.zeros(len(pool), dtype=bool)
    for centre, nearest in zip(centres, pairwise_distances_argmin(centres, pool), strict=True):
        if taken[nearest]:
            nearest = np.where(taken, np.inf, np.linalg.norm(pool - centre, axis=1)).argmin()
        taken[nearest] = True
    return np.flatnonzero(taken)
