"""From the NLI model's output and a sentence's relevance to a stance, and from stances to a verdict."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ki2te.verify.relevance import Passage
from ki2te.verify.results import Evidence, Verdict
from pipelines.store.pairs import Stance

Array = NDArray[np.float64]
STANCES: tuple[Stance, ...] = ("supports", "refutes", "neither")

# Log-odds of supporting and of refuting, each against neither, for each feature.
UNTRAINED = np.array(
    [
        # supports, refutes
        [0.6, 0.0],  # entailment against neutral
        [0.0, 0.6],  # contradiction against neutral
        [4.0, 4.0],  # relevance
        [-4.0, -5.0],  # constant
    ]
)
TAKE_A_SIDE = 0.5
DISSENT = 0.1


def features(passages: Sequence[Passage], logits: Array) -> Array:
    relevance = [passage.relevance for passage in passages]
    return np.column_stack([logits[:, :2] - logits[:, 2:], relevance, np.ones(len(passages))])


def probabilities(rows: Array, weights: Array) -> Array:
    """A row for each sentence, in the order of STANCES."""
    odds = np.column_stack([rows @ weights, np.zeros(len(rows))])
    return np.exp(odds - np.logaddexp.reduce(odds, axis=1, keepdims=True))


def judge(passage: Passage, chances: Array) -> Evidence:
    place = int(chances.argmax()) if chances[:2].max() > TAKE_A_SIDE else 2
    return Evidence(passage.sentence, STANCES[place], round(float(chances[place]), 3))


def verdict(evidence: Sequence[Evidence]) -> Verdict:
    sides = {each.stance for each in evidence} - {"neither"}
    if len(sides) == 2:
        return "disputed"
    return "no_evidence" if not sides else "supported" if "supports" in sides else "refuted"
