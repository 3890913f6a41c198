"""What a model was trained on, so that it can tell when a text is something else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ki2te.encoders.base import Vectors, unit
from ki2te.models.full import look_up
from ki2te.models.wording import MAX_CHARACTERS, SHORT_WORDS, Keys, Reading, are_short

SAMPLE = 3000
# No limit shuts out more than this percentage of the training texts.
OUTLIERS = 1
FEWEST_WORDS = 3
# Even narrow training texts shouldn't make a few new words seem like another language.
ENOUGH_KNOWN = 0.6


@dataclass(frozen=True, eq=False)
class Scope:
    short: bool
    vocabulary: Keys
    centre: Vectors
    fewest_words: int
    most_words: int
    least_known: float  # the share of a text's distinct words that are in the vocabulary
    least_similar: float  # to the centre

    @classmethod
    def of(cls, texts: Sequence[str], vectors: Vectors) -> Self:
        short = are_short(texts)
        sample = np.random.default_rng(0).permutation(len(texts))[:SAMPLE]
        words = [Reading(texts[row], short=short).words for row in sample]
        lengths = list(map(len, words))
        distinct = [np.unique(each) for each in words]
        vocabulary, counts = np.unique(np.concatenate(distinct), return_counts=True)
        # What a training text shares with the others is what a new one would share with them all.
        shared = vocabulary[counts > 1]
        known = [_known_share(shared, each) for each in distinct]
        [centre] = unit(vectors.mean(axis=0, keepdims=True))
        similarity = vectors @ centre
        low, usual = np.percentile(similarity, [OUTLIERS, 50])
        return cls(
            short,
            vocabulary,
            centre,
            fewest_words=FEWEST_WORDS if short else int(min(SHORT_WORDS, np.median(lengths) / 2)),
            most_words=int(max(SHORT_WORDS, 3 * np.percentile(lengths, 100 - OUTLIERS))),
            least_known=float(min(ENOUGH_KNOWN, np.percentile(known, OUTLIERS))),
            least_similar=float(min(low, usual - (1 - usual) / 2)),
        )

    def objection(self, text: str, reading: Reading, vector: Vectors) -> str | None:
        """Why the text is too unlike the training texts to judge, if it is."""
        words = reading.words
        count = len(words)
        trained_on = "short claims" if self.short else "whole articles"
        if not count:
            return "The text has no words to judge." if text.strip() else "The text is empty."
        if count > self.most_words or len(text) > MAX_CHARACTERS:
            return f"The text is far longer than the {trained_on} that the model learnt from."
        strange = _known_share(self.vocabulary, np.unique(words)) < self.least_known
        # A script without spaces makes a long text look like a few words.
        if count < self.fewest_words and (text.isascii() or not strange):
            size = "1 word" if count == 1 else f"{count} words"
            return f"The text is too short: {size}, where the model learnt from {trained_on}."
        if strange:
            return "Too many of its words are new to the model, as if from another language."
        if vector @ self.centre < self.least_similar:
            return "Its subject is far from anything that the model was trained on."
        return None

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        values: list[Any] = [arrays[field.name] for field in fields(cls)]
        return cls(*(value if value.ndim else value.item() for value in values))


def _known_share(vocabulary: Keys, words: Keys) -> float:
    return float(look_up(vocabulary, words)[1].mean()) if len(words) else 1.0
