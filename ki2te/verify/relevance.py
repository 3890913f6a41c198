"""Which sentences of a paper bear on a claim. This needs no stance model."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from ki2te.encoders import Encoder
from ki2te.verify.picking import sounds_scientific
from ki2te.verify.sentences import abbreviations, plain, split_sentences
from ki2te.verify.wordings import concepts, lettered_names, names_a_thing, search_terms
from pipelines.store.word_index import stems

# A sentence that says what a study set out to do, or how, and not what it found.
METHOD = re.compile(
    r"^to |\?$|\b(?:aim(?:s|ed)?|whether|objective|purpose|sought|unknown|unclear"
    r"|we (?:\w+ )?(?:conduct|perform|assess|evaluat|investigat|examin|analy[sz]|describ|compar"
    r"|stud|us|enrol|collect|review|measur)\w*|primary (?:outcome|end ?point) was"
    r"|(?:was|were) (?:\w+ )?(?:assessed|evaluated|collected|included|enrolled|analy[sz]ed"
    r"|performed|conducted|used|assigned|measured|recruited)"
    r"|(?:is|are|been) (?:\w+ )?(?:discussed|reviewed|proposed|listed|summari[sz]ed|debated)"
    r"|this (?:\w+ )?(?:reviews|discusses|summari[sz]es|examines|explores)|(?:in )?this review)\b",
    re.IGNORECASE,
)
# One that only raises the question, which NLI models take for an answer.
OPEN_QUESTION = re.compile(
    r"\?$|^(?:To|We (?:\w+ )?(?:aim(?:ed)?|sought) to) \w+ (?:the|whether|if) [^,]*$"
    r"|\b(?:evidence|research|studies|data|trials)\b[^,;]{0,60} (?:is|are) (?:\w+ )?"
    r"(?:needed|required|warranted|advancing|evolving)"
    r"|\bscience\b[^,;]{0,100} is (?:advancing|evolving)"
    r"|\b(?:is|are|remains?) (?:\w+ )?(?:unclear|unknown|uncertain|controversial)\W*$",
    re.IGNORECASE,
)
# How many of a paper's sentences, the best by their words, are worth embedding.
SHORTLIST = 4
MAX_SENTENCES = 200
LONGEST_SENTENCE = 1500
# A claim that names this few things is about every one of them.
FEW_THINGS = 3
# Among many papers, some sentence has the words of any everyday remark. It must say much the same.
EVERYDAY_SIMILARITY = 0.8


class Question:
    """A claim, prepared once for all the texts that it is compared with."""

    def __init__(self, claim: str, encoder: Encoder, rarity: Callable[[str], float]) -> None:
        self.claim = claim
        self.plain = plain(claim)
        self.terms = search_terms(claim)
        [self.vector] = encoder.encode([claim])
        self._encoder = encoder
        self._least_similarity = -1 if sounds_scientific(claim) else EVERYDAY_SIMILARITY
        spellings = concepts(claim)
        weights = {stem: rarity(stem) for stem in spellings}
        self._concepts = [(weights[stem], others) for stem, others in spellings.items()]
        things = {stem: weight for stem, weight in weights.items() if names_a_thing(stem)}
        least = max(things.values()) if len(things) > FEW_THINGS else 0
        self._subjects = [spellings[stem] for stem in things if things[stem] >= least]
        self._phrases = {
            pair: min(weights[stem] for stem in pair)
            for pair in pairwise(stems(claim))
            if all(stem in weights for stem in pair)
        }
        self._total = sum(weight for weight, _ in self._concepts) or 1.0

    def coverage(self, words: set[str]) -> float:
        """The share of the claim that these stems mention, with rare words counting for more."""
        return sum(weight for weight, others in self._concepts if others & words) / self._total

    def phrase_coverage(self, neighbours: set[tuple[str, str]]) -> float:
        """The same for the claim's pairs of adjacent words, either way round."""
        shared = (pair for pair in self._phrases if {pair, pair[::-1]} & neighbours)
        return sum(self._phrases[pair] for pair in shared) / self._total

    def subject_in(self, words: set[str]) -> bool:
        """Whether these stems mention what the claim names: at least the rarest thing."""
        return all(others & words for others in self._subjects)

    def passages(self, abstract: str, title: str = "") -> list["Passage"]:
        """The sentences that bear most on the claim, best first. A title stands in for none."""
        sentences = [
            sentence
            for sentence in dict.fromkeys(split_sentences(abstract)[:MAX_SENTENCES])
            if len(sentence) <= LONGEST_SENTENCE
        ] or [title[:LONGEST_SENTENCE]]
        spelt_out = abbreviations(abstract)
        premises = [plain(sentence, spelt_out) for sentence in sentences]
        coverages = [
            self.coverage(set(stems(f"{a} {b}"))) for a, b in zip(sentences, premises, strict=True)
        ]
        # Findings come late in an abstract; its opening states what others believed.
        merits = [
            2 * coverages[place] + 0.7 * place / len(sentences) - 0.6 * bool(METHOD.search(premise))
            for place, premise in enumerate(premises)
        ]
        best = sorted(range(len(merits)), key=lambda place: -merits[place])[:SHORTLIST]
        own, *vectors = self._encoder.encode([self.plain, *(premises[place] for place in best)])
        whole = set(stems(f"{title} {abstract}"))
        named = lettered_names(self.claim) <= lettered_names(f"{title} {abstract}")
        on_subject = named and self.subject_in(whole)
        found = [
            Passage(
                sentence=sentences[place],
                premise=premises[place],
                similarity=float(vector @ own),
                coverage=coverages[place],
                paper_coverage=self.coverage(whole),
                on_subject=on_subject,
                is_void=float(vector @ own) < self._least_similarity
                or bool(OPEN_QUESTION.search(premises[place])),
                is_method=not abstract or bool(METHOD.search(premises[place])),
                merit=merits[place] + float(vector @ own),
            )
            for place, vector in zip(best, vectors, strict=True)
        ]
        return sorted(found, key=lambda passage: -passage.merit)


@dataclass(frozen=True, slots=True)
class Passage:
    sentence: str  # word for word
    premise: str  # as the models read it
    similarity: float  # cosine
    coverage: float
    paper_coverage: float
    on_subject: bool  # its paper mentions the claim's subject
    is_void: bool  # it can be no evidence, however many words it shares
    is_method: bool  # or a bare title
    merit: float  # ranks the sentences of one paper

    @property
    def relevance(self) -> float:
        """How surely it is on the claim's subject: from about 0 to 2."""
        if self.is_void:
            return 0.0
        return self.similarity + (self.coverage + self.paper_coverage) / 2 - 0.3 * self.is_method
