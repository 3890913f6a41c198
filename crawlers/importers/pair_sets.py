"""What the data sets of claims and evidence have in common: their labels, and their splits."""

import re
from pathlib import Path

from xxhash import xxh32_intdigest

from crawlers.tables import Row
from pipelines.store.pairs import Split, Stance

STANCES: dict[str, Stance] = {
    **dict.fromkeys(("support", "supports", "supported"), "supports"),
    **dict.fromkeys(("refute", "refutes", "refuted"), "refutes"),
    **dict.fromkeys(("neutral", "neither", "nei", "notenoughinfo"), "neither"),
}
SPLITS: dict[str, Split] = {
    "train": "train",
    "test": "test",
    **dict.fromkeys(("dev", "val", "valid", "validation"), "dev"),
}
ONE_FAMILY_IN = 5  # is held out, where the authors made no split


def stance_of(row: Row) -> Stance | None:
    return STANCES.get(re.sub(r"[^a-z]", "", (row.text("label") or "").lower()))


def named_split(path: Path) -> Split | None:
    words = re.findall(r"[a-z]+", path.name.lower())
    return next((SPLITS[word] for word in words if word in SPLITS), None)


def split_of(path: Path, family: str) -> Split:
    """The split that the file is named after, or else one that keeps each family together."""
    held_out = xxh32_intdigest(family.encode()) % ONE_FAMILY_IN == 0
    return named_split(path) or ("dev" if held_out else "train")
