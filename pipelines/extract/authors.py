"""Find who a story is credited to. Agencies count: their credit is how wire copy is recognised."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from pipelines.extract.layout import Line
from pipelines.extract.metadata import Metadata, as_list, as_text

_META_NAMES = "author article:author parsely-author sailthru.author citation_author dc.creator byl"
_BY = re.compile(r"(?:(?:written |posted |story )?by|von|par|por|author)[: ]+", re.IGNORECASE)
_ENGLISH_BYLINE = re.compile(r"(?:(?:Written|Posted|Story) by|By|BY|by):? (?=[A-Z])")
_BETWEEN_NAMES = re.compile(r" (?:and|und|&) |[;|/•·]|,(?! ?(?:Jr|Sr|M\.?D|Ph\.?D)\b)")
_AFTER_NAMES = re.compile(
    r" (?:[-–—]|on|in|published|updated|posted) "
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(r"www\.|@|^\W*\d|\d\d:\d\d|\d{4}|^\W*$")
_NOT_A_BYLINE = re.compile(r"://|\b(?:images?|photos?|credit):", re.IGNORECASE)
_AGENCY = re.compile(
    r"(?:The )?(?:Associated Press|Reuters|AP|AFP|Agence France.Presse)", re.IGNORECASE
)
_LONGEST_NAME = 80
_LONGEST_BYLINE = 120
_MOST_AUTHORS = 50


def find_authors(
    metadata: Metadata, credits_: list[str], near_headline: list[Line]
) -> tuple[str, ...]:
    """Return the names from the first source that has any.

    `credits_` are the texts of the story's own author links and microdata.
    """
    shown = [_AFTER_NAMES.split(text)[0] for text in credits_ if len(text) <= _LONGEST_BYLINE]
    shown += _english_bylines(near_headline)
    sources = chain(_declared(metadata), [shown])
    names = next(filter(None, map(clean_names, sources)), ())
    # Templates declare the reporter, or whoever pasted the story in, and only show the agency.
    return clean_names([*names, *filter(_AGENCY.fullmatch, clean_names(shown[:3]))])


def clean_names(bylines: Iterable[str]) -> tuple[str, ...]:
    """Split bylines into names, each once, leaving out addresses and dates."""
    names: dict[str, str] = {}
    for byline in bylines:
        if _NOT_A_BYLINE.search(byline):
            continue
        for part in _BETWEEN_NAMES.split(byline):
            name = part.strip(" :-–—")
            if by := _BY.match(name):
                name = name[by.end() :]
            if len(name) <= _LONGEST_NAME and not _NOT_A_NAME.search(name):
                names.setdefault(name.lower(), name)
    return tuple(names.values())[:_MOST_AUTHORS]


def _declared(metadata: Metadata) -> Iterator[Iterable[str]]:
    people = map(metadata.resolve, as_list(metadata.story.get("author"))[:_MOST_AUTHORS])
    yield (as_text(who.get("name") if isinstance(who, dict) else who) for who in people)
    for name in _META_NAMES.split():
        yield metadata.values(name)


def _english_bylines(lines: list[Line]) -> Iterator[str]:
    for line in lines:
        if len(line.text) <= _LONGEST_BYLINE and _ENGLISH_BYLINE.match(line.text):
            names = _AFTER_NAMES.split(line.text)[0]
            # "By Monday, the wards were full" is no byline.
            if sum(word.islower() for word in names.split()[1:] if word != "and") < 2:
                yield names
