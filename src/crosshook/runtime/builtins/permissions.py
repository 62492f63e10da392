"""The backstop: applies the deny and ask rules of `[permissions]` in our own hook."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.codec import dialect
from crosshook.runtime.decision import Decision
from crosshook.runtime.effects import unhooked
from crosshook.runtime.effects.call_effects import effects_of
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import Event
from crosshook.runtime.rules.evaluating import SEARCHING, breaches, doubt
from crosshook.runtime.rules.permissions import VERBS, permissions_for
from crosshook.runtime.rules.records import RuleSet, name_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.rules.records import CompiledRule

EVENTS = ("pre_tool",)
TABLE = "permissions"


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if event.event != "pre_tool":
        return None
    listed = permissions_for(event.agent, setup.table)
    if "file" in setup.table:  # imported, so they cover no more than in their own agent
        listed = [
            {**rule, "as_written": True} for rule in listed if rule["subject"] != "fetch" or event.kind == "fetch"
        ]
    rules, effects = RuleSet(setup.root, listed), effects_of(event, setup.root)
    broken = breaches(rules, effects)
    met = [rule for rule, _, _ in broken]
    stopping = [rule for rule in met if not _agent_asks(rule, event, setup)]
    if stopping:
        name, action = name_of(stopping[0]), stopping[0]["action"]
        reason = f"The rule `{name}` in {setup.table.get('file', 'crosshook.toml')} {VERBS[action]} this call."
        what = next(what for rule, what, _ in broken if rule is stopping[0])
        reason += f" {what} would print from it." if what.startswith(SEARCHING) else ""
        return Decision(action, reason, evidence={"rule": name, "rules": list(dict.fromkeys(map(name_of, met)))})
    if found := doubt(rules, effects, setup.table.get(unhooked.SETTING)):
        return Decision.escalate(found[1], {"rule": found[0]})
    said = "the agent's own rule asks" if setup.trial else None
    return Decision.allow(said, evidence={"rules": list(map(name_of, met))}) if met else None


def _agent_asks(rule: CompiledRule, event: Event, setup: HookSetup) -> bool:
    """Whether the agent's own copy of an ask rule is in place, and the command is plain enough for it to match.

    Our ask would be a deny there, and nobody would see its prompt.
    """
    own = dialect.find(event.agent)
    prompts = own.data.get("own_prompts") if own else None
    words, text = "".join(rule["patterns"]).removesuffix(" *").removesuffix(":*").split(), event.command or ""
    if not prompts or (rule["action"], rule["subject"]) != ("ask", "shell") or set(text) & set("$`\\<>(){}*?~=#\n"):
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
