"""Logistic regression on cosine distances, without the matrix of distances.

With unit rows A (texts) and D (references), M = 1 - A D'. The intercept absorbs the 1, so the
best weights lie in the span of D's columns. With D'D = V L V', write w = D V L^(-1/2) u. Then
|w| = |u| and M w = sum(w) - A V L^(1/2) u: the same problem, with one feature for each dimension
of the embedding in place of one for each reference.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from ki2te.paper.distances import Floats, blocks, directions
from ki2te.paper.scorer import Linear

# Newton's method factorises a square matrix of the features; beyond this many it costs too much.
MOST_FEATURES_FOR_CHOLESKY = 1024
# Smaller eigenvalues, against the largest, are rounding errors in directions that D doesn't span.
NEGLIGIBLE = 1e-12


def fit_linear(features: Floats, y: NDArray[Any], C: float, class_weight: Any) -> Linear:
    """scikit-learn's default objective, solved to convergence. It overwrites `features`."""
    # Centring changes only the intercept, and makes distances, all near 1, well conditioned.
    centre = features.mean(axis=0)
    features -= centre
    narrow = features.shape[1] <= MOST_FEATURES_FOR_CHOLESKY
    solver = "newton-cholesky" if narrow else "newton-cg"
    fitted = LogisticRegression(C=C, class_weight=class_weight, solver=solver, tol=1e-6)
    [weights] = fitted.fit(features, y).coef_
    return Linear(weights, float(fitted.intercept_[0] - centre @ weights))


def fit_on_cosine_distances(
    vectors: Floats, references: Floats, y: NDArray[Any], C: float, class_weight: Any
) -> Linear:
    parts = list(blocks(*references.shape))
    gram = sum(rows.T @ rows for rows in (directions(references[part]) for part in parts))
    eigenvalues, axes = np.linalg.eigh(gram)
    spanned = eigenvalues >= eigenvalues[-1] * NEGLIGIBLE
    scales = np.sqrt(np.maximum(eigenvalues[spanned], np.finfo(float).tiny))
    axes = axes[:, spanned]

    features = np.empty((len(vectors), len(scales)))
    for rows in blocks(*vectors.shape):
        features[rows] = directions(vectors[rows]) @ (axes * -scales)
    reduced = fit_linear(features, y, C, class_weight)

    direction = axes @ (reduced.weights / scales)
    weights = np.concatenate([directions(references[part]) @ direction for part in parts])
    return Linear(weights, float(reduced.bias - weights.sum()))
