"""The paper's method: classify a text by its distances to scientific papers.

`estimators` fits it with scikit-learn. What has been fitted is a `scorer.Scorer`, which is plain
arrays and needs NumPy alone, so a saved model starts quickly.
"""
