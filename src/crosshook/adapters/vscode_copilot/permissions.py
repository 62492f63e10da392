"""VS Code's auto-approval settings. `false` only prompts, so there is no deny."""

from __future__ import annotations

from crosshook.permissions import native
from crosshook.permissions.native import Entry, Rule, Site, Unsupported


def render(rule: Rule, site: Site) -> list[Entry]:
    if rule.capability == "shell":
        regex = native.command_regex(native.single_command(rule)) if rule.pattern else ".*"
        setting, keys = "terminal", ["/^" + regex.replace("/", r"\/") + "$/"]
    elif rule.capability == "network_fetch":
        setting, keys = "urls", [f"{scheme}://{host}/*" for host in native.hosts(rule) for scheme in ("https", "http")]
    else:
        glob = native.path_glob(rule) if rule.pattern else "**"
        if glob.startswith(("/", "~/")):
            raise Unsupported("it matches paths inside the workspace only")
        setting, keys = "edits", native.with_contents(glob)
    return [Entry((f"chat.tools.{setting}.autoApprove", key), rule.action == "allow", member=True) for key in keys]
