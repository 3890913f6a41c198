"""A fictional news site on loopback, laid out as WordPress with Yoast lays one out."""

from collections.abc import Iterable
from xml.sax.saxutils import escape

from ki2te.demo.fiction import Story, page_html
from ki2te.demo.server import LoopbackServer, Reply

NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
STORIES_PER_SITEMAP = 1000
# A URL, or a URL with its last change.
Location = str | tuple[str, object]


def sitemap(locations: Iterable[Location], *, index: bool = False) -> Reply:
    root, item = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f'<{root} xmlns="{NAMESPACE}">']
    for location in locations:
        url, changed = (location, None) if isinstance(location, str) else location
        lastmod = f"<lastmod>{changed}</lastmod>" if changed else ""
        lines.append(f"<{item}><loc>{escape(url)}</loc>{lastmod}</{item}>")
    return Reply("\n".join([*lines, f"</{root}>"]), content_type="application/xml")


class NewsSite(LoopbackServer):
    """Serves robots.txt, a sitemap index and a page for each story, at /news/SLUG."""

    def __init__(self, name: str, stories: Iterable[Story], port: int = 0) -> None:
        super().__init__(port=port)
        self.name = name
        self.stories: list[Story] = []
        robots = f"User-agent: *\nDisallow: /private/\nSitemap: {self.url}/sitemap_index.xml\n"
        self.routes["/robots.txt"] = Reply(robots, content_type="text/plain")
        self.publish(stories)

    def story_url(self, story: Story) -> str:
        return f"{self.url}/news/{story.slug}"

    def publish(self, stories: Iterable[Story]) -> None:
        """Add stories to the site and its sitemaps."""
        for story in stories:
            self.stories.append(story)
            self.routes[f"/news/{story.slug}"] = Reply(page_html(story, self.name))
        listed = [(self.story_url(story), story.published) for story in self.stories]
        children = []
        for number, start in enumerate(range(0, len(listed), STORIES_PER_SITEMAP), 1):
            path = f"/post-sitemap{number}.xml"
            self.routes[path] = sitemap(listed[start : start + STORIES_PER_SITEMAP])
            children.append(self.url + path)
        self.routes["/sitemap_index.xml"] = sitemap(children, index=True)
