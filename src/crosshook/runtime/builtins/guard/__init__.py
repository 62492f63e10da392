"""Stops a well-meaning agent's accidents. It judges what a call would do, never which agent made it.

judge       walks a command and hands each part to the rules
families/   the rules, one module per family, loaded when a program or an access calls for them
accesses    what programs do to files; `code` does the same for one-liners, `tool_calls` for other tools
policy      the [guard] table
heads       tirith and cupcake; `health` proves that each head still works
"""

from __future__ import annotations

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.policy import Policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.rule import Finding
    from crosshook.runtime.decision import Decision
    from crosshook.runtime.event import Event
    from crosshook.runtime.setting import Setting

EVENTS = ("pre_tool", "prompt_submit", "session_start")
TOOLS = ("shell", "write", "edit", "read", "search", "fetch", "mcp")
LISTINGS = False
TABLE = "guard"
TIMEOUT = 30


def handle(event: Event, setting: Setting) -> Decision | None:
    if event.event == "session_start":
        from crosshook.runtime.builtins.guard.health import at_session_start

        return at_session_start(setting)
    findings = examine(event, setting).findings
    return _decision(findings) if findings else None


def examine(event: Event, setting: Setting) -> Judge:
    """Put the call to every head that is switched on. The judge that comes back holds the findings."""
    policy = Policy(setting.table, setting.project_table(TABLE))
    judge = Judge(setting, policy, event.cwd)
    if "judgement" in policy.heads:
        judge.event(event)
    if event.event == "pre_tool" and policy.outside_heads:
        from crosshook.runtime.builtins.guard.heads import consult

        judge.findings += consult(event, setting, policy.outside_heads)
    return judge


def _decision(findings: list[Finding]) -> Decision | None:
    from crosshook.runtime.builtins.guard.rule import strictest_first
    from crosshook.runtime.decision import Decision

    active = strictest_first(findings)
    if not active:
        return None
    reason = "\n".join(f"crosshook guard: {finding}" for finding in active[:3])
    return Decision(active[0].level, reason, evidence={"rules": sorted({finding.rule.name for finding in active})})
