"""The backstop: applies the deny and ask rules of `[permissions]` in our own hook."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson, unhooked
from crosshook.runtime.builtins.permissions.rules import Rule, parse_rule
from crosshook.runtime.codec import dialect
from crosshook.runtime.decision import Decision
from crosshook.runtime.effects.account import Effects
from crosshook.runtime.matching.commands import all_run, split_commands, text_matches
from crosshook.runtime.matching.hosts import host_matches
from crosshook.runtime.matching.mcp import tool_matches
from crosshook.runtime.matching.paths import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.event import Event
    from crosshook.runtime.launcher.builtin import HookSetup

EVENTS = ("pre_tool",)
TABLE = "permissions"


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if event.event != "pre_tool":
        return None
    rules = [parse_rule(text) for text in _rules_for(event.agent, setup.table)]
    effects = Effects(event, setup.root)
    for action, decide, verb in (("deny", Decision.deny, "forbids"), ("ask", Decision.escalate, "needs a person for")):
        for rule in rules:
            if rule.action == action and _applies(rule, effects) and not _agent_asks(rule, event, setup):
                return decide(f"The rule `{rule}` in crosshook.toml {verb} this call.", {"rule": str(rule)})
    binding = any(rule.action != "allow" and rule.capability != "mcp" for rule in rules)
    if binding and event.kind == "shell" and effects.problem:
        return Decision.escalate(f"The permission rules cannot be checked against this command: {effects.problem}.")
    if setup.table.get(unhooked.SETTING) != "allow" and any(rule.action == "deny" for rule in rules):
        route = unhooked.opened_route(event, effects.commands)
        if route:
            reason = f"`{route}` {unhooked.HARM}, so the permission rules would not hold. Instead: {unhooked.INSTEAD}."
            return Decision.escalate(reason, {"rule": "unhooked"})
    return None


def _agent_asks(rule: Rule, event: Event, setup: HookSetup) -> bool:
    """Whether the agent's own copy of an ask rule is in place, and the command is plain enough for it to match.

    Our ask would be a deny there, and nobody would see its prompt.
    """
    own = dialect.find(event.agent)
    prompts = own.data.get("own_prompts") if own else None
    words, text = (rule.pattern or "").removesuffix(" *").split(), event.command or ""
    if not prompts or (rule.action, rule.capability) != ("ask", "shell") or set(text) & set("$`\\<>(){}*?~=#\n"):
        return False
    if not any(part.split()[: len(words)] == words for part in text.replace("&&", ";").replace("|", ";").split(";")):
        return False
    if set(text) & set("'\"") and text.split()[: len(words)] != words:  # that part may stand inside quotes
        return False
    line = prompts["line"].replace("{words}", fastjson.dumps(words)).encode()
    for name in prompts["files"]:
        try:
            with open(os.path.join(setup.root, os.path.expanduser(name)), "rb") as file:
                if any(each.startswith(line) for each in file):
                    return True
        except OSError:
            continue
    return False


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


def _applies(rule: Rule, effects: Effects) -> bool:
    event, pattern = effects.event, rule.pattern
    if rule.capability == "shell":
        if pattern is None:
            return event.kind == "shell"
        lines = [argv for argv, _ in effects.command_lines()]
        return all_run(split_commands(pattern), lines) or (bool(lines) and text_matches(pattern, effects.text))
    if rule.capability == "mcp":
        return event.kind == "mcp" and (not pattern or tool_matches(pattern, event.mcp_server, event.mcp_tool))
    if rule.capability == "network_fetch":
        return any(pattern is None or host_matches(pattern, url) for url in effects.fetched())
    paths = effects.read() if rule.capability == "file_read" else effects.written()
    if rule.capability == "file_write" and pattern:
        paths += effects.taken_along(lambda: [pattern], effects.root)
    return any(pattern is None or path_matches(pattern, path, effects.root) for path in paths)
