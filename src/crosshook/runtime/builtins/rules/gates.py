"""Rules with `needs`, and those on the end of a turn."""

from __future__ import annotations

import os

from crosshook.runtime.builtins import _testrun as testrun
from crosshook.runtime.builtins.rules.remembering import why_it_applies
from crosshook.runtime.decision import Decision
from crosshook.runtime.rules.evaluating import breaches, holds, run
from crosshook.runtime.rules.records import RuleSet, ruling
from crosshook.runtime.secrets.in_text import excerpt
from crosshook.runtime.store.memory import TRIAL_RUNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.call_effects import Effects
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.rules.records import CompiledRule


def before_a_call(rules: RuleSet, effects: Effects, setup: HookSetup) -> Iterator[Decision]:
    needing = RuleSet(rules.base, rules.under("needs"))
    commands = [rule["needs"] for rule in rules.under("needs")]
    failed = set()
    for rule, what, command in [*run(needing, effects), *(each for each in breaches(needing, effects) if not each[2])]:
        tree = testrun.tree_of(command, setup.root) if command else setup.root
        if rule["at"] in failed or tree is None or why_it_applies(rule, effects, setup, command) is None:
            continue
        changer = testrun.changer_before(effects, command, commands, setup.root) if command else None
        failure = changer or _failure(rule, setup, tree)
        if failure:
            failed.add(rule["at"])
            said = f"{excerpt(what)} needs `{rule['needs']}` to pass first. {rule.get('reason', '')}".strip()
            yield ruling([rule], rule["action"], f"{said}\n{failure}")


def at_stop(rules: RuleSet, effects: Effects, setup: HookSetup) -> Iterator[Decision]:
    """A rule sends the agent back once in a turn, or with `needs` a few times. After that the person is told."""
    event = effects.event
    for rule in () if testrun.was_broken_off(event) else (*rules.under("stop"), *rules.under("needs")):
        cause = why_it_applies(rule, effects, setup, None) if holds(rule, rules.base, effects) else None
        failure = _failure(rule, setup, setup.root) if cause is not None and "needs" in rule else None
        applies = cause is not None and (failure is not None or "needs" not in rule)
        most = testrun.DEFAULT_MAX_REFUSALS if "needs" in rule else 1
        refuses = testrun.refuses(event, setup, (setup.table.get("layer"), rule["at"]), applies, most)
        if applies:
            opening = "The work is not finished" if refuses else "The turn ends with this left undone"
            said = f"{opening}{f', since {cause}' if cause else ''}. {rule.get('reason', '')}".strip()
            action = rule["action"] if refuses else "warn"
            yield ruling([rule], action, "\n".join(filter(None, [said, failure])))


def _failure(rule: CompiledRule, setup: HookSetup, tree: str) -> str | None:
    if setup.observing:
        return f"It would run `{rule['needs']}`."
    if setup.trial and TRIAL_RUNS not in os.environ:  # a replayed call: the files are no longer as they were
        return None
    folder = os.path.normpath(os.path.join(tree, setup.table.get("within", "")))
    return testrun.failure(rule["needs"], setup, folder)
