"""A second opinion on the best papers' order, from a model that reads each with the claim."""

from collections.abc import Sequence

import numpy as np

from ki2te.verify.cross_encoder import CrossEncoder
from ki2te.verify.relevance import MAX_SENTENCES, Question
from ki2te.verify.sentences import plain, split_sentences
from pipelines.records import Paper
from pipelines.store.word_index import stems

# Alone, the model ranks worse than the search does, so it only adjusts the search's order.
WEIGHT = 0.25
GIST_CHARACTERS = 450


def rerank(question: Question, papers: Sequence[Paper], model: CrossEncoder) -> list[Paper]:
    logits = model.logits([(question.claim, _gist(question, paper)) for paper in papers])
    scores = WEIGHT * logits[:, 0] - np.log1p(np.arange(len(papers)))
    return [papers[place] for place in np.argsort(-scores)]


def _gist(question: Question, paper: Paper) -> str:
    """The title and the sentence that covers most of the claim: a quarter of the reading."""
    sentences = split_sentences(paper.abstract)[:MAX_SENTENCES] or [""]

    def merit(place: int) -> float:
        return question.coverage(set(stems(sentences[place]))) + 0.1 * place / len(sentences)

    best = sentences[max(range(len(sentences)), key=merit)]
    return f"{paper.title}. {plain(best)}"[:GIST_CHARACTERS]
