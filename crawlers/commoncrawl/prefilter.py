"""A keyword test on a page's markup, which may keep too much but never drops a match.

Text that matches a topic holds one of its anchors. In the markup, that anchor either stands
whole, or has a letter written as an escape (`&#99;ovid`, `\\u0063ovid`), or is in pieces with tags,
comments or invisible characters between them (`<b>C</b>ovid`, `co&shy;vid`). Each is looked for.
"""

import re
from functools import lru_cache
from html.entities import html5
from string import digits

from pipelines.extract import decode
from pipelines.topics import Topic

# What may come between two pieces of a word begins and ends with one of these, all of which
# become GAP. The question mark is what every character beyond ASCII has become.
GAP = "~"
BREAKS = b"<>&;\\?" + bytes([*range(9), *range(14, 28), 127])
SIMPLIFY = bytes.maketrans(BREAKS, GAP.encode() * len(BREAKS)).lower()
# Escapes of invisible characters that end without a break: \u00ad, \b, &shy and &#173.
OPEN_ESCAPE = r"(?:u[0-9a-f]{4}|b|(?:amp|u0026)?(?:shy|#\d+|#x[0-9a-f]+))?"
LAST_CASED_CHARACTER = 0x1F000


def may_match(topic: Topic, body: bytes, content_type: str | None) -> bool:
    return not topic.keywords or _prefilter(topic).passes(decode(body, content_type))


class _Prefilter:
    def __init__(self, topic: Topic) -> None:
        letters = {_fold(letter) for anchor in topic.anchors for letter in anchor}
        cased = map(chr, range(LAST_CASED_CHARACTER))
        spellings = letters | {letter for letter in cased if _fold(letter) in letters}
        # ASCII is searched several times as fast, so other letters get ASCII stand-ins.
        self._stand_ins = {each: _stand_in(each) for each in spellings if not each.isascii()}
        self._escapes = _escapes_of(spellings | set(f"#{digits}"))
        self._anchors = [_Anchor(anchor, topic) for anchor in topic.anchors]
        later_pieces = {piece for anchor in self._anchors for piece in anchor.later_pieces}
        word = f"{GAP}{OPEN_ESCAPE}(?:{'|'.join(sorted(later_pieces))})[a-z0-9]*(?=({GAP}?))"
        self._after_gap = re.compile(f"({word})".encode())

    def passes(self, html: str) -> bool:
        for letter, stand_in in self._stand_ins.items():
            html = html.replace(letter, stand_in)
        markup = html.encode("ascii", "replace").translate(SIMPLIFY)
        words = b" ".join(map(b"".join, set(self._after_gap.findall(markup))))
        return any(anchor.is_in(markup, words) for anchor in self._anchors) or any(
            escape.search(markup) for escape in self._escapes
        )


_prefilter = lru_cache(maxsize=8)(_Prefilter)


class _Anchor:
    def __init__(self, anchor: str, topic: Topic) -> None:
        self._letters = letters = [_stand_in(letter) for letter in anchor]
        # Where no keyword lets a letter follow, "ncov" needn't keep every page with "uncover".
        goes_on = re.compile(rf"{anchor}(?:.*\*|[\W_]*[^\W_0-9])")
        ending = "" if any(map(goes_on.search, topic.keywords)) else "(?![a-z])"
        size = len(letters)
        self._pieces = {
            (start, stop): "".join(letters[start:stop]) + (ending if stop == size else f"(?={GAP})")
            for start in range(size)
            for stop in range(start + 1, size + 1)
        }
        self.later_pieces = [piece for (start, _), piece in self._pieces.items() if start]
        self._after_gap = {
            span: re.compile(f"{GAP}{OPEN_ESCAPE}{piece}".encode())
            for span, piece in self._pieces.items()
        }

    def is_in(self, markup: bytes, words_after_gaps: bytes) -> bool:
        """Whether it is there whole, or a beginning is there that later pieces could complete."""
        stops = [len(self._letters)]
        for start in range(len(self._letters) - 1, 0, -1):
            if any(self._after_gap[start, stop].search(words_after_gaps) for stop in stops):
                stops.append(start)
        return bool(re.search("|".join(self._pieces[0, stop] for stop in stops).encode(), markup))


def _fold(letter: str) -> str:
    # How a capital sigma is lowered depends on what follows it.
    return letter.lower()[0].replace("ς", "σ")


def _stand_in(letter: str) -> str:
    folded = _fold(letter)
    mark = GAP * (len(letter.lower()) - 1)  # İ is lowered to an i and a dot
    return (folded if folded.isascii() else f"u{ord(folded):x}") + mark


def _escapes_of(characters: set[str]) -> list[re.Pattern[bytes]]:
    """Patterns for these characters in simplified markup, where templates may escape twice."""
    decimal = "|".join(str(ord(each)) for each in characters)
    hexadecimal = "|".join(f"{ord(each):x}" for each in characters)
    # Browsers read &#138; and its neighbours as Windows-1252.
    if any(each in "ŠšŒœŽžŸƒˆ" for each in characters):
        decimal, hexadecimal = rf"{decimal}|1[35]\d|140", f"{hexadecimal}|[89][0-9a-f]"
    json = "|".join(each.encode("utf-16-be")[:2].hex() for each in characters)
    names = {name.rstrip(";").lower() for name, text in html5.items() if characters & set(text)}
    patterns = [
        rf"#(?<=[{GAP}p68]#)(?:0*(?:{decimal})(?!\d)|x0*(?:{hexadecimal})(?![0-9a-f]))",
        rf"{GAP}u(?:{json})",
    ]
    # Of the ASCII letters only "fj" has a name.
    if names - {"num"}:
        patterns.append(rf"{GAP}(?:amp|u0026)?(?:{'|'.join(names)})")
    return [re.compile(pattern.encode()) for pattern in patterns]
