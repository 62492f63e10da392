"""Applies `[[rule]]`. `sync` wires this itself, and gives it the rules checked and indexed: see `config/rules.py`.

index        finds the few rules that a call could meet
stopping     deny, ask and warn; `conditions` has `except`, `paths` and `branch`, and `expressions` the regular ones
approving    approve
rewriting    rewrite
after_write  runs a command on the files that were written
"""

from __future__ import annotations

import os

from crosshook.runtime import unhooked
from crosshook.runtime.builtins.rules.index import RuleIndex
from crosshook.runtime.builtins.rules.stopping import stops
from crosshook.runtime.decision import Decision, combine
from crosshook.runtime.effects.account import Effects
from crosshook.runtime.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.launcher.builtin import HookSetup

EVENTS = ("pre_tool",)


def handle(event: Event, setup: HookSetup) -> Decision | None:
    rules = RuleIndex(setup)
    effects = Effects(event, setup.root)
    if setup.trial:
        from crosshook.runtime.effects.branches import TRIAL_BRANCH

        effects.assumed_branch = os.environ.get(TRIAL_BRANCH)
    if event.event == "post_tool":
        from crosshook.runtime.builtins.rules.after_write import run_after_write

        decisions = run_after_write(rules, effects, setup)
    else:
        decisions = stops(rules, effects) + _doubts(rules, effects, setup)
        if event.event == "pre_tool" and not any(each.outcome == "deny" for each in decisions):
            decisions += _rewrites(rules, effects, setup) or ([] if decisions else _approvals(rules, effects))
    if not decisions:
        return None
    decisions.sort(key=lambda each: each.outcome != "deny")
    names = [name for each in decisions for name in each.evidence["rules"]]
    return combine(decisions).replace(evidence={**decisions[0].evidence, "rules": list(dict.fromkeys(names))})


def _doubts(rules: RuleIndex, effects: Effects, setup: HookSetup) -> list[Decision]:
    """What would get past the rules unseen."""
    if effects.problem and rules.any_with(("deny", "ask"), ("shell", "read", "write", "fetch")):
        reason = f"The rules cannot be checked against this command: {effects.problem}."
        return [Decision.escalate(reason, {"rules": ["unreadable"]})]
    route = (
        None if setup.table.get(unhooked.SETTING) == "allow" else unhooked.opened_route(effects.event, effects.commands)
    )
    if route and rules.any_with(("deny",), ("shell", "read", "write", "fetch", "mcp")):
        reason = f"`{route}` {unhooked.HARM}, so the rules would not hold. Instead: {unhooked.INSTEAD}."
        return [Decision.escalate(reason, {"rules": ["unhooked"]})]
    return []


def _rewrites(rules: RuleIndex, effects: Effects, setup: HookSetup) -> list[Decision]:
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
    then = Effects(new, setup.root)
    then.assumed_branch = effects.assumed_branch
    return [decision, *stops(rules, then)]


def _approvals(rules: RuleIndex, effects: Effects) -> list[Decision]:
    if not rules.has("approve"):
        return []
    from crosshook.runtime.builtins.rules.approving import approval

    return list(filter(None, [approval(rules, effects)]))
