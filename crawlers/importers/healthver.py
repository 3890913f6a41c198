"""HealthVer: health claims, each paired with a passage that supports it, refutes it, or neither."""

from collections.abc import Iterator
from pathlib import Path

from crawlers.importers.pair_sets import split_of, stance_of
from crawlers.tables import read_table
from pipelines.records import Skipped, text_hash
from pipelines.store.pairs import Pair


def read_healthver(path: Path, dataset: str) -> Iterator[Pair | Skipped]:
    """The pairs in any table with the columns `claim`, `evidence` and `label`."""
    for row in read_table(path, ["evidence"]):
        if isinstance(row, Skipped):
            yield row
            continue
        claim, evidence = row.text("claim"), row.text("evidence")
        if not claim or not evidence:
            yield Skipped("no_evidence" if claim else "no_claim")
        elif not (stance := stance_of(row)):
            yield Skipped("unknown_label")
        else:
            # A spreadsheet may have turned topic 4 into 4.0.
            family = (row.text("topic_ip", "question") or claim).removesuffix(".0")
            yield Pair(
                dataset=dataset,
                # Not the row's id, which another file may use for another pair.
                key=text_hash(f"{claim}\n{evidence}").hex(),
                claim=claim,
                evidence=evidence,
                stance=stance,
                split=split_of(path, family),
                family=family,
            )
