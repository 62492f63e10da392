"""VS Code's auto-approval settings. `false` only prompts, so there is no deny."""

from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native


def render(rule: Rule, site: Site) -> list[Entry]:
    if rule.capability == "shell":
        regex = forms.command_regex(forms.single_command(rule)) if rule.pattern else ".*"
        setting, keys = "terminal", ["/^" + regex.replace("/", r"\/") + "$/"]
    elif rule.capability == "network_fetch":
        setting, keys = "urls", [f"{scheme}://{host}/*" for host in forms.hosts(rule) for scheme in ("https", "http")]
    else:
        glob = forms.path_glob(rule) if rule.pattern else "**"
        if glob.startswith(("/", "~/")):
            raise Unsupported("it matches paths inside the workspace only")
        setting, keys = "edits", forms.with_contents(glob)
    return [Entry((f"chat.tools.{setting}.autoApprove", key), rule.action == "allow", member=True) for key in keys]


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    for setting, capability in (("terminal", "shell"), ("edits", "file_write"), ("urls", None)):
        table = settings.get(f"chat.tools.{setting}.autoApprove")
        for key, approved in table.items() if isinstance(table, dict) else ():
            plain = isinstance(approved, bool) and not key.startswith("/")
            pattern = native.as_prefix(key) if capability == "shell" else key
            yield native.reading(
                key, "allow" if approved else "ask", capability if plain else None, pattern, exact=False
            )
