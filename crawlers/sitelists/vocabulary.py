"""What the words of site lists mean: categories, countries, and hosts that aren't newsrooms."""

import difflib
import re
import unicodedata
from functools import cache

from pipelines.records import Label

# Satire, bias, clickbait and hate say nothing of whether a site makes things up.
CATEGORIES: dict[str, Label | None] = {
    **dict.fromkeys(["real", "true", "reliable", "credible", "reputable"], "real"),
    **dict.fromkeys(["real news", "trustworthy", "high credibility"], "real"),
    **dict.fromkeys(["fake", "fake news", "false", "unreliable", "untrustworthy"], "fake"),
    **dict.fromkeys(["conspiracy", "junksci", "junk science", "pseudoscience", "rumor"], "fake"),
    **dict.fromkeys(["misinformation", "disinformation", "hoax", "low credibility"], "fake"),
    **dict.fromkeys(["satire", "parody", "bias", "political", "clickbait", "hate"], None),
    **dict.fromkeys(["state", "mixed", "unknown", "medium credibility"], None),
}

COUNTRY_NAMES = {
    "united states": ("us", "usa", "united states of america", "the us", "the united states"),
    "united kingdom": ("uk", "gb", "gbr", "britain", "great britain", "the uk"),
    "australia": ("au",),
    "canada": ("ca",),
    "france": ("fr",),
    "germany": ("de",),
    "india": ("in",),
    "italy": ("it",),
    "spain": ("es",),
}
COUNTRIES = {
    spelling: name for name, spellings in COUNTRY_NAMES.items() for spelling in (name, *spellings)
}

# They carry whatever anyone pays for or points them at, so no label fits their pages.
WIRES_AND_FEEDS = frozenset(
    """
    24-7pressrelease.com accesswire.com blackprwire.com businesswire.com cision.com einnews.com
    einpresswire.com feedblitz.com feedburner.com feedproxy.google.com globenewswire.com
    indiaprwire.com marketwired.com newsfilecorp.com newswire.ca newswire.com newswise.com
    openpr.com pr.com prlog.org prmac.com prnewswire.co.uk prnewswire.com prweb.com researchsea.com
    standardnewswire.com webwire.com wirenews.co.uk worldpressonline.com
    """.split()  # noqa: SIM905
)


@cache
def category_of(written: str) -> str:
    """The known category that `written` spells or misspells, else `written` tidied."""
    word = " ".join(re.split(r"[\s_-]+", _folded(written)))
    for known in difflib.get_close_matches(word, CATEGORIES, cutoff=0.85):
        # "incredible" and "not reliable" are close to their opposites, but a typo starts alike.
        # A short word's neighbour is another word: "regal" is not "real".
        if known[:2] == word[:2] and len(known) > 4:
            return known
    return word


def country_of(written: str) -> str:
    """One spelling for "U.S.", "USA" and "usa (45/180 press freedom)"."""
    name = " ".join(_folded(written).partition("(")[0].replace(".", "").strip(": ").split())
    return COUNTRIES.get(name, name)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()


def is_wire(site: str) -> bool:
    names = site.split(".")
    return any(".".join(names[start:]) in WIRES_AND_FEEDS for start in range(len(names)))
