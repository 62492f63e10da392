"""The backstop: applies the deny and ask rules of `[permissions]` in our own hook."""

from __future__ import annotations

from crosshook.runtime.builtins.permissions import matching
from crosshook.runtime.builtins.permissions.rules import Rule, parse_rule, split_commands
from crosshook.runtime.builtins.permissions.uses import Uses
from crosshook.runtime.decision import Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.event import Event
    from crosshook.runtime.setting import Setting

EVENTS = ("pre_tool",)
TABLE = "permissions"


def handle(event: Event, setting: Setting) -> Decision | None:
    if event.event != "pre_tool":
        return None
    rules = [parse_rule(text) for text in _rules_for(event.agent, setting.table)]
    uses = Uses(event, setting.root)
    for action, decide, verb in (("deny", Decision.deny, "forbids"), ("ask", Decision.escalate, "needs a person for")):
        for rule in rules:
            if rule.action == action and _applies(rule, uses, setting.root):
                return decide(f"The rule `{rule}` in crosshook.toml {verb} this call.", {"rule": str(rule)})
    binding = any(rule.action != "allow" and rule.capability != "mcp" for rule in rules)
    if binding and event.kind == "shell" and uses.walk.problem:
        return Decision.escalate(f"The permission rules cannot be checked against this command: {uses.walk.problem}.")
    return None


def _rules_for(agent: str, table: dict[str, Any]) -> list[str]:
    """An agent that no group names, yet runs this hook, gets every rule."""
    groups = [table, *table.get("group", ())]
    mine = []
    for group in groups:
        named = group.get("agents", "all")
        words = " ".join([named] if isinstance(named, str) else named).lower().replace("-", "_").replace(",", " ")
        if {agent, "all"}.intersection(words.split()):
            mine.append(group)
    return [text for group in mine or groups for text in group.get("rules", ())]


def _applies(rule: Rule, uses: Uses, root: str) -> bool:
    event, pattern = uses.event, rule.pattern
    if rule.capability == "shell":
        return event.kind == "shell" and (pattern is None or _runs(pattern, uses))
    if rule.capability == "mcp":
        return event.kind == "mcp" and (not pattern or matching.tool_matches(pattern, event.mcp_server, event.mcp_tool))
    if rule.capability == "network_fetch":
        return any(pattern is None or matching.host_matches(pattern, url) for url in uses.fetched())
    paths = uses.read() if rule.capability == "file_read" else uses.written()
    return any(pattern is None or matching.path_matches(pattern, path, root) for path in paths)


def _runs(pattern: str, uses: Uses) -> bool:
    """A pattern of several commands applies when all of them run, in that order."""
    lines = iter(uses.command_lines)
    if all(any(matching.command_matches(words, argv) for argv in lines) for words in split_commands(pattern)):
        return True
    # A redirection or a substitution is no word of any command, so the text itself is compared too.
    return any(char in pattern for char in "<>$`(\\") and matching.wildcard(pattern, (uses.event.command or "").strip())
