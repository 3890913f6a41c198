import shutil

import pytest

from ki2te.demo import fiction
from ki2te.models.training import TrainingOptions, train
from pipelines.records import Document, full_text
from pipelines.run import Run
from pipelines.store import Store
from pipelines.store.judgements import Selection


def articles(sites=4, each=10, labels=("real", "fake"), first_seed=0):
    return [
        Document(
            dataset="news",
            key=f"{label}-{story.slug}",
            title=story.title,
            text=story.text,
            site=f"{label}{site}.example",
            label=label,
            basis="site_list",
            source="test",
        )
        for label in labels
        for site in range(sites)
        for story in fiction.stories(label, each, seed=first_seed + site)
    ]


def claims():
    labels = {"False": "fake", "Misleading": "fake", "True": "real", "Mostly True": "real"}
    return [
        Document(
            dataset="posts", key=text, text=text, kind="claim", label=labels[rating], source="test"
        )
        for text, rating in fiction.claims()
        if rating in labels
    ]


def add(store, records):
    with Run(store, "test", None) as run, run.transaction() as db:
        run.add(db, records)


@pytest.fixture(name="add")
def add_fixture():
    return add


@pytest.fixture(name="articles")
def articles_fixture():
    return articles


@pytest.fixture
def fill(store):
    """Add fictional articles, and perhaps papers, to the test's corpus."""
    return lambda papers=0, **how: add(store, [*articles(**how), *fiction.papers(papers)])


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """A folder with a corpus, its vectors, and models of its articles and of its claims."""
    folder = tmp_path_factory.mktemp("models")
    with Store(folder / "corpus.db") as store:
        add(store, [*articles(), *claims(), *fiction.papers(80)])
        train(store).save(folder / "model.ki2te")
        train(store, Selection("posts")).save(folder / "posts.ki2te")
        train(store, options=TrainingOptions("paper")).save(folder / "paper.ki2te")
    return folder


@pytest.fixture
def trained(made, tmp_path):
    """The test's folder holds copies of the models, and no corpus."""
    for model in made.glob("*.ki2te"):
        shutil.copy(model, tmp_path)


@pytest.fixture
def corpus(made, tmp_path):
    return shutil.copy(made / "corpus.db", tmp_path / "corpus.db")


@pytest.fixture(scope="session")
def story():
    """An article that no model here has seen."""

    def tell(label, number=0):
        told = fiction.stories(label, number + 1, seed=99)[number]
        return full_text(told.title, told.text)

    return tell
