"""From fact-checkers' free-text ratings to a label."""

from collections.abc import Iterable, Mapping

from pipelines.records import Label

PLAIN: dict[str, Label] = {"true": "real", "false": "fake"}


def claim_label(ratings: Iterable[str], overrides: Mapping[str, Label | None]) -> Label | None:
    """The label that every rating agrees on, or None where the claim is ambiguous."""
    labels = {overrides.get(rating.lower(), PLAIN.get(rating.lower())) for rating in ratings}
    return labels.pop() if len(labels) == 1 else None
