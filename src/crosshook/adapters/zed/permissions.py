"""Zed's tool permissions: Rust regular expressions, unanchored and blind to case unless told otherwise."""

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported

_WORDS = {"deny": "deny", "ask": "confirm", "allow": "allow"}
_TOOLS = {
    "shell": ["terminal"],
    "file_write": ["edit_file", "write_file", "delete_path", "move_path", "copy_path", "create_directory"],
    "network_fetch": ["fetch"],
}
_ROOT = ("agent", "tool_permissions", "tools")


def render(rule: Rule, site: Site) -> list[Entry]:
    word = _WORDS[rule.action]
    if rule.capability == "mcp":
        server, tool = forms.server_and_tool(rule)
        if not tool:
            raise Unsupported("it has no such rule for a whole server")
        return [Entry((*_ROOT, f"mcp:{server}:{tool}", "default"), word, member=True)]
    value = {"pattern": _regex(rule), **({"case_sensitive": True} if rule.action == "allow" else {})}
    return [Entry((*_ROOT, tool, f"always_{word}"), value) for tool in _TOOLS[rule.capability]]


def _regex(rule: Rule) -> str:
    if rule.pattern is None:
        return "^"
    if rule.capability == "shell":
        return f"(?s)^{forms.command_regex(forms.single_command(rule))}$"
    if rule.capability == "network_fetch":
        user = "" if rule.action == "allow" else "(?:[^/]*@)?"
        return rf"^(?:https?://)?{user}{forms.host_regex(rule.pattern)}\.?(?::\d+)?(?:[/?#]|$)"
    return r"(?:^|[/\\])" + forms.name_regex(rule, "[^/]") + r"(?:[/\\]|$)"
