"""Puts calls to the guard's rules. Nothing here runs them."""

import json
from pathlib import Path

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.policy import Policy
from crosshook.runtime.dialect import ADAPTERS
from crosshook.runtime.event import Event
from crosshook.runtime.setting import Setting

PROJECT, HOME = "/home/dev/project", "/home/dev"
PROTECTED = [
    path
    for dialect in sorted(Path(ADAPTERS).glob("*/dialect.json"))
    for path in json.loads(dialect.read_text("utf-8")).get("protect", ())
]


def levels(call, table=None, *, project_table=None, root=PROJECT, home=HOME, scripts=()):
    """The level of each rule that matches a command or an Event."""
    setting = Setting(table or {}, str(root), protected=PROTECTED, scripts=scripts)
    judge = Judge(setting, Policy(setting.table, project_table), str(root), str(home))
    judge.event(Event("test", "pre_tool", kind="shell", command=call) if isinstance(call, str) else call)
    return {finding.rule.name: finding.level for finding in judge.findings}


def stopped(call, table=None, **where):
    """The rules that deny it or ask."""
    return [rule for rule, level in levels(call, table, **where).items() if level in ("deny", "ask")]
