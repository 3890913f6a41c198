"""Scoring detectors on held-out documents: splits, metrics, the paper's grid, and the report."""
