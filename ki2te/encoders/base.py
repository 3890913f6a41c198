"""What every encoder is, and how a long text becomes one vector."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from pipelines.records import text_hash

Vectors = NDArray[np.float32]

MAX_WINDOWS = 32
# More than any window's worth of real text, so that a huge input isn't tokenised to no purpose.
CHARACTERS_PER_TOKEN = 10


@dataclass(frozen=True)
class EncoderSpec:
    """Everything that decides a vector. A saved model keeps it, so defaults are free to change."""

    engine: str
    name: str
    revision: str
    precision: str
    window_tokens: int  # with the model's special tokens
    max_windows: int = MAX_WINDOWS

    @property
    def key(self) -> str:
        return text_hash(json.dumps(asdict(self), sort_keys=True)).hex()[:16]

    @property
    def max_characters(self) -> int:
        return self.window_tokens * self.max_windows * CHARACTERS_PER_TOKEN


class Encoder(ABC):
    spec: EncoderSpec

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each of one or more texts. Safe to call from any thread."""


def split_windows(tokens: Encoding, size: int, max_windows: int) -> list[slice]:
    """Cut tokens into windows of at most `size`, between words where that is possible."""
    words = tokens.word_ids
    cuts = [0]
    while len(cuts) <= max_windows:
        cut = limit = cuts[-1] + size
        if limit >= len(words):
            cuts.append(len(words))
            break
        while cut > cuts[-1] and words[cut] == words[cut - 1]:
            cut -= 1
        cuts.append(cut if cut > cuts[-1] else limit)
    return [slice(start, stop) for start, stop in pairwise(cuts)]


def pool_windows(vectors: Vectors, windows: Sequence[Sequence[slice]]) -> Vectors:
    """Average each text's window vectors, each weighted by the tokens that it holds."""
    weights = [max(window.stop - window.start, 1) for text in windows for window in text]
    starts = np.cumsum([0, *map(len, windows)])[:-1]
    weighted = unit(vectors) * np.array(weights, dtype=np.float32)[:, None]
    return unit(np.add.reduceat(weighted, starts))


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32, copy=False)
