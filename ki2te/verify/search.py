"""Searching all stored papers, by their words (BM25) and by their meaning (vectors) together."""

import math
import threading
from itertools import pairwise

from ki2te.encoders import Encoder
from ki2te.encoders.cache import embed
from ki2te.verify.relevance import Question
from ki2te.verify.sketches import Sketches, backlog, complete_vectors
from pipelines.records import Paper
from pipelines.store import Store, paper_index
from pipelines.store.word_index import WordIndex, stems

# Those without a vector are embedded on the spot, so this bounds the slowest search.
BY_WORDS = 30
BY_MEANING = 40
# Up to this many new papers are embedded before a search, so a small corpus needs no command.
SMALL_BACKLOG = 128
FOUND = 15
# Against a BM25 score, which is scaled so that the best is 1. Fitted on Check-COVID's train split.
COSINE_WEIGHT = 3.0
SENTENCE_WEIGHT = 1.6
PHRASE_WEIGHT = 1.3
LENGTH_WEIGHT = -0.25
SHORT_ABSTRACT = 500  # characters


class PaperSearch:
    """Stays warm, follows the corpus as it changes, and is safe to share between threads."""

    def __init__(self, store: Store, encoder: Encoder) -> None:
        self._store, self._encoder = store, encoder
        self._words = WordIndex(store)
        self._sketches = Sketches(store, encoder)
        self._embedding = threading.Lock()

    def ask(self, claim: str) -> Question:
        self._words.update()
        return Question(claim, self._encoder, self._words.rarity)

    def search(self, question: Question) -> list[Paper]:
        """The papers that match best, best first."""
        with self._embedding:
            if 0 < backlog(self._store, self._encoder) <= SMALL_BACKLOG:
                complete_vectors(self._store, self._encoder)
        bm25 = self._words.search(question.terms, BY_WORDS)
        near = self._sketches.nearest(question.vector, BY_MEANING)
        if near:
            bm25 |= self._words.search(question.terms, len(near), among=near)
        with self._store.read() as db:
            papers = paper_index.usable(db, [*bm25, *near])
        if not papers:
            return []
        texts = [paper.text for paper in papers.values()]
        cosines = embed(self._store, self._encoder, texts, "Reading papers") @ question.vector
        best_bm25 = max(bm25.values(), default=1.0)
        scores = {
            number: bm25.get(number, 0.0) / best_bm25 + COSINE_WEIGHT * cosine
            for number, cosine in zip(papers, cosines, strict=True)
        }
        # CORD-19 lists some papers under several ids, and one study must count once.
        distinct: dict[str, int] = {}
        for number in sorted(papers, key=lambda number: (-scores[number], number)):
            distinct.setdefault(papers[number].text.casefold(), number)
        best = list(distinct.values())[:FOUND]
        best.sort(key=lambda number: -scores[number] - _closeness(question, papers[number]))
        return [papers[number] for number in best]


def _closeness(question: Question, paper: Paper) -> float:
    """Credit for having the claim's words in one sentence, and side by side."""
    title = stems(paper.title)
    sentences = [title + stems(sentence) for sentence in paper.abstract.split(". ")]
    neighbours = {pair for words in sentences for pair in pairwise(words)}
    return (
        SENTENCE_WEIGHT * max(question.coverage(set(words)) for words in sentences)
        + PHRASE_WEIGHT * question.phrase_coverage(neighbours)
        # A long abstract has more chances of both.
        + LENGTH_WEIGHT * math.log(max(len(paper.abstract), SHORT_ABSTRACT))
    )
