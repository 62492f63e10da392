"""What of a repo's policy may run where no agent has asked whether the repo is to be trusted.

Our built-ins may, and rules that can only tighten. A script, a command, a rewrite and an approval are each a *part*
that needs a person's consent. The hook list is the repo's own, so nothing else in it is taken on trust.
"""

from __future__ import annotations

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from crosshook.runtime.engine.compiled import CompiledHook, Consent
    from crosshook.runtime.store.pins import Pins

EVERY_AGENT = "all"
REVIEW = "Review it, then run: crosshook sync --bind"
# The keys with which a built-in runs a program, reads a file or sends something. One not listed always needs consent.
_KEYS = {
    "budget": (),
    "capture": (),
    "context": ("command", "files"),
    "guard": ("heads", "tirith", "cupcake"),
    "log": (),
    "notify": ("webhook", "webhook_env"),
    "permissions": (),
    "redact": (),
    "sandbox": (),
    "tdd": (),
    "undo": (),
}
_OWN_HEADS = ["judgement"]
_RULE_GROUPS = ("rewrite", "approve", "after_write", "needs")
_OF_A_SCRIPT = ("command", "file", "arguments", "protocol", "approve_in", "within")


def table_of(hook: CompiledHook, tables: Mapping[str, Any]) -> dict[str, Any]:
    name = hook.get("builtin", "").partition("_")[0]
    table: dict[str, Any] = hook["table"] if "table" in hook else tables.get(name, {})
    return table


def parts_of(hook: CompiledHook, tables: Mapping[str, Any]) -> dict[str, str | None]:
    """Each part that needs consent, as text that changes whenever it does, with the command that it runs."""
    name, table = hook.get("builtin"), table_of(hook, tables)
    if name is None:
        return {fastjson.dumps([hook.get(key) for key in _OF_A_SCRIPT]): hook["command"]}
    if name == "rules":
        rules = {part: rule for _, _, part, rule in _rules_in(table)}
        return {part: r["template"] if r["action"] == "run" else r.get("needs") for part, r in rules.items()}
    held = {key: table[key] for key in _KEYS.get(name, table) if table.get(key, _OWN_HEADS) != _OWN_HEADS}
    return {} if name in _KEYS and not held else {fastjson.dumps([name, hook.get("base", ""), held]): None}


def is_whole(hook: CompiledHook) -> bool:
    """Whether all of it waits for consent. The guard and the rules go on with what they do by themselves."""
    return hook.get("builtin") not in ("guard", "rules")


def _rules_in(table: dict[str, Any]) -> Iterator[tuple[str, str, str, dict[str, Any]]]:
    """Each rule that needs consent: its group and its key in the index, its part, and the rule."""
    for group in _RULE_GROUPS:
        for key, texts in table.get("index", {}).get(group, {}).items():
            for rule in map(fastjson.loads, texts):
                meant = {name: value for name, value in rule.items() if name not in ("at", "name", "reason")}
                yield group, key, fastjson.dumps([group, table.get("within", ""), meant]), rule


class Admission:
    """What one agent runs of a repo's hooks.

    `waiting` are left out, in whole or in part. `behind` names those that run as they were accepted, each with the file
    that has changed since.
    """

    def __init__(
        self,
        agent: str,
        hooks: Sequence[CompiledHook],
        tables: Mapping[str, Any],
        consents: Mapping[str, Consent],
        pins: Pins,
    ) -> None:
        self._consents = {part: each for part, each in consents.items() if {agent, EVERY_AGENT} & set(each["agents"])}
        self._pins = pins
        self.hooks: list[CompiledHook] = []
        self.waiting: list[CompiledHook] = []
        self.behind: dict[str, str] = {}
        gone = dict(self._consents)
        for hook in hooks:
            parts = parts_of(hook, tables)
            for part in parts:
                gone.pop(part, None)
            if agent in hook["agents"]:
                self._admit(hook, table_of(hook, tables), list(parts))
        # A gate does not open because its command was changed.
        for consent in (each for each in gone.values() if "hook" in each and agent in each["hook"]["agents"]):
            self.behind[consent["hook"]["name"]] = "crosshook.toml"
            self._add_as_accepted(consent["hook"], consent)
        self.waiting = [hook for hook in self.waiting if not is_whole(hook) or hook["name"] not in self.behind]

    def _admit(self, hook: CompiledHook, table: dict[str, Any], parts: list[str]) -> None:
        if not parts:
            self.hooks.append(hook)
        elif hook.get("builtin") == "rules":
            self._add_rules(hook, table)
        elif parts[0] in self._consents:
            self._add_as_accepted(hook, self._consents[parts[0]])
        else:
            self.waiting.append(hook)
            if hook.get("builtin") == "guard":
                self.hooks.append({**hook, "table": {key: table[key] for key in table if key not in _KEYS["guard"]}})

    def _add_as_accepted(self, hook: CompiledHook, consent: Consent) -> None:
        hook, moved = hook.copy(), consent["moved"]
        self.hooks.append(hook)
        changed = self._pins.first_changed(consent["files"])
        if changed is None:
            return
        self.behind[hook["name"]] = changed
        if not self._can_run_from_copies(consent):
            hook["obstacle"] = f"was not run, as {changed} has changed since it was accepted. {REVIEW}"
            return
        hook["command"] = consent["command"]
        if "file" in hook:
            hook["file"] = moved.get(hook["file"], hook["file"])
        if "arguments" in hook:
            hook["arguments"] = [moved.get(word, word) for word in hook["arguments"]]

    def _can_run_from_copies(self, consent: Consent) -> bool:
        return self._pins.have_copies_of(consent["files"]) and not self._pins.first_changed(consent.get("in_place", ()))

    def _add_rules(self, hook: CompiledHook, table: dict[str, Any]) -> None:
        index = {group: filed for group, filed in table["index"].items() if group not in _RULE_GROUPS}
        whole = True
        for group, key, part, rule in _rules_in(table):
            consent = self._consents.get(part)
            changed = consent and self._pins.first_changed(consent["files"])
            if consent is None or (changed and not self._can_run_from_copies(consent)):
                whole = False
                continue
            if changed:
                rule["template"], self.behind[hook["name"]] = consent["command"], changed
            index.setdefault(group, {}).setdefault(key, []).append(fastjson.dumps(rule))
        self.hooks.append({**hook, "table": {**table, "index": index}})
        self.waiting += [] if whole else [hook]


def named(hook: CompiledHook) -> str:
    """What of a hook needs consent, in a few words."""
    if hook.get("builtin") == "rules":
        return "a rule that runs a command" if "post_tool" in hook["events"] else "a rule that approves or rewrites"
    return "an outside head of the guard" if hook.get("builtin") == "guard" else f'hook "{hook["name"]}"'
