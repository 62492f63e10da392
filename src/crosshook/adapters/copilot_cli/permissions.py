"""Copilot CLI keeps only its URL rules in a file; the others are flags of one run."""

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site


def render(rule: Rule, site: Site) -> list[Entry]:
    urls = [f"{scheme}://{host}" for host in forms.hosts(rule) for scheme in ("https", "http")]
    return forms.listed(("allowedUrls",), urls)
