"""Site lists: reading them in, settling their conflicts, and choosing the sites to visit."""

from crawlers.sitelists.choosing import Choice
from crawlers.sitelists.stored import (
    Added,
    add_sites,
    list_sites,
    remove_sites,
    report_conflicts,
    set_site,
    sites_for,
)

__all__ = [
    "Added",
    "Choice",
    "add_sites",
    "list_sites",
    "remove_sites",
    "report_conflicts",
    "set_site",
    "sites_for",
]
