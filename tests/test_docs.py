"""The docs' commands and examples are run, or parsed where they name a public site."""

import ast
import csv
import io
import json
import pkgutil
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import fields
from datetime import datetime
from pathlib import Path

import pytest
from typer.main import get_command

import ki2te
from ki2te.cli import app
from ki2te.demo import fiction
from ki2te.demo.commoncrawl_mirror import CommonCrawlMirror
from ki2te.demo.factcheck_service import FactCheckService
from ki2te.demo.news_site import NewsSite
from ki2te.demo.server import LoopbackServer, Reply
from pipelines.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [code for language, code in found if language in languages]


def commands(page):
    lines = "".join(blocks(page, "", "sh", "bash")).replace("\\\n", " ").splitlines()
    # A line with [brackets] is a synopsis.
    typed = [line for line in lines if line.startswith("ki2te ") and "[" not in line]
    return [shlex.split(line, comments=True)[1:] for line in typed]


def leaves(command, name="ki2te"):
    for word, child in getattr(command, "commands", {}).items():
        yield from leaves(child, f"{name} {word}")
    if not hasattr(command, "commands"):
        yield name


def as_csv(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


@each_page
def test_commands_parse(page):
    for words in commands(page):
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context(command.name, words).command is command


@each_page
def test_links_and_imports_lead_somewhere(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    for name in re.findall(r"`((?:crawlers|pipelines|ki2te\.\w+)\.[\w.]+)[`(]", text):
        assert pkgutil.resolve_name(name) is not None
    for node in ast.walk(ast.parse("\n".join(blocks(page, "python")))):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                assert pkgutil.resolve_name(f"{node.module}.{alias.name}") is not None


def test_every_command_and_setting_is_in_the_reference():
    reference = (ROOT / "docs/cli.md").read_text("utf-8")
    names = [*leaves(get_command(app)), *(setting.name for setting in fields(Settings))]
    assert [name for name in names if f"`{name}`" not in reference] == []


def test_help_imports_no_heavy_library():
    arguments = [sys.executable, "-X", "importtime", "-m", "ki2te", "--help"]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "sqlalchemy", "scrapy", "sklearn", "requests", "fastapi"}


@pytest.fixture
def public_services(monkeypatch):
    """Stand-ins for everything that the README's commands download."""
    stories = [
        (f"{label}{site}.example", int(label == "real"), story)
        for label in ("real", "fake")
        for site in range(5)
        for story in fiction.stories(label, 3, site)
    ]
    recovery = [(n, site, s.title, s.text, real) for n, (site, real, s) in enumerate(stories)]
    header = ["news_id", "publisher", "title", "body_text", "reliability"]
    papers = [(paper.id, paper.title, paper.abstract) for paper in fiction.papers(30)]
    mine = [(story.text, 1 - real) for _, real, story in stories]
    Path("stories.csv").write_text(as_csv(["Story", "label"], mine), encoding="utf-8")
    Path("article.txt").write_text(fiction.stories("fake", 1, 9)[0].text, encoding="utf-8")
    with ExitStack() as stack:
        site = stack.enter_context(NewsSite("Horn", fiction.stories("fake", 3, 7)))
        mirror = stack.enter_context(CommonCrawlMirror([]))
        mirror.publish([("https://real0.example/a", "<p>Owls</p>")], datetime(2020, 6, 1))
        checks = stack.enter_context(FactCheckService(fiction.claims(), "key"))
        routes = {
            "/metadata.csv": Reply(as_csv(["cord_uid", "title", "abstract"], papers)),
            "/recovery-news-data.csv": Reply(as_csv(header, recovery)),
            "/links.txt": Reply(site.url),
            "/real.json": Reply(json.dumps({"real0.example": {"type": "real"}})),
        }
        files = stack.enter_context(LoopbackServer(routes))
        for name, url in {
            "CORD19": f"{files.url}/metadata.csv",
            "RECOVERY": files.url,
            "NEWSGUARD": f"{files.url}/links.txt",
            "BS_DETECTOR": f"{files.url}/real.json",
            "COMMONCRAWL": mirror.url,
            "FACTCHECK_FEED": checks.feed_url,
        }.items():
            monkeypatch.setenv(f"KI2TE_{name}_URL", url)
        monkeypatch.setenv("KI2TE_CRAWL_DELAY", "0")
        yield [(story.text, "real" if real else "fake") for _, real, story in stories]


def test_a_new_users_path(cli, public_services, capsys):
    for page in ("README.md", "docs/import-export.md", "docs/corpus.md"):
        # The web app's own tests start `serve`, which doesn't return.
        for words in (words for words in commands(ROOT / page) if words[0] != "serve"):
            assert cli(*words).out or "--dry-run" in words
    stats = cli("stats", "--json", "--db", "merged.db").json
    assert {row["name"] for row in stats["by_dataset"]} == {"recovery", "news", "claims", "mine"}

    Path("stories.csv").write_text(as_csv(["text", "label"], public_services), encoding="utf-8")
    for page in ("README.md", "docs/python.md"):
        exec("\n".join(blocks(ROOT / page, "python")), {})
    assert "p_fake" in capsys.readouterr().out
    assert ki2te.load("forest.ki2te").about.classifier == "rf"
