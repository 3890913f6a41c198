"""Deriving judgements from the stored facts."""

from pipelines.ratings import claim_label
from pipelines.records import text_hash
from pipelines.store import Store, judgements, rating_overrides, sites
from pipelines.store.judgements import Selection


def refresh(store: Store) -> None:
    """Bring the judgements up to date with the documents, site lists and rating overrides."""
    with store.write() as db:
        index, overrides = sites.index(db), rating_overrides.read(db)
        first: dict[tuple[str, bytes], int] = {}
        rows = []
        for document in judgements.read(db, Selection(include_set_aside=True)):
            facts = document.facts
            label, source = facts.label, facts.label_source
            if facts.reviews:
                label = claim_label([review.rating for review in facts.reviews], overrides)
            elif not label and facts.url and (match := index.match(facts.url)):
                label, source = match.label, ", ".join(match.lists)
            group = first.setdefault((facts.dataset, text_hash(facts.text)), document.id)
            status = "usable" if label else "unlabelled"
            rows.append(
                {
                    "document_id": document.id,
                    "status": status if group == document.id else "duplicate",
                    "label": label,
                    "basis": facts.basis,
                    "label_source": source,
                    "duplicate_group": group,
                }
            )
        judgements.replace(db, rows)
