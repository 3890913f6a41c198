"""Cutting text into sentences, and rewriting a paper's sentence so that it stands on its own."""

import re

from ki2te.verify.wordings import COVID_NAMES

HEADING_WORD = (
    r"(?:abstract|background|introduction|importance|context|objectives?|aims?|purpose|methods?|"
    r"methodology|materials|design|settings?|participants|patients|interventions?|exposures?|main|"
    r"principal|outcomes?|measures|measurements|results?|findings?|discussion|conclusions?|"
    r"relevance|significance|interpretation|summary|limitations?|funding)"
)
HEADING = rf"(?i:{HEADING_WORD}(?:(?:,? and |, |/| & | ){HEADING_WORD}){{0,4}})"
# "RESULTS: we found", or "Results We found" where the publisher's markup was lost.
LEADING_HEADING = re.compile(rf"^(?:{HEADING}(?:\s*:\s*|\.\s+|\s+(?=[A-Z][a-z]* |\d)))+")
BOUNDARY = re.compile(r"""[.!?]["”’')\]]*\s+(?=["“‘(\[]?[A-Z0-9]|[a-z]+[A-Z])|\n\s*""")
ABBREVIATED = re.compile(
    r"(?:\b(?:al|approx|ca|cf|Dr|Figs?|Gov|Inc|Jr|Mr|Mrs|Ms|No|Prof|Rep|Sen|spp?|St|vs?|"
    r"Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|\b(?:[A-Za-z]\.)+[A-Za-z])$"
)
STATISTICS = re.compile(
    r"\s*[(\[](?=[^()]{0,200}?(?:\bCI\b|\bIQR\b|\bSD\b|(?i:confidence interval|\bp\s*[<=>≤])))"
    r"(?:[^()\[\]]|[(\[][^()\[\]]*[)\]]){1,300}[)\]]"
)
NAMED_TWICE = re.compile(r"COVID-19(?: COVID-19| [(\[]COVID-19[)\]])+")
DEFINED = re.compile(r"\s\(([A-Za-z]*[A-Z][A-Za-z]*[A-Z][A-Za-z]*?)s?\)")


def split_sentences(text: str) -> list[str]:
    """The sentences of a text, word for word, less the headings of an abstract's sections."""
    pieces, start = [], 0
    for boundary in BOUNDARY.finditer(text):
        before = text[max(start, boundary.start() - 12) : boundary.start()]
        if "\n" in boundary.group() or not ABBREVIATED.search(before):
            pieces.append(text[start : boundary.end()])
            start = boundary.end()
    pieces.append(text[start:])
    stripped = (LEADING_HEADING.sub("", piece.lstrip()).strip() for piece in pieces)
    return [sentence for sentence in stripped if sentence]


def abbreviations(text: str) -> dict[str, str]:
    """What each abbreviation stands for, where the text says: "hydroxychloroquine (HCQ)"."""
    found: dict[str, str] = {}
    for definition in DEFINED.finditer(text):
        short = definition.group(1)
        words = text[max(0, definition.start() - 100) : definition.start()].split()
        letters = iter(short.lower()[1:])
        in_order = re.compile(re.escape(short[0]) + "".join(f"[^{c}]*{c}" for c in letters), re.I)
        for length in range(1, min(len(short) + 2, len(words)) + 1):
            if in_order.match(phrase := " ".join(words[-length:])):
                found.setdefault(short, phrase)
                break
    return found


def plain(sentence: str, spelt_out: dict[str, str] | None = None) -> str:
    """A sentence as the models read it: they know no statistics, nor one paper's shorthand."""
    sentence = STATISTICS.sub("", sentence)
    sentence = NAMED_TWICE.sub("COVID-19", COVID_NAMES.sub("COVID-19", sentence))
    for short, phrase in (spelt_out or {}).items():
        sentence = re.sub(rf"\s\({short}s?\)", "", sentence)
        sentence = re.sub(rf"(?<![\w-]){short}s?(?![\w-])", phrase.replace("\\", ""), sentence)
    return " ".join(sentence.split())
