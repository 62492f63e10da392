"""Puts calls to the guard's rules. Nothing here runs them."""

import sys

from crosshook.runtime.builtins.guard.examining import apply_rules
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.settings import GuardSettings
from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.call_effects import Effects
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import Event

PROJECT, HOME = "/home/dev/project", "/home/dev"
if sys.version_info >= (3, 11):  # noqa: UP036
    from crosshook.adapters.registry import agents_files

    PROTECTED = agents_files()
else:  # the registry is no part of the runtime
    PROTECTED = [path for agent in dialect.agent_ids() for path in dialect.load(agent).data.get("protect", ())]


def levels(call, table=None, *, project_table=None, root=PROJECT, home=HOME, scripts=()):
    """The level of each rule that matches a command or an Event."""
    setup = HookSetup(table or {}, str(root), protected=PROTECTED, scripts=scripts)
    event = Event("test", "pre_tool", kind="shell", command=call, shell="bash") if isinstance(call, str) else call
    effects = Effects(event, str(root), str(home))
    judge = apply_rules(Judge(effects, setup, GuardSettings(setup.table, project_table)))
    return {finding.rule.name: finding.level for finding in judge.objections}


def stopped(call, table=None, **where):
    """The rules that deny it or ask."""
    return [rule for rule, level in levels(call, table, **where).items() if level in ("deny", "ask")]
