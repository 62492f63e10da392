"""Junie's allowlist. It overwrites a file that holds a `deny`, so none is ever written."""

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site


def render(rule: Rule, site: Site) -> list[Entry]:
    prefix, note = forms.command_prefix_text(rule)
    # The prefix may be one of characters, and `git` must not allow `gitleaks`.
    value = {"prefix": prefix + " " if rule.action == "allow" else prefix, "action": rule.action}
    return [Entry(("rules", "executables", "rules"), value, note=note)]
