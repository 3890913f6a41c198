"""The `ki2te` command. Each module adds commands, and imports what they need only when run."""

import io
import os
import sys

import typer

from ki2te.cli import (
    claims,
    commoncrawl,
    corpus,
    crawl,
    demo,
    evaluate,
    files,
    model,
    serve,
    verify,
)
from pipelines.errors import UserError

app = typer.Typer(
    help="Build a corpus of news and claims, train a misinformation detector, and explain its "
    "verdicts with scientific papers. Start with: ki2te demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (demo, crawl, commoncrawl, claims, files, corpus, model, evaluate, verify, serve):
    app.add_typer(module.app)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows can't carry every character of a paper's title.
        sys.stdout.reconfigure(errors="backslashreplace")
    # The hub's client would otherwise report how it is used.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        app(arguments, prog_name="ki2te")
    except (UserError, OSError) as error:
        from pipelines.progress import say

        say(f"Error: {error}")
        sys.exit(1)
