import pytest

from crawlers.importers.cord19 import read_cord19
from pipelines.run import Run
from pipelines.store import papers


def load(store, path):
    with Run(store, "cord19", None) as run, run.transaction() as db:
        run.add(db, read_cord19(path))
        return run.counts, list(papers.shuffled(db)), papers.count_set_aside(db)


@pytest.mark.parametrize(
    ("layout", "rows", "with_abstract"),
    [
        ("2020-03-20", 5, 5),
        ("2020-03-27", 5, 5),
        ("2020-04", 3, 3),
        ("2020-05", 3, 2),
        ("2022-06", 2000, 1551),
    ],
)
def test_every_layout(real_data, store, layout, rows, with_abstract):
    counts, usable, _ = load(store, real_data / "cord19/layouts" / layout)
    assert counts == {"papers_stored": rows}
    assert sum(bool(paper.abstract) for paper in usable) == with_abstract


def test_only_the_retracted_are_set_aside(real_data, store):
    counts, _, set_aside = load(store, real_data / "cord19/metadata.csv.gz")
    assert counts == {"papers_stored": 17_601}
    # Two by title, two by abstract, and an unmarked copy of one of them.
    assert set_aside == {"retracted": 5, "retraction_notice": 1}
