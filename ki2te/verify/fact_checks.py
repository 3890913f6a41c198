"""The stored fact-checks of a claim. A rating is passed on only for the very same claim."""

import re

from ki2te.encoders import Encoder
from ki2te.verify.nli import Nli
from ki2te.verify.picking import LONGEST_CLAIM
from ki2te.verify.results import FactCheck
from ki2te.verify.same_claim import figures_differ, worded_alike
from ki2te.verify.sentences import plain
from ki2te.verify.wordings import COVID_NAMES
from pipelines.store import Store, claim_index
from pipelines.store.word_index import stems

CANDIDATES = 30
# Each costs two passes of the stance model.
PARAPHRASES_READ = 3
LEAST_SIMILARITY = 0.8


def find_fact_checks(
    store: Store, claim: str, encoder: Encoder, nli: Nli | None
) -> tuple[FactCheck, ...]:
    # Most stored claims name the virus, so its names only slow the search.
    words = [word for word in re.findall(r"[^\W_]+", COVID_NAMES.sub(" ", claim)) if stems(word)]
    with store.read() as db:
        candidates = claim_index.search(db, dict.fromkeys(words), CANDIDATES)
    same = [other for other in candidates if worded_alike(claim, other)]
    if nli:
        rest = [other for other in candidates if other not in same]
        same += _paraphrases(claim, rest, encoder, nli)
    # A review that two data sets hold is listed once.
    found = {review: FactCheck(other, review) for other in same for review in candidates[other]}
    return tuple(found.values())


def _paraphrases(claim: str, others: list[str], encoder: Encoder, nli: Nli) -> list[str]:
    """Those that say the same in other words: each of the two claims entails the other."""
    others = [o for o in others if len(o) <= LONGEST_CLAIM and not figures_differ(claim, o)]
    if not others:
        return []
    own, *vectors = encoder.encode([plain(text) for text in (claim, *others)])
    similarity = {other: float(own @ vector) for other, vector in zip(others, vectors, strict=True)}
    nearest = sorted(others, key=lambda other: -similarity[other])[:PARAPHRASES_READ]
    return [
        other
        for other in nearest
        if similarity[other] >= LEAST_SIMILARITY and _equivalent(plain(claim), plain(other), nli)
    ]


def _equivalent(claim: str, other: str, nli: Nli) -> bool:
    logits = nli.logits([(claim, other), (other, claim)])
    # Entailment must be about seven times as likely as either other reading, both ways round.
    return bool((logits[:, 0] - logits[:, 1:].max(axis=1) > 2).all())
