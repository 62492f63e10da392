"""Copilot CLI keeps only its URL rules in a file; the others are flags of one run."""

from __future__ import annotations

from crosshook.permissions import native
from crosshook.permissions.native import Entry, Rule, Site


def render(rule: Rule, site: Site) -> list[Entry]:
    urls = [f"{scheme}://{host}" for host in native.hosts(rule) for scheme in ("https", "http")]
    return native.listed(("allowedUrls",), urls)
