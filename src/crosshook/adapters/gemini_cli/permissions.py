"""Gemini CLI's policy file. Its regular expressions (RE2) run on the JSON text of a call's arguments."""

import json
from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

_TOOLS = {
    "shell": ["run_shell_command"],
    "file_read": ["read_file", "read_many_files", "grep_search"],
    "file_write": ["write_file", "replace"],
    "network_fetch": ["web_fetch"],
}
# Priority decides, not severity. Only our deny outranks the user's own policies, so none of theirs is loosened.
_DECISIONS = {"deny": ("deny", 999), "ask": ("ask_user", 1), "allow": ("allow", 0)}
# It skips a rule whose expression repeats a group or is very long (seen on 0.72.0). A NUL ends each argument.
_IN_STRING = r"[^\x00]*"
_MAX_PATTERN = 150


def render(rule: Rule, site: Site) -> list[Entry]:
    if len(rule.pattern or "") > _MAX_PATTERN:
        raise Unsupported(f"it may skip a rule whose pattern is longer than {_MAX_PATTERN} characters")
    decision, priority = _DECISIONS[rule.action]
    fields = {**_subject(rule), "decision": decision, "priority": priority}
    if rule.action == "deny":
        fields["denyMessage"] = f"The crosshook rule {rule} forbids this call."
    lines = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    note = "an allow in a policy of your own outranks this" if rule.action == "ask" else None
    return [Entry((), f"\n[[rule]]\n{lines}", note=note)]


def _subject(rule: Rule) -> dict[str, Any]:
    if rule.capability == "mcp":
        server, tool = forms.server_and_tool(rule) if rule.pattern else ("*", "")
        if "_" in server:
            raise Unsupported("it misreads a server name that holds an underscore")
        return {"mcpName": server, "toolName": tool or "*"}
    tools = _TOOLS[rule.capability]
    if rule.pattern is None:
        return {"toolName": tools}
    if rule.capability == "shell":
        as_json = json.dumps(forms.single_command(rule), ensure_ascii=False)[1:-1]
        return {"toolName": tools[0], "commandRegex": forms.command_regex(as_json, _IN_STRING) + r'"\x00'}
    if rule.capability == "network_fetch":
        if rule.action == "allow":
            raise Unsupported("one call may fetch several hosts, so an allow for one would let the others in")
        return {"toolName": tools, "argsPattern": rf"(?i)[/@]{forms.host_regex(rule.pattern)}\.?[^\w.-]"}
    name = forms.name_regex(rule, '[^"/]')
    return {
        "toolName": tools,
        "argsPattern": rf'\x00"(?:file_path|dir_path|include)":\[?"(?:[^\x00]*[/\\"]|){name}[/\\"]',
    }


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    """A project has only the older lists of tools."""
    for action, *keys in (("deny", "tools", "exclude"), ("deny", "excludeTools"), ("allow", "tools", "allowed")):
        yield from (native.tool_rule(text, action, prefixes=True) for text in native.texts_at(settings, *keys))
