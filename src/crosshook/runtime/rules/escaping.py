"""The permission rules that a rewrite would take a command past, since an agent judges only what it is to run."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.dialect import Dialect
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.decision import Decision
from crosshook.runtime.effects.call_effects import effects_of
from crosshook.runtime.event import Event
from crosshook.runtime.matching.commands import split_commands
from crosshook.runtime.rules.evaluating import breaches
from crosshook.runtime.rules.loose import json_in, values
from crosshook.runtime.rules.native import Reading, as_prefix, prefix_rules, reading, tool_rule
from crosshook.runtime.rules.permissions import VERBS, permissions_for
from crosshook.runtime.rules.records import RuleSet, name_of, of_permission
from crosshook.runtime.values import saved_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.rules.records import CompiledRule


def in_force(spoken: Dialect, root: str) -> list[tuple[str, list[CompiledRule]]]:
    """The deny and ask rules in each of the agent's files, as they are now. One read too widely costs a rewrite."""
    if "own_rules" not in spoken.data:
        return []
    own, found = spoken.data["own_rules"], []
    for name in own["files"]:
        for path in sorted(glob.glob(os.path.join(glob.escape(root), os.path.expanduser(os.path.expandvars(name))))):
            try:
                with open(path, "rb") as file:
                    found.append((path, list(_FORMS[own["form"]](saved_text(file.read())))))
            except (OSError, ValueError, SyntaxError):
                continue  # nor can the agent read it
    return found


def _stopping(readings: Iterable[Reading]) -> Iterator[CompiledRule]:
    for at, (text, action, rule, *_) in enumerate(readings):
        if rule and action != "allow":
            yield {**of_permission(at, action, rule.capability, rule.pattern), "name": text}


def _lists(text: str) -> Iterator[CompiledRule]:
    return _stopping(tool_rule(each, action) for action in ("deny", "ask") for each in values(text, action))


def _prefix_lists(text: str) -> Iterator[CompiledRule]:
    return _stopping(tool_rule(each, key, prefixes=True) for key in ("deny", "ask") for each in values(text, key))


def _command_lists(text: str) -> Iterator[CompiledRule]:
    lists = {"deny": "commandBlocklist", "ask": "commandDenylist"}
    return _stopping(reading(one, key, "shell", as_prefix(one)) for key in lists for one in values(text, lists[key]))


def _policies(text: str) -> Iterator[CompiledRule]:
    """Tables with a `commandPrefix` and a `decision`, and the older list of excluded tools."""
    actions = {"deny": "deny", "ask_user": "ask"}
    found = [tool_rule(each, "deny", prefixes=True) for each in values(text, "exclude(?:Tools)?")]
    for table in text.split("[[rule]]"):
        action = actions.get("".join(values(table, "decision")), "allow")
        found += [reading(each, action, "shell", as_prefix(each)) for each in values(table, "commandPrefix")]
    return _stopping(found)


def _last_key_wins(text: str) -> Iterator[CompiledRule]:
    table = lookup(json_in(text), "permission.bash")
    keys = list(table.items()) if isinstance(table, dict) else []
    for at, (key, action) in enumerate(keys):
        for rule in _stopping([reading(key, str(action), "shell", key)]):
            later = [each for each, _ in keys[at + 1 :] if split_commands(each)]
            yield {**rule, "at": at, "patterns": [key], "exceptions": later}


_FORMS: dict[str, Callable[[str], Iterator[CompiledRule]]] = {
    "lists": _lists,
    "prefix_lists": _prefix_lists,
    "prefix_rules": lambda text: _stopping(prefix_rules(text)),
    "command_lists": _command_lists,
    "policies": _policies,
    "last_key_wins": _last_key_wins,
}


def escaped(original: Event, rewritten: Event, root: str, tables: list[Any]) -> Decision | None:
    """`tables` are those of `[permissions]`. An ask that the new command meets too is left to the agent."""
    ours = [("crosshook.toml", permissions_for(original.agent, table)) for table in tables]
    found = []
    for file, listed in [*ours, *in_force(dialect.load(original.agent), root)]:
        rules = RuleSet(root, listed)
        before, after = ([rule for rule, _, _ in breaches(rules, effects_of(e, root))] for e in (original, rewritten))
        found += [(rule, file) for rule in before if rule not in after]
        found += [(rule, file) for rule in after if rule["action"] == "deny"]
    if not found:
        return None
    rule, file = min(found, key=lambda each: each[0]["action"] != "deny")
    where = file.removeprefix(os.path.join(root, ""))
    reason = f"The rule `{name_of(rule)}` in {where} {VERBS[rule['action']]} this call, before or after its rewrite."
    return Decision(rule["action"], reason, evidence={"rule": name_of(rule)})
