"""What verification returns, as JSON and in words, for every face to share."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from pipelines.records import Paper, Review
from pipelines.store.pairs import Stance

Verdict = Literal["supported", "refuted", "disputed", "no_evidence"]

# A headline, and what it does and doesn't mean.
WORDING: dict[Verdict | None, tuple[str, str]] = {
    "supported": (
        "Supported",
        "A model read the quoted sentences as agreeing with the claim. That is no proof: "
        "it reads abstracts only, and doesn't weigh a study's quality.",
    ),
    "refuted": (
        "Refuted",
        "A model read the quoted sentences as contradicting the claim. That is no proof: "
        "it reads abstracts only, and doesn't weigh a study's quality.",
    ),
    "disputed": (
        "Disputed",
        "A model read some of the quoted sentences as agreeing with the claim, and others as "
        "contradicting it.",
    ),
    "no_evidence": (
        "No evidence",
        "Nothing found in the stored papers settles this claim. That doesn't make it false.",
    ),
    None: (
        "No verdict",
        "The sentences are listed, but not judged: that needs the 'transformers' extra. "
        'In the KI2TE folder, run: pip install ".[transformers]"',
    ),
}


@dataclass(frozen=True, slots=True)
class Evidence:
    """A sentence, word for word. Stance and confidence are None without the stance model."""

    sentence: str
    stance: Stance | None = None
    confidence: float | None = None  # in that stance, from 0 to 1


@dataclass(frozen=True, slots=True)
class Citation:
    """A paper, and those of its sentences that bear on the claim, if any do."""

    paper: Paper
    evidence: tuple[Evidence, ...]

    @property
    def url(self) -> str | None:
        doi = self.paper.doi
        return self.paper.url or (f"https://doi.org/{doi}" if doi else None)

    @property
    def year(self) -> int | None:
        return self.paper.published.year if self.paper.published else None

    @property
    def byline(self) -> str:
        """Such as "medRxiv, 2020, preprint (not peer-reviewed)", or as much of it as is known."""
        preprint = "preprint (not peer-reviewed)" if self.paper.preprint else None
        return ", ".join(str(part) for part in (self.paper.journal, self.year, preprint) if part)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.paper.id,
            "title": self.paper.title,
            "url": self.url,
            "year": self.year,
            "journal": self.paper.journal,
            "preprint": self.paper.preprint,
            "evidence": [asdict(evidence) for evidence in self.evidence],
        }


@dataclass(frozen=True, slots=True)
class FactCheck:
    """A fact-checker's review of the same claim, with the claim as they worded it."""

    claim: str
    review: Review

    def to_json(self) -> dict[str, Any]:
        published = self.review.published.isoformat() if self.review.published else None
        return {"claim": self.claim, **asdict(self.review), "published": published}


@dataclass(frozen=True, slots=True)
class Verification:
    claim: str
    verdict: Verdict | None  # None without the stance model
    papers: tuple[Citation, ...]  # best first
    fact_checks: tuple[FactCheck, ...]

    @property
    def headline(self) -> str:
        return WORDING[self.verdict][0]

    @property
    def meaning(self) -> str:
        return WORDING[self.verdict][1]

    def to_json(self, input_id: str) -> dict[str, Any]:
        return {
            "id": input_id,
            "claim": self.claim,
            "verdict": self.verdict,
            "papers": [citation.to_json() for citation in self.papers],
            "fact_checks": [fact_check.to_json() for fact_check in self.fact_checks],
        }
