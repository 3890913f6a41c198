"""A fitted random forest as plain arrays, and Saabas's path contributions for all trees at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ki2te.paper.distances import Floats, blocks

LEAF = -1
Indices = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of every tree, end to end. Its score is the probability of the second class."""

    roots: Indices
    left: Indices  # LEAF at a leaf
    right: Indices
    feature: Indices
    threshold: Floats
    value: Floats  # the second class's share of the node's training rows

    @classmethod
    def of(cls, fitted: Any) -> Self:
        """From a fitted `RandomForestClassifier` of two classes."""
        trees = [estimator.tree_ for estimator in fitted.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])

        def joined(name: str) -> NDArray[Any]:
            return np.concatenate([getattr(tree, name) for tree in trees])

        def children(name: str) -> Indices:
            within = joined(name)
            return np.where(within == LEAF, LEAF, within + np.repeat(roots, sizes)).astype(np.int32)

        shares = joined("value")[:, 0]
        return cls(
            roots=roots,
            left=children("children_left"),
            right=children("children_right"),
            feature=joined("feature").astype(np.int32),
            threshold=joined("threshold"),
            value=shares[:, 1] / shares.sum(axis=1),
        )

    @property
    def bias(self) -> float:
        return float(self.value[self.roots].mean())

    def check(self, width: int) -> None:
        """Raise ValueError unless every path through `width` features reaches a leaf."""
        count = len(self.left)
        inner = np.flatnonzero(self.left != LEAF)
        sound = (
            len(self.roots) > 0
            and all(len(a) == count for a in (self.right, self.feature, self.threshold, self.value))
            and np.all((self.roots >= 0) & (self.roots < count))
            and np.all((self.left[inner] > inner) & (self.left[inner] < count))
            and np.all((self.right[inner] > inner) & (self.right[inner] < count))
            and np.all((self.feature[inner] >= 0) & (self.feature[inner] < width))
        )
        if not sound:
            raise ValueError("The forest's arrays don't describe trees.")

    def score(self, features: Floats) -> Floats:
        scores = np.empty(len(features))
        for block in blocks(len(features), len(self.roots)):
            scores[block] = self._score(features[block])
        return scores

    def _score(self, features: Floats) -> Floats:
        reached = np.tile(self.roots, len(features))
        for paths, _, children in self._steps(features):
            reached[paths] = children
        return self.value[reached].reshape(len(features), -1).mean(axis=1)

    def contributions(self, features: Floats) -> Floats:
        """Each split's change in value, credited to its feature and averaged over the trees."""
        trees = len(self.roots)
        credit = np.zeros(features.shape)
        for block in blocks(len(features), trees):
            cells = credit[block].reshape(-1)
            for paths, nodes, children in self._steps(features[block]):
                change = (self.value[children] - self.value[nodes]) / trees
                np.add.at(cells, paths // trees * features.shape[1] + self.feature[nodes], change)
        return credit

    def _steps(self, features: Floats) -> Iterator[tuple[Indices, Indices, Indices]]:
        """Go down a level at a time. A path is one row in one tree, numbered row by row."""
        # scikit-learn's trees see their input as float32.
        features = features.astype(np.float32, copy=False)
        nodes = np.tile(self.roots, len(features))
        paths = np.arange(len(nodes))
        while (inner := self.left[nodes] != LEAF).any():
            paths, nodes = paths[inner], nodes[inner]
            seen = features[paths // len(self.roots), self.feature[nodes]]
            children = np.where(seen <= self.threshold[nodes], self.left[nodes], self.right[nodes])
            yield paths, nodes, children
            nodes = children
