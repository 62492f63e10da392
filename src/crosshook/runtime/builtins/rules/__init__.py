"""Applies `[[rule]]`. `sync` wires this itself, and gives it the rules checked and indexed: see `config/rules.py`."""

from __future__ import annotations

import os

from crosshook.runtime.decision import APPROVED, Decision, combine, joined
from crosshook.runtime.effects import unhooked
from crosshook.runtime.effects.call_effects import Effects, effects_of
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import GATE_EVENTS, Event
from crosshook.runtime.rules.evaluating import breaches, doubt, run
from crosshook.runtime.rules.records import RuleSet, name_of, ruling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.rules.records import CompiledRule

EVENTS = ("pre_tool",)

_VERDICTS = {"deny": "is not allowed", "ask": "needs the user's consent", "warn": "is discouraged"}
_ADVICE = {"deny": " Do not work round this; ask the user if it is needed."}
_MAX_REASONS = 3


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if "seen" in setup.table:
        from crosshook.runtime.builtins.rules import remembering

        if event.event == "pre_tool":
            return remembering.tampering(effects_of(event, setup.root), setup)
        return remembering.news(event, setup)
    rules = RuleSet(setup.root, index=setup.table.get("index"))
    effects = effects_of(event, setup.root)
    if setup.trial:
        from crosshook.runtime.effects.branches import TRIAL_BRANCH

        effects.assumed_branch = os.environ.get(TRIAL_BRANCH)
    decisions = _decisions(rules, effects, setup)
    if not decisions:
        return None
    decisions.sort(key=lambda each: each.outcome != "deny")
    names = list(dict.fromkeys(name for each in decisions for name in each.evidence["rules"]))
    evidence: dict[str, object] = {"rules": names}
    if len(decisions) == 1 and APPROVED in decisions[0].evidence:
        evidence[APPROVED] = True
    if "index" in decisions[0].evidence:
        file = os.path.join(setup.base, setup.table.get("file", "crosshook.toml"))
        layer = setup.table.get("layer", setup.scope)
        evidence["origin"] = {"layer": layer, "file": file, "index": decisions[0].evidence["index"]}
    if outranked := [name for name in _milder_matches(rules, effects) if name not in names]:
        evidence["outranked"] = outranked
    decision = combine(decisions).replace(evidence=evidence)
    warnings = joined(each.reason for each in decisions if each.outcome == "warn")
    if warnings and decision.outcome != "deny" and event.event in GATE_EVENTS:
        from crosshook.runtime.builtins.rules.remembering import for_the_model

        return decision.replace(context=for_the_model(event, setup, warnings))
    return decision


def record(trace: Trace, setup: HookSetup) -> None:
    if "seen" in setup.table:
        from crosshook.runtime.builtins.rules.remembering import note_the_call

        note_the_call(trace, setup)


def _decisions(rules: RuleSet, effects: Effects, setup: HookSetup) -> list[Decision]:
    if effects.event.event == "post_tool":
        from crosshook.runtime.builtins.rules.after_write import run_after_write

        return run_after_write(rules, effects, setup)
    if effects.event.event == "stop":
        from crosshook.runtime.builtins.rules.gates import at_stop

        return list(at_stop(rules, effects, setup))
    decisions = _stops(rules, effects, setup)
    if found := doubt(rules, effects, setup.table.get(unhooked.SETTING)):
        decisions.append(Decision.escalate(found[1], {"rules": [found[0]]}))
    if effects.event.event == "pre_tool" and not any(each.outcome == "deny" for each in decisions):
        decisions += _rewrites(rules, effects, setup) or ([] if decisions else _approvals(rules, effects))
    return decisions


def _stops(rules: RuleSet, effects: Effects, setup: HookSetup) -> list[Decision]:
    """Each counts and is logged, but only the first few are explained."""
    met = []
    for rule, what, command in (each for each in breaches(rules, effects) if each[0]["action"] in _VERDICTS):
        cause: str | None = ""
        if rule.keys() & {"seen", "changed", "unchanged"}:
            from crosshook.runtime.builtins.rules.remembering import why_it_applies

            # Its last command has the most before it.
            last = [each for other, _, each in run(rules, effects) if other["at"] == rule["at"]][-1:]
            cause = why_it_applies(rule, effects, setup, last[0] if last else command)
        met += [] if cause is None else [(rule, what, cause)]
    decisions = [
        ruling([rule], rule["action"], _reason(rule, what, cause) if count < _MAX_REASONS else None)
        for count, (rule, what, cause) in enumerate(met)
    ]
    if rules.has("needs") and not any(each.outcome == "deny" for each in decisions):
        from crosshook.runtime.builtins.rules.gates import before_a_call

        decisions += before_a_call(rules, effects, setup)
    return decisions


def _reason(rule: CompiledRule, what: str, cause: str) -> str:
    from crosshook.runtime.secrets.in_text import excerpt

    where = f" on the branch {' or '.join(rule['branch'])}" if "branch" in rule else " here"
    advice = "" if rule["subject"] == "prompt" else _ADVICE.get(rule["action"], "")
    verdict = f"{excerpt(what)} {_VERDICTS[rule['action']]}{where}{f', since {cause}' if cause else ''}."
    return verdict + (f" {rule['reason']}" if "reason" in rule else advice)


def _rewrites(rules: RuleSet, effects: Effects, setup: HookSetup) -> list[Decision]:
    if not rules.has("rewrite") or effects.event.kind != "shell":
        return []
    from crosshook.runtime.builtins.rules.rewriting import rewritten

    decision = rewritten(rules, effects)
    if decision is None or decision.command is None:
        return [decision] if decision else []
    old = effects.event  # no hook is shown its own rewrite, and the other rules must hold for it
    new = Event(
        old.agent, old.event, kind="shell", command=decision.command, cwd=old.cwd, workdir=old.workdir, shell=old.shell
    )
    then = Effects(new, effects.root)
    then.assumed_branch = effects.assumed_branch
    if stops := _stops(rules, then, setup):
        return [decision, *stops]
    approvals = [*_approvals(rules, effects), *_approvals(rules, then)]
    if len(approvals) < 2:
        return [decision]
    reason = f"{decision.reason} Both forms are approved."
    return [decision.replace(reason=reason, evidence={**decision.evidence, APPROVED: True})]


def _approvals(rules: RuleSet, effects: Effects) -> list[Decision]:
    if not rules.has("approve"):
        return []
    from crosshook.runtime.builtins.rules.approving import approval

    return list(filter(None, [approval(rules, effects)]))


def _milder_matches(rules: RuleSet, effects: Effects) -> list[str]:
    """The rules that would rewrite or approve a part of the call, whether or not they had their way."""
    milder = [*rules.under("rewrite"), *rules.under("approve")]
    return [name_of(rule) for rule, _, _ in breaches(RuleSet(rules.base, milder), effects)] if milder else []
