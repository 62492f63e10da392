"""The Antigravity CLI's `action(target)` rules."""

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported

_ACTIONS = {
    "shell": "command",
    "file_read": "read_file",
    "file_write": "write_file",
    "network_fetch": "read_url",
    "mcp": "mcp",
}


def render(rule: Rule, site: Site) -> list[Entry]:
    target, note = _target(rule) if rule.pattern else ("*", None)
    return [Entry(("permissions", rule.action), f"{_ACTIONS[rule.capability]}({target})", note=note)]


def _target(rule: Rule) -> tuple[str, str | None]:
    if rule.capability == "shell":
        if forms.pattern_of(rule).startswith("regex:"):
            raise Unsupported("it would read this pattern as a regular expression")
        return forms.command_prefix_text(rule)
    if rule.capability == "network_fetch":
        return forms.domain(rule)
    if rule.capability == "mcp":
        server, tool = forms.server_and_tool(rule)
        return f"{server}/{tool or '*'}", None
    path = forms.path_glob(rule).removesuffix("/**")
    if "*" in path or path.startswith("~/") or not path:
        raise Unsupported("it takes one file or folder, with no *, no ~/ and no name at any depth")
    return path, "also stops writes there" if (rule.action, rule.capability) == ("deny", "file_read") else None
