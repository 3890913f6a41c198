"""Fact-checked claims, how their ratings are read, and fresh papers."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from ki2te.cli.options import Db, Json, TopicName

if TYPE_CHECKING:
    from pipelines.settings import Settings
    from pipelines.topics import Topic

app = typer.Typer()
ratings_app = typer.Typer(
    help="See and override how fact-checkers' ratings become labels.", no_args_is_help=True
)
app.add_typer(ratings_app, name="ratings")

AMBIGUOUS = "ambiguous"
Reading = Literal["real", "fake", "ambiguous"]
Rating = Annotated[str, Argument(help="A rating, or the verdict that it opens with.")]


@app.command()
def factcheck(
    query: Annotated[
        list[str] | None,
        Option("--query", help="Search for this, not the topic's queries; can be repeated."),
    ] = None,
    topic: TopicName = None,
    language: Annotated[
        str, Option(help="A language code, or all. The keyless feed can't be filtered by it.")
    ] = "en",
    thorough: Annotated[
        bool, Option("--thorough", help="Also page by offset: twice the requests, more claims.")
    ] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Collect fact-checked claims into the data set 'claims'.

    With KI2TE_FACTCHECK_KEY set it asks Google's Fact Check API. Without, it reads the keyless
    Data Commons feed.
    """
    from crawlers.factcheck import collect_claims
    from ki2te.cli.output import print_counts
    from pipelines.settings import load_settings
    from pipelines.store import Store

    settings = load_settings(db=db)
    wanted = _topic(topic, bool(query), settings)
    code = None if language.lower() == "all" else language
    with Store(settings.db) as store:
        counts = collect_claims(
            store, settings, wanted, query or (), language=code, thorough=thorough
        )
    print_counts(counts, as_json)


@app.command()
def papers(
    query: Annotated[
        str | None, Option(help="A Europe PMC search, in place of the topic's queries.")
    ] = None,
    topic: TopicName = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Only papers indexed on or after this day.")
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, help="Stop after this many; the next run goes on from there.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Fetch new reference papers from Europe PMC, and set retracted ones aside."""
    from crawlers.europepmc import collect_papers
    from ki2te.cli.output import print_counts
    from pipelines.dates import date_range
    from pipelines.settings import load_settings
    from pipelines.store import Store

    settings = load_settings(db=db)
    wanted = _topic(topic, query is not None, settings)
    first, _ = date_range(since, None)
    with Store(settings.db) as store:
        counts = collect_papers(store, settings, wanted, query, since=first, limit=limit)
    print_counts(counts, as_json)


@ratings_app.command("list")
def list_ratings(
    label: Annotated[
        Reading | None, Option(case_sensitive=False, help="Only ratings that are read as this.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show each stored rating, how often it occurs and the label that it gives."""
    from ki2te.cli.output import print_json, print_table, print_text
    from pipelines import rating_choices
    from pipelines.settings import load_settings
    from pipelines.store import Store

    with Store(load_settings(db=db).db, create=False) as store:
        uses = rating_choices.list_ratings(store)
    rows = [asdict(use) | {"label": use.label or AMBIGUOUS} for use in uses]
    rows = [row for row in rows if label in (None, row["label"])]
    if as_json:
        for row in rows:
            print_json(row)
    elif uses:
        table = [
            (row["reviews"], row["label"], "you" if row["overridden"] else "", row["rating"])
            for row in rows
        ]
        print_table(["Reviews", "Label", "Set by", "Rating"], table)
    else:
        print_text("The corpus has no ratings. Collect some with: ki2te factcheck")


@ratings_app.command("set")
def set_rating(
    rating: Rating,
    label: Annotated[Reading, Argument(case_sensitive=False, help="What it means.")],
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Read a rating as real, fake or ambiguous, and label the claims again."""
    from ki2te.cli.output import print_json, print_text
    from pipelines import rating_choices
    from pipelines.settings import load_settings
    from pipelines.store import Store

    with Store(load_settings(db=db).db) as store:
        reviews = rating_choices.set_rating(store, rating, None if label == "ambiguous" else label)
    if as_json:
        print_json({"rating": rating, "label": label, "reviews": reviews})
    else:
        print_text(f"'{rating}' is now {label}. Stored reviews with that rating: {reviews:,}.")


@ratings_app.command("reset")
def reset_rating(rating: Rating, db: Db = None) -> None:
    """Remove an override, and label the claims again."""
    from pipelines import rating_choices
    from pipelines.progress import say
    from pipelines.settings import load_settings
    from pipelines.store import Store

    with Store(load_settings(db=db).db, create=False) as store:
        rating_choices.reset_rating(store, rating)
    say(f"'{rating}' has its built-in reading again.")


def _topic(name: str | None, has_query: bool, settings: "Settings") -> "Topic":
    """A query is narrowed to a topic only on request, or `--query measles` would find nothing."""
    from pipelines.topics import load_topic

    return load_topic(name or ("none" if has_query else settings.topic))
