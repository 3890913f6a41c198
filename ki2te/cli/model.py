"""`ki2te train` and `ki2te check`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from ki2te.cli import options
from pipelines.errors import UserError

if TYPE_CHECKING:
    from ki2te.cli.inputs import Input
    from ki2te.models.about import About
    from ki2te.models.model import Model
    from ki2te.models.verdict import Verdict

app = typer.Typer()

# Inputs embedded together: enough to fill the cores, few enough that results start soon.
BATCH = 64


@app.command()
def train(
    dataset: options.Dataset = None,
    method: Annotated[
        Literal["full", "paper", "plain"],
        Option(
            case_sensitive=False,
            help="full: wording and close papers. paper: distances to papers. plain: the vector.",
        ),
    ] = "full",
    classifier: Annotated[
        Literal["lr", "rf"],
        Option(case_sensitive=False, help="For paper and plain: logistic regression or a forest."),
    ] = "lr",
    references: Annotated[
        int | None,
        Option(metavar="K", help="How many papers.  [default: 4000 for full, 1000 for paper]"),
    ] = None,
    reference_choice: Annotated[
        Literal["random", "kmeans"],
        Option(help="A random sample of papers, or those nearest k-means++ centres."),
    ] = "random",
    metric: Annotated[
        Literal["cosine", "euclidean"], Option(help="The distance, for --method paper.")
    ] = "cosine",
    encoder: options.EncoderName = None,
    topic: Annotated[
        str | None,
        Option(help="Papers on it come first: covid, none, or a keyword file.  [default: covid]"),
    ] = None,
    subset: options.Subset = None,
    kind: options.KindFilter = None,
    site: options.SiteFilter = None,
    since: options.Since = None,
    until: options.Until = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds the folds and forests.")] = 0,
    cluster: options.Cluster = None,
    db: options.Db = None,
    model: options.ModelFile = None,
    as_json: options.Json = False,
) -> None:
    """Train a model, print its held-out scores, and save it."""
    from ki2te.cli.output import print_json
    from ki2te.models import training
    from ki2te.models.file import require_replaceable
    from pipelines.settings import load_settings
    from pipelines.store import Store

    settings = load_settings(db=db, model=model, encoder=encoder, topic=topic)
    chosen = options.selection(dataset, subset, kind, site, since, until)
    how = training.TrainingOptions(
        method=method,
        classifier=classifier,
        references=references,
        reference_choice=reference_choice,
        metric=metric,
        encoder=settings.encoder,
        topic=settings.topic,
        seed=seed,
        cluster=cluster,
    )
    require_replaceable(settings.model)
    with Store(settings.db, create=False) as store:
        trained = training.train(store, chosen, how)
    trained.save(settings.model)
    if as_json:
        print_json({"model": settings.model} | trained.about.to_json())
    else:
        print_training(trained.about, settings.model)


@app.command()
def check(
    text: Annotated[
        str | None, Argument(metavar="[TEXT|URL]", help="A text, a URL, or - for standard input.")
    ] = None,
    file: options.InputFile = None,
    html: Annotated[
        Path | None, Option(metavar="OUT", help="Also write the results as one web page.")
    ] = None,
    db: options.Db = None,
    model: options.ModelFile = None,
    as_json: options.Json = False,
) -> None:
    """Judge a text, and show the papers and phrases behind the score."""
    from ki2te.cli.inputs import read_inputs
    from ki2te.cli.output import print_json, print_text
    from ki2te.models.model import load
    from pipelines.progress import progress, say
    from pipelines.settings import load_settings

    settings = load_settings(db=db, model=model)
    if html and (
        html.suffix.lower() not in (".html", ".htm") or (file and html.resolve() == file.resolve())
    ):
        raise UserError("Give --html a file of its own, whose name ends in .html.")
    loaded = load(settings.model, settings.db)
    checked = failed = 0
    kept = []
    # On a terminal the results themselves show progress, and a bar would be drawn through them.
    bar = progress("Checking") if file and not sys.stdout.isatty() else nullcontext(lambda _: None)
    with bar as advance:
        for given, verdict in _verdicts(loaded, read_inputs(text, file, settings)):
            checked += verdict is not None
            failed += verdict is None
            if as_json:
                print_json(verdict.to_json() if verdict else {"id": given.id, "error": given.error})
            elif verdict:
                if file:
                    print_text(f"Input {given.id}")
                print_verdict(verdict)
            else:
                say(f"Error: input {given.id}: {given.error}" if file else f"Error: {given.error}")
            if html:
                kept.append((given, verdict))
            advance(1)
    if not checked + failed:
        raise UserError(f"{file} has no rows to check. Give it a 'text' column and a row or more.")
    if html and checked:
        from ki2te.web.report import Checked, write_report

        pages = [
            Checked(each.id, each.text, its, each.error, each.is_article) for each, its in kept
        ]
        write_report(html, pages, settings, loaded.about)
        say(f"Wrote {html}.")
    if failed and checked:
        say(f"{failed:,} of {checked + failed:,} inputs could not be checked.")
    if not checked:
        raise typer.Exit(1)


def _verdicts(
    model: "Model", inputs: Iterable["Input"]
) -> Iterator[tuple["Input", "Verdict | None"]]:
    stream = iter(inputs)
    while batch := list(islice(stream, BATCH)):
        good = [given for given in batch if not given.error]
        found = iter(model.check_all([each.text for each in good], [each.id for each in good]))
        yield from ((given, None if given.error else next(found)) for given in batch)


def print_training(about: "About", path: Path) -> None:
    from ki2te.cli.output import print_table, print_text
    from ki2te.models.about import SPLIT_NAMES

    columns = {
        "macro_f1": "Macro-F1",
        "accuracy": "Accuracy",
        "f1_fake": "F1 fake",
        "f1_real": "F1 real",
        "auc": "AUC",
        "ece": "Calibration error",
    }
    print_text(f"{about.summary}\n")
    print_table(
        ["Held out", *columns.values()],
        [[SPLIT_NAMES[split], *map(scores.get, columns)] for split, scores in about.scores.items()],
    )
    for note in about.notes:
        print_text(note)
    example = "--file article.txt" if about.kind == "article" else '"A claim"'
    print_text(f"Saved {path}. Try it with: ki2te check {example}")


def print_verdict(verdict: "Verdict") -> None:
    from ki2te.cli.output import print_text
    from ki2te.models.verdict import describe

    words = describe(verdict)
    print_text(words.headline, "bold")
    print_text(f"{words.detail}\n{words.sources}")
    if verdict.papers:
        print_text("\nPapers (+ is towards fake)", "bold")
    for paper in verdict.papers:
        flag = "RETRACTED: " if paper.retracted else ""
        title = " ".join(paper.title.split())
        print_text(f"  {paper.contribution:+.3f}  {flag}{title}")
        print_text(f"          similarity {paper.similarity:.2f}, {paper.url or paper.id}", "dim")
    for phrases in filter(None, (verdict.phrases, verdict.against)):
        print_text(f"\nPhrases towards {'fake' if phrases[0].contribution > 0 else 'real'}", "bold")
        for phrase in phrases:
            print_text(f"  {phrase.contribution:+.3f}  {phrase.text}")
    shown = sum(each.contribution for each in verdict.papers)
    shown += sum(each.contribution for each in verdict.phrases + verdict.against)
    print_text(
        f"\nScore {verdict.score:+.3f} = bias {verdict.bias:+.3f}, shown above {shown:+.3f}, "
        f"the rest {verdict.score - verdict.bias - shown:+.3f}"
    )
    print_text(f"{words.caveat} For evidence on a claim, run: ki2te verify\n")
