import sys
from datetime import date

import pytest

from ki2te.verify import cross_encoder, verifier
from pipelines.records import Document, Paper, Review
from pipelines.run import Run

# Every study here is fictional.
LIBRARY = [
    Paper(
        id="masks",
        title="Face masks and the transmission of SARS-CoV-2 in households",
        abstract="BACKGROUND: Advice on face coverings has varied. METHODS: We enrolled 400 "
        "households in Fennick. RESULTS: Wearing masks reduced the transmission of SARS-CoV-2 "
        "(OR 0.4; 95% CI 0.2-0.7).",
        doi="10.5555/masks",
        journal="medRxiv",
        published=date(2021, 3, 4),
        preprint=True,
        source="test",
    ),
    Paper(
        id="hcq",
        title="A randomised trial of hydroxychloroquine in COVID-19",
        abstract="We assessed hydroxychloroquine (HCQ) in 900 adults. "
        "HCQ did not reduce mortality in hospitalized patients with COVID-19.",
        url="https://journal.example/hcq",
        source="test",
    ),
    Paper(
        id="zinc-yes",
        title="Zinc lozenges for the common cold",
        abstract="Zinc lozenges shortened the duration of the common cold.",
        source="test",
    ),
    Paper(
        id="zinc-no",
        title="A second trial of zinc lozenges",
        abstract="Zinc lozenges did not shorten the duration of the common cold.",
        source="test",
    ),
    Paper(
        id="anosmia",
        title="Olfactory dysfunction after SARS-CoV-2 infection",
        abstract="Anosmia was common, and resolved within a month.",
        source="test",
    ),
    Paper(
        id="cattle",
        title="Bovine rotavirus in dairy herds",
        abstract="No calf in the vaccinated herds developed diarrhoea.",
        source="test",
    ),
]


@pytest.fixture
def add(store):
    """Store records as a collector does."""

    def add_records(*records):
        with Run(store, "test", "claims") as run, run.transaction() as db:
            run.add(db, records)

    return add_records


@pytest.fixture
def library(store, add):
    add(*LIBRARY)
    return store


@pytest.fixture
def fact_check(add):
    def add_fact_check(claim, rating, publisher="Fennick Facts"):
        review = Review(rating, publisher, f"https://facts.example/{publisher}/{len(claim)}")
        common = {"dataset": "claims", "kind": "claim", "basis": "fact_check", "source": "test"}
        add(Document(key=claim, text=claim, reviews=(review,), **common))

    return add_fact_check


@pytest.fixture
def without_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    # Past the cache, which may hold the model from another test.
    monkeypatch.setattr(verifier, "load_cross_encoder", cross_encoder.CrossEncoder)
