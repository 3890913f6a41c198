"""Whether two sentences make the same claim, judged by their words alone.

Opposite claims share nearly all their words and have nearly the same vector, so this looks at
what is left: when in doubt, they differ.
"""

import re

from ki2te.verify.wordings import COVID_NAMES, LETTERED, stem_set
from pipelines.store.word_index import stems

FILLER = """
    a actually an and any are as at be been being by can completely did do does for from has have
    in is it its of on people person really s that the their there these they this to use
    using was were will with you your
    according article claim facebook finds found image instagram message photo post proves
    research researchers said says scientists shared shows states study tweet video
"""
NEGATIONS = "no not never none neither nor nothing nobody without"
# One of these more or less can turn a claim round, however much else two claims share.
TURNING = """
    absent after against all almost alleged anti avoid ban barely before block bogus contrary
    debunk decrease deny disprove doubt down except fail fake false falsely few fewer free halt
    hardly harmless higher hoax if immune impossible increase incorrect ineffective instead lack
    least less lie little longer low lower minimal minor misconception misleading mistaken more
    most myth negative negligible non only opposite over poor poorly prevent rare rarely reduce
    refuse refute reject resistant retract rule rumor rumour scarcely seldom stop unable under
    unfounded unlikely unproven unrelated untrue up useless weak whether worse wrong wrongly zero
"""
NUMBERS = """
    one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty
    dozen hundred thousand million billion half third quarter twice double triple
"""
CONTRACTED = re.compile(
    r"\b(?:cannot|(?:ca|wo|do|does|did|is|are|was|were|has|have|had|could|would|should|must)"
    r"n['’`]?t)\b",
    re.IGNORECASE,
)
LEAST_SHARED = 0.75


def words_of(claim: str) -> list[str]:
    """The stems that carry a claim's meaning, in order, with every negation spelt "not"."""
    claim = LETTERED.sub(r"\1 letter\2x", claim)
    claim = CONTRACTED.sub("not", COVID_NAMES.sub("covid", claim))
    claim = re.sub(r"(?<=\d),(?=\d{3})", "", claim).replace("%", " percent")
    negations, filler = stem_set(NEGATIONS), stem_set(FILLER)
    kept = (stem for stem in stems(claim, keep_common=True) if stem not in filler)
    return ["not" if stem in negations else stem for stem in kept]


def worded_alike(claim: str, other: str) -> bool:
    """One is the other, in the same order, with at most a few harmless words added."""
    shorter, longer = sorted((words_of(claim), words_of(other)), key=len)
    if not shorter or len(shorter) < LEAST_SHARED * len(longer):
        return False
    remaining = iter(longer)
    if not all(word in remaining for word in shorter):
        return False
    # "A is caused by B" has the words of "A causes B", in the same order.
    return _turns(shorter) == _turns(longer) and _passive(claim) == _passive(other)


def figures_differ(claim: str, other: str) -> bool:
    return _figures(words_of(claim)) != _figures(words_of(other))


def _turns(words: list[str]) -> list[str]:
    turning = stem_set(TURNING)
    return [word for word in words if word == "not" or word in turning] + _figures(words)


def _figures(words: list[str]) -> list[str]:
    return [word for word in words if word[0].isdigit() or word in stem_set(NUMBERS)]


def _passive(claim: str) -> bool:
    return re.search(r"(?:ed|en|spread|made) (?:by|from)\b", claim, re.IGNORECASE) is not None
