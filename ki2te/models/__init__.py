"""Trained detectors: the full model, training, the model file, and verdicts."""
