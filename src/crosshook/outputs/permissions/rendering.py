"""Puts rules into one agent's form, or says why it cannot be done. Reads nothing but the agent's folder."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from crosshook.adapters.permission_forms import Entry, Site, Unsupported, may_overlap
from crosshook.adapters.registry import agent
from crosshook.config.patterns import KINDS, first_slip
from crosshook.editing import Claim, Item, Member, OwnedFile, sketch
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.matching.commands import readings
from crosshook.runtime.matching.globs import alternatives
from crosshook.runtime.rules.permissions import ACTIONS, Rule, parse_rule

if TYPE_CHECKING:
    from crosshook.adapters.facts import PermissionFacts

_HEADER = "# Written by crosshook from crosshook.toml. Change that file, then run: crosshook sync\n"
PARTLY = "only the backstop takes"
_NO_MODEL = {
    "none": "it has no such rule",
    "unread": "it has a model we have not read",
    "unknown": "nothing established",
}


class Placement(NamedTuple):
    """What becomes of one rule in one agent. `reason` says why it has no native form."""

    rule: Rule
    entries: tuple[Entry, ...] = ()
    backstop: bool = False
    reason: str | None = None
    overridden: bool = False  # it is written, but other config of the agent's loosens it

    @property
    def native(self) -> bool:
        return bool(self.entries)

    @property
    def represented(self) -> bool:
        return (self.native and not self.overridden) or self.backstop

    @property
    def note(self) -> str | None:
        """How the native form differs from what was asked."""
        return next((entry.note for entry in self.entries if entry.note), None)

    @property
    def how(self) -> str:
        ways = [
            name
            for name, holds in (("native", self.native and not self.overridden), ("backstop", self.backstop))
            if holds
        ]
        return " + ".join(ways) or ("not in force" if self.overridden else "unrepresentable")


class AgentRules(NamedTuple):
    """`file` is None when the agent has no file for rules in this scope."""

    agent: str
    file: Path | None
    placements: tuple[Placement, ...]
    notes: tuple[str, ...] = ()

    def claims(self) -> list[Claim]:
        facts = agent(self.agent).facts("permissions")
        # Where the first match wins the strictest must lead, and where the last does, come last.
        ranked = sorted(self.placements, key=lambda each: ACTIONS.index(each.rule.action))
        ranked = ranked[::-1] if facts.get("ordered") else ranked
        entries = [entry for each in ranked for entry in each.entries]
        if self.file is None or not entries:
            return []
        if not entries[0].keys:
            return [OwnedFile(self.file, (_HEADER + "".join(entry.value for entry in entries)).encode())]
        members = {entry.keys: entry.value for entry in entries if entry.member}
        return [
            *(Member(self.file, tuple(need["keys"]), need["value"], True) for need in facts.get("needs", ())),
            *(Item(self.file, entry.keys, entry.value) for entry in entries if not entry.member),
            *(
                Member(self.file, keys, value, ordered=facts.get("ordered", False), shorthand=facts.get("shorthand"))
                for keys, value in members.items()
            ),
        ]

    def fragment(self) -> str:
        """The text of a file that holds these rules and nothing else."""
        return sketch(self.claims())


def parse_rules(rules: Iterable[str | Rule]) -> list[Rule]:
    """Checked, and without repeats."""
    return list(_checked(tuple(map(str, [rules] if isinstance(rules, str) else rules))))


@cache
def _checked(texts: tuple[str, ...]) -> list[Rule]:
    try:
        parsed = list(dict.fromkeys(map(parse_rule, texts)))
    except ValueError as error:
        raise CrosshookError(str(error)) from None
    if slip := first_slip({"permissions": {"rules": list(map(str, parsed))}}):
        raise CrosshookError(f"rule {str(parsed[int(slip[0][-1])])[:80]!r}: {slip[1].partition(': ')[2]}")
    return parsed


def render(
    agent_id: str,
    rules: Iterable[str | Rule],
    *,
    user: bool = False,
    file: Path | None = None,
    settings: dict[str, Any] | None = None,
    backstop: Collection[str] = (),
) -> AgentRules:
    """`settings` is the value that `file` has now. `backstop` names the capabilities that our hook can judge."""
    facts = agent(agent_id).facts("permissions")
    usual = facts.get("user") if user else facts.get("project")
    parsed = parse_rules(rules)
    site = Site(user, settings or {}, tuple(dict.fromkeys(each for rule in parsed for each in _spellings(rule))), {})
    placed = []
    for rule in parsed:
        covered = rule.action != "allow" and rule.capability in backstop
        try:
            placed.append(Placement(rule, tuple(_of_every_spelling(agent_id, facts, rule, site)), covered))
        except Unsupported as why:
            placed.append(Placement(rule, (), covered, str(why)))
    unheld = [each.rule for each in placed if each.rule.action != "allow" and not _holds(each, facts)]
    placed = [_unless_it_undoes(each, unheld) for each in placed]
    notes = (facts["note"],) if "note" in facts and any(each.native for each in placed) else ()
    return AgentRules(agent_id, (file or Path(usual[-1])) if usual else None, tuple(placed), notes)


@cache  # every agent asks the same
def _spellings(rule: Rule) -> dict[Rule, bool]:
    """A deny or an ask in patterns where only `*` is special, each with whether the rule is lost without it."""
    if rule.action == "allow" or rule.pattern is None or rule.capability not in KINDS:
        return {rule: True}
    if rule.capability == "shell":
        texts = {text: not text.endswith(":*") for text in readings(rule.pattern)}
        texts[rule.pattern] = len(texts) == 1
    else:
        choices = alternatives(rule.pattern)
        texts = {**dict.fromkeys(choices, True), **{f".{text}": False for text in choices if text.startswith("/")}}
    return {parse_rule(f"{rule.action}:{rule.capability}:{text}"): needed for text, needed in texts.items() if text}


def _of_every_spelling(agent_id: str, facts: PermissionFacts, rule: Rule, site: Site) -> list[Entry]:
    entries, left_out = [], []
    for spelling, needed in _spellings(rule).items():
        try:
            entries += _entries(agent_id, facts, spelling, site)
        except Unsupported:
            if needed:
                raise
            left_out.append(f"{PARTLY} {spelling.pattern} to the letter")
    return [entry._replace(note="; ".join(filter(None, (entry.note, *left_out))) or None) for entry in entries]


def _entries(agent_id: str, facts: PermissionFacts, rule: Rule, site: Site) -> list[Entry]:
    if facts["model"] != "rules":
        raise Unsupported(f"{_NO_MODEL[facts['model']]}: {facts['why']}")
    if rule.action not in facts["can"].get(rule.capability, ()):
        reasons = facts.get("cannot", {})
        known = (reasons.get(key) for key in (f"{rule.action}:{rule.capability}", rule.action, rule.capability))
        raise Unsupported(next(filter(None, known), f"it has no such rule: no {rule.action} for {rule.capability}"))
    module: Any = agent(agent_id).code("permissions")  # every agent with a model of rules has one
    entries: list[Entry] = module.render(rule, site)
    if not site.user and "project" not in facts:
        raise Unsupported("it reads rules only from its home folder, with --user")
    return entries


def _holds(placed: Placement, facts: PermissionFacts) -> bool:
    outranked = placed.rule.action == "ask" and facts.get("allow_beats_ask")
    return placed.backstop or (placed.native and not outranked and PARTLY not in (placed.note or ""))


def _unless_it_undoes(allow: Placement, unheld: list[Rule]) -> Placement:
    """An allow is withheld while an exception to it would not hold: it would approve just what was to be stopped."""
    for other in unheld if allow.native and allow.rule.action == "allow" else ():
        if any(_may_share_a_call(allow.rule, each) for each in _spellings(other)):
            return allow._replace(entries=(), reason=f"it would also allow what {other} is to stop")
    return allow


def _may_share_a_call(first: Rule, second: Rule) -> bool:
    if first.capability != second.capability:
        return False
    if first.pattern is None or second.pattern is None:
        return True
    patterns = [first.pattern, second.pattern]
    if first.capability == "network_fetch":
        patterns = [("." + host.removeprefix("*."))[::-1] for host in patterns]
    elif first.capability.startswith("file_"):
        if any("/" not in path or path.startswith(("/", "~/")) for path in patterns):
            return True
        patterns = [re.sub(r"[?[]", "*", path.removeprefix("./")) for path in patterns]
    return may_overlap(*patterns)
