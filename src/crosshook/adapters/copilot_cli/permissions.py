"""Copilot CLI keeps only its URL rules in a file; the others are flags of one run."""

from __future__ import annotations

from crosshook.permissions import native
from crosshook.permissions.native import Entry, Rule, Site, Unsupported


def render(rule: Rule, site: Site) -> list[Entry]:
    if rule.action == "allow" and not site.user:
        raise Unsupported("it reads allowed URLs only from its home folder; use --user")
    urls = [f"{scheme}://{host}" for host in native.hosts(rule) for scheme in ("https", "http")]
    return native.listed(("allowedUrls" if rule.action == "allow" else "deniedUrls",), urls)
