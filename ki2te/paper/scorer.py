"""A fitted classifier as plain arrays: it predicts, explains and is saved with NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ki2te.paper.distances import Floats, Metric, blocks, directions, distances
from ki2te.paper.forest import Forest

METRICS: tuple[Metric, ...] = ("cosine", "euclidean")


@dataclass(frozen=True, eq=False)
class Explanation:
    """`bias + contributions.sum(axis=1)` is `score`. Positive means the second class: fake."""

    bias: float
    contributions: Floats  # texts x references; without references, texts x dimensions
    score: Floats  # log-odds for logistic regression, a probability for a forest
    probability: Floats


@dataclass(frozen=True, eq=False)
class Linear:
    """A logistic regression. Its score is the log-odds of the second class."""

    weights: Floats
    bias: float

    def check(self, width: int) -> None:
        if self.weights.shape != (width,):
            raise ValueError(f"There are {self.weights.size} weights for {width} features.")

    def score(self, features: Floats) -> Floats:
        return features @ self.weights + self.bias

    def contributions(self, features: Floats) -> Floats:
        return features * self.weights


@dataclass(frozen=True, eq=False)
class Scorer:
    """A classifier on the distances to `references` or, with none, on the vectors themselves."""

    classifier: Linear | Forest
    dimensions: int
    references: Floats | None = None
    metric: Metric = "cosine"

    @property
    def width(self) -> int:
        return self.dimensions if self.references is None else len(self.references)

    def probability(self, vectors: Floats) -> Floats:
        """The probability of the second class, for each row."""
        return self._probability(self.score(vectors))

    def score(self, vectors: Floats) -> Floats:
        linear = self.classifier
        if isinstance(linear, Linear) and self.references is not None and self.metric == "cosine":
            return _cosine_score(vectors, self.references, linear)
        scores = np.empty(len(vectors))
        for rows in blocks(len(vectors), self.width):
            scores[rows] = self.classifier.score(self._features(vectors[rows]))
        return scores

    def explain(self, vectors: Floats) -> Explanation:
        """The paper's explanations: w[j] * M[i, j], or a forest's path contributions."""
        features = self._features(vectors)
        score = self.classifier.score(features)
        contributions = self.classifier.contributions(features)
        return Explanation(self.classifier.bias, contributions, score, self._probability(score))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Numeric arrays only, so `numpy.savez` stores them without pickle."""
        parts = {part.name: getattr(self.classifier, part.name) for part in fields(self.classifier)}
        parts["dimensions"] = self.dimensions
        if self.references is not None:
            parts |= {"references": self.references, "metric": METRICS.index(self.metric)}
        return {name: np.asarray(part) for name, part in parts.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """The reverse of `to_arrays`. Raises ValueError if the arrays don't fit together."""
        try:
            classifier = (
                Linear(arrays["weights"], float(arrays["bias"]))
                if "weights" in arrays
                else Forest(**{part.name: arrays[part.name] for part in fields(Forest)})
            )
            references = arrays.get("references")
            metric = "cosine" if references is None else METRICS[int(arrays["metric"])]
            scorer = cls(classifier, int(arrays["dimensions"]), references, metric)
            classifier.check(scorer.width)
        except (LookupError, TypeError) as error:
            raise ValueError(f"An array is missing or of the wrong shape: {error}") from error
        if references is not None and references.shape[1:] != (scorer.dimensions,):
            raise ValueError("The references are of the wrong shape.")
        return scorer

    def _features(self, vectors: Floats) -> Floats:
        if self.references is None:
            return vectors
        return distances(vectors, self.references, self.metric)

    def _probability(self, score: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -score)) if isinstance(self.classifier, Linear) else score


def _cosine_score(vectors: Floats, references: Floats, linear: Linear) -> Floats:
    """M w without M: with unit rows, M = 1 - A D', so M w = sum(w) - A (D' w)."""
    parts = blocks(*references.shape)
    direction = sum(linear.weights[part] @ directions(references[part]) for part in parts)
    scores = np.full(len(vectors), linear.bias + linear.weights.sum())
    for rows in blocks(*vectors.shape):
        scores[rows] -= directions(vectors[rows]) @ direction
    return scores
