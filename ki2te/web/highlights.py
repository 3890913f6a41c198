"""A text cut into paragraphs, and each of those at the edges of the phrases to highlight."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ki2te.models.verdict import Phrase


class Piece(NamedTuple):
    text: str
    phrase: Phrase | None = None


def paragraphs(text: str, phrases: Sequence[Phrase] = ()) -> list[list[Piece]]:
    """A phrase stays whole even where it spans a line break. Phrases must not overlap."""
    found: list[list[Piece]] = [[]]
    for piece in _pieces(text, phrases):
        if piece.phrase:
            found[-1].append(piece)
        else:
            first, *others = piece.text.split("\n")
            found[-1].append(Piece(first))
            found += [[Piece(line)] for line in others]
    return [pieces for pieces in found if any(piece.text.strip() for piece in pieces)]


def _pieces(text: str, phrases: Sequence[Phrase]) -> Iterator[Piece]:
    place = 0
    for phrase in sorted(phrases, key=lambda phrase: phrase.start):
        yield Piece(text[place : phrase.start])
        yield Piece(text[phrase.start : phrase.end], phrase)
        place = phrase.end
    yield Piece(text[place:])
