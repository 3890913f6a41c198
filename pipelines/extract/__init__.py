"""Turn a web page into an article: the one extractor behind every source."""

import turbohtml
from w3lib.encoding import html_to_unicode

from pipelines.extract.article import Article, NotAnArticle

__all__ = ["EXTRACTORS", "Article", "NotAnArticle", "decode", "extract"]

EXTRACTORS = ("fast", "newspaper")


def decode(body: bytes, content_type: str | None = None) -> str:
    """Decode a page as a browser does: by its BOM, else the HTTP charset, else its meta tag."""
    return html_to_unicode(content_type, body)[1]


def extract(html: str, url: str, extractor: str = "fast") -> Article:
    """Return the page's article, or raise `NotAnArticle`. `url` may be empty for a local file."""
    found = turbohtml.parse(html, positions=False).article()
    lines = dict.fromkeys(" ".join(line.split()) for line in found.text.splitlines())
    text = "\n".join(line for line in lines if line and line != found.title)
    if not text:
        raise NotAnArticle("no_text")
    return Article(found.title, text, (), None, None, None)
