"""Find the day on which a story was first published, in the publisher's own time zone."""

import datetime
import re
import unicodedata
from collections.abc import Iterator

from pipelines.extract.layout import Line
from pipelines.extract.metadata import Metadata, as_text, types_of

_META_NAMES = """article:published_time datepublished og:article:published_time og:published_time
    article:published article.published publish-date publish_date publishdate publication_date
    published_time published_at pubdate og:pubdate parsely-pub-date sailthru.date
    cxenseparse:recs:publishtime citation_publication_date citation_date dcterms.issued
    dc.date.issued dcterms.created dc.date.created dcterms.date dc.date date datecreated"""
_MODIFIED_META_NAMES = ("article:modified_time", "datemodified", "og:updated_time")

# English, German, French, Spanish, Italian, Portuguese, Dutch and Russian, without accents.
_MONTH_NAMES = (
    "jan january januar janner janvier enero gennaio janeiro januari января",
    "feb february februar fevrier febrero febbraio fevereiro februari февраля",
    "mar march marz mars marzo marco maart марта",
    "apr april avril abril aprile апреля",
    "may mai mayo maggio maio mei мая",
    "jun june juni juin junio giugno junho июня",
    "jul july juli juillet julio luglio julho июля",
    "aug august aout agosto augustus августа",
    "sep sept september septembre septiembre settembre setembro сентября",
    "oct okt october oktober octobre octubre ottobre outubro октября",
    "nov november novembre noviembre novembro ноября",
    "dec dez december dezember decembre diciembre dicembre dezembro декабря",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_NAME = r"(?P<month>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_SPELLINGS = [
    re.compile(rf"(?<!\d){spelling}(?!\d)")
    for spelling in (
        rf"{_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?",
        rf"{_DAY}[ -](?:de |of )?{_NAME},?[ -](?:de )?{_YEAR}",
        rf"{_NAME} {_DAY},? {_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<day>\d\d?)(?P<either_order>[/-])(?P<month>\d\d?)[/-]{_YEAR}",
    )
]
_HAS_YEAR = re.compile(r"(?:19|20)\d\d")
_ACCENT = re.compile("[\u0300-\u036f]")
_DAY_IN_URL = re.compile(
    r"[/_-]((?:19|20)\d\d([/-]?)\d\d\2\d\d)(?=[/_.-]|$)|/(20\d\d/\d\d?/\d\d?)/"
)
_UPDATE = re.compile(r"\W*(?:last )?(?:updated|modified|aktualisiert|mis à jour|actualizado)", re.I)
_LONGEST_DATE_LINE = 160


def find_published(
    metadata: Metadata, stamps: list[str], near_headline: list[Line]
) -> datetime.date | None:
    """Return the first day that can be read from the page, trying the surest sources first.

    `stamps` are the values of the story's own `<time>` elements and microdata.
    """
    return next(filter(None, map(read_day, _sources(metadata, stamps, near_headline))), None)


def _sources(metadata: Metadata, stamps: list[str], near_headline: list[Line]) -> Iterator[str]:
    yield as_text(metadata.story.get("datePublished"))
    yield from metadata.values(*_META_NAMES.split())
    for item in metadata.items:
        if any(kind.endswith("page") for kind in types_of(item)):
            yield as_text(item.get("datePublished"))
    yield as_text(metadata.story.get("dateCreated"))
    yield from stamps
    if in_url := _DAY_IN_URL.search(metadata.url or metadata.canonical_url() or ""):
        yield in_url[1] or in_url[3]
    labels = [line.text for line in near_headline if _is_label(line)]
    yield from sorted(labels, key=lambda text: bool(_UPDATE.match(text)))
    yield as_text(metadata.story.get("dateModified"))
    yield from metadata.values(*_MODIFIED_META_NAMES)


def _is_label(line: Line) -> bool:
    """Tell a byline or a time stamp from a sentence that mentions a day."""
    return len(line.text) < _LONGEST_DATE_LINE and (
        len(line.text) < 40 or line.text[-1] != "." or line.text.endswith(".m.")
    )


def read_day(text: str) -> datetime.date | None:
    """Return the first day in the text. One that can be read two ways (03/04/2020) is not read."""
    if not _HAS_YEAR.search(text):
        return None
    text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text.lower())))
    found = [match for spelling in _SPELLINGS for match in spelling.finditer(text)]
    return next(filter(None, map(_to_day, sorted(found, key=re.Match.start))), None)


def _to_day(match: re.Match[str]) -> datetime.date | None:
    year, day = int(match["year"]), int(match["day"])
    month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.get(match["month"], 0)
    if "either_order" in match.re.groupindex:
        if day != month and max(day, month) <= 12:
            return None
        month, day = sorted((day, month))
    try:
        found = datetime.date(year, month, day)
    except ValueError:
        return None
    # Templates write the start of Unix time, in some time zone, for a missing date.
    return None if abs(found - datetime.date(1970, 1, 1)).days <= 1 or year == 1900 else found
