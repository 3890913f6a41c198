"""From the NLI model's output and relevance to a stance, and from stances to a verdict."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ki2te.verify.relevance import Passage
from ki2te.verify.results import Evidence, Verdict
from pipelines.store.pairs import Stance

Array = NDArray[np.float64]
STANCES: tuple[Stance, ...] = ("supports", "refutes", "neither")

# Each feature's part in the log-odds of supporting, and of refuting, against neither. Round
# numbers, checked on Check-COVID's train split. NLI models see contradiction far too readily.
UNTRAINED = np.array(
    [
        [0.6, -0.3],  # the log-odds of entailment against neutral
        [-0.3, 0.6],  # of contradiction against neutral
        [3.0, 3.0],  # relevance
        [-3.5, -4.5],  # constant
    ]
)
# Below this cosine a sentence is about something else, though its paper has the claim's words.
SAME_SUBJECT = 0.5
# In a verdict, each sentence counts for this much of the more relevant one before it.
DECAY = 0.7
# A side wins with this much weight, if that is this many times the other side's.
ENOUGH = 0.5
OUTWEIGHS = 3


def features(passages: Sequence[Passage], logits: Array) -> Array:
    relevance = [passage.relevance for passage in passages]
    return np.column_stack([logits[:, :2] - logits[:, 2:], relevance, np.ones(len(passages))])


def probabilities(rows: Array, weights: Array) -> Array:
    """A row for each sentence, in the order of STANCES."""
    odds = np.column_stack([rows @ weights, np.zeros(len(rows))])
    return np.exp(odds - np.logaddexp.reduce(odds, axis=1, keepdims=True))


def judge(passage: Passage, chances: Array) -> Evidence:
    """A side is taken only where it is likelier than the other two stances together."""
    supports, refutes, _ = map(float, chances)
    # Entailment implies a shared subject, but NLI models call any two subjects a contradiction.
    refutes *= passage.on_subject and passage.similarity >= SAME_SUBJECT
    if max(supports, refutes) <= 0.5:
        return Evidence(passage.sentence, "neither", round(1 - supports - refutes, 3))
    side: Stance = "supports" if supports > refutes else "refutes"
    return Evidence(passage.sentence, side, round(max(supports, refutes), 3))


def verdict(evidence: Sequence[Evidence]) -> Verdict:
    """What the sentences, most relevant first, come to."""
    weight: dict[Stance | None, float] = defaultdict(float)
    for place, each in enumerate(evidence):
        weight[each.stance] += (each.confidence or 0) * DECAY**place
    weaker, stronger = sorted([weight["supports"], weight["refutes"]])
    if stronger <= OUTWEIGHS * weaker and weaker:
        return "disputed"
    if stronger < ENOUGH:
        return "no_evidence"
    leader = "supports" if weight["supports"] == stronger else "refutes"
    sided = [each for each in evidence if each.stance != "neither"]
    # Several hesitant sentences don't overrule a surer one.
    if max(sided, key=lambda each: each.confidence or 0).stance != leader:
        return "disputed"
    return "supported" if leader == "supports" else "refuted"
