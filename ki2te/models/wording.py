"""A text's wording as features, each of which knows the tokens that it came from.

Nothing here is fitted, and a saved model holds only the features' hashes. So a change to what is
read, or to how it is hashed, needs a new model format that leaves the old reading in place.
"""

import html
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from ki2te.models.furniture import blank_furniture

Keys = NDArray[np.uint32]

MAX_CHARACTERS = 100_000
MAX_HEADLINE_CHARACTERS = 200
# Texts whose median length is under this many words are claims or posts, not articles.
SHORT_WORDS = 60

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff\ufe0f"
_LETTERS = rf"[^\W\d_]+(?:[\u0300-\u036f{_INVISIBLE}]+[^\W\d_]*)*"
TOKEN = re.compile(
    rf"{_LETTERS}(?:['’]{_LETTERS})?|\d+(?:[.,]\d+)*|&#?\w{{2,6}};|\.\.\.|--|[^\s{_INVISIBLE}]"
)
# Which quotes and dashes a page has depends on its publishing software, not on its writer.
PLAIN = str.maketrans("‘’“”„«»–", '\'\'"""""—', _INVISIBLE)
FUNCTION_WORDS = frozenset(
    """a about above according after again against all almost already also although always am among
    an and another any anyone anything are around as at away back be because been before being
    below between both but by can can't cannot could did didn't do does doesn't don't down dr
    during each either else enough even ever every everyone everything few first for from further
    get had has have he he's her here him his how however i i'm if in including indeed instead into
    is isn't it it's its just last least less like many may me might more most mr ms much must my
    near nearly neither never new next no nor not nothing now of off often on once one only or
    other others our out over own per perhaps quite rather really said same say says several she
    should since so some someone something still such than that that's the their them themselves
    then there there's therefore these they they're this those though through thus to told too
    toward under unless until up upon us very was we we're well were what when where whether which
    while who whom whose why will with within without won't would yet you you're your""".split()  # noqa: SIM905
)


class Forms(NamedTuple):
    """The ways in which one token is read."""

    word: str  # in lower case
    nameless: str  # the same, but a capitalised word is only its shape
    frame: str  # function words and punctuation; any other word is only its shape
    shape: str


WORD, NAMELESS, FRAME, SHAPE = range(len(Forms._fields))
MIXER = np.uint32(0x9E3779B1)
# Keeps the same run apart in different forms.
SEEDS = np.arange(len(Forms._fields), dtype=np.uint32)[:, None] * MIXER


@dataclass(frozen=True)
class Features:
    """Each occurrence of a feature: its hash, its first token, and how many tokens it covers."""

    keys: Keys
    first: NDArray[np.intp]
    width: NDArray[np.intp]


class Reading:
    """A text cut into tokens, without its furniture."""

    def __init__(self, text: str, *, short: bool) -> None:
        self.short = short
        self.visible = blank_furniture(text[:MAX_CHARACTERS], outlets=short)
        self.tokens: list[str] = TOKEN.findall(self.visible)
        hashes = np.frombuffer(b"".join(map(_hashes, self.tokens)), dtype="<u4")
        self._forms = hashes.reshape(-1, len(Forms._fields)).T

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [token.span() for token in TOKEN.finditer(self.visible)]

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return np.array([token[0].isalpha() for token in self.tokens], dtype=bool)

    @property
    def words(self) -> Keys:
        """The hash of each word in lower case, names included."""
        return self._forms[WORD, self.is_word]

    def views(self) -> list[Features]:
        """The groups of features. Each is scaled to a length of its own: see `view_weights`."""
        if self.short:
            return [
                self._pick((WORD, 1), (WORD, 2)),
                self._pick((FRAME, 2), (FRAME, 3), (SHAPE, 1), (SHAPE, 2), (SHAPE, 3)),
                self._word_parts(),
            ]
        return [
            self._pick((NAMELESS, 1), (NAMELESS, 2), (FRAME, 2), (FRAME, 3)),
            self._pick((SHAPE, 1), (SHAPE, 2), stop=self._headline_tokens()),
        ]

    @cached_property
    def _runs(self) -> list[Keys]:
        """For widths of 1, 2 and 3, the hash of every run of that many tokens, in each form."""
        runs = [self._forms + SEEDS]
        for offset in (1, 2):
            shorter = runs[-1][:, :-1]
            runs.append((shorter ^ shorter >> 15) * MIXER + self._forms[:, offset:])
        return runs

    def _pick(self, *kinds: tuple[int, int], stop: int | None = None) -> Features:
        """The runs of each form and width, among the tokens before `stop`."""
        end = len(self.tokens) if stop is None else stop
        keys = [self._runs[width - 1][form, : max(end - width + 1, 0)] for form, width in kinds]
        first = np.concatenate([np.arange(len(each)) for each in keys])
        widths = np.array([width for _, width in kinds]).repeat([len(each) for each in keys])
        return Features(np.concatenate(keys), first, widths)

    def _word_parts(self) -> Features:
        parts = [_part_hashes(token) for token in self.tokens]
        first = np.repeat(np.arange(len(parts)), [len(part) // 4 for part in parts] or 0)
        return Features(np.frombuffer(b"".join(parts), dtype="<u4"), first, np.ones_like(first))

    def _headline_tokens(self) -> int:
        line, _, body = self.visible.strip().partition("\n")
        return len(TOKEN.findall(line)) if body and len(line) <= MAX_HEADLINE_CHARACTERS else 0


def view_weights(*, short: bool) -> tuple[float, ...]:
    """The squared length of each view. A headline's capitals tell much, but are easily changed."""
    return (0.3, 0.15, 0.3) if short else (2.5, 0.02)


def are_short(texts: Sequence[str]) -> bool:
    lengths = [len(text[:2000].split()) for text in texts]
    return bool(np.median(lengths) < SHORT_WORDS)


def to_embed(text: str, *, short: bool) -> str:
    """What the encoder reads. Furniture sways a short text's vector, and is lost in a long one."""
    if not short:
        return text
    visible = blank_furniture(text[:MAX_CHARACTERS], outlets=True)
    return text if visible == text else " ".join(visible.split())


def forms(token: str) -> Forms:
    token = unicodedata.normalize("NFKC", html.unescape(token)).translate(PLAIN) or " "
    token = token.replace("--", "—")
    word = re.sub(r"\d", "0", token.lower())
    if token[0].isdigit():
        shape = "0"
    elif token[0].isupper():
        shape = "XX" if token.isupper() and len(token) > 1 else "Xx"
    else:
        shape = "xx" if token[0].isalpha() else token
    if word in FUNCTION_WORDS:
        return Forms(word, word, word, shape)
    return Forms(word, shape if token[0].isupper() else word, shape, shape)


@lru_cache(maxsize=100_000)
def _hashes(token: str) -> bytes:
    return b"".join(map(_hash, forms(token)))


@lru_cache(maxsize=50_000)
def _part_hashes(token: str) -> bytes:
    word = f" {forms(token).word[:40]} "
    parts = (word[at : at + size] for size in (2, 3, 4, 5) for at in range(len(word) - size + 1))
    return b"".join(map(_hash, parts))


def _hash(text: str) -> bytes:
    return xxh32_intdigest(text.encode("utf-8", "replace")).to_bytes(4, "little")
