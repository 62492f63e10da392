"""Windsurf's two command lists. The one called a deny list only prompts."""

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported


def render(rule: Rule, site: Site) -> list[Entry]:
    prefix, note = forms.command_prefix_text(rule)
    if " " in prefix:
        raise Unsupported("how it matches an entry of several words is not established")
    name = "Allow" if rule.action == "allow" else "Deny"
    return [Entry((f"windsurf.cascadeCommands{name}List",), prefix, note=note)]
