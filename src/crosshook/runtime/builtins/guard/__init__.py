"""Stops a well-meaning agent's accidents. It judges what a call would do, never which agent made it.

examining      hands each command and access that `effects` has found to the rules, with the `judge`
families/      the rules, one module per family, loaded when `triggers` says that a call needs them
settings       the [guard] table
outside_heads  tirith and cupcake; `health` proves that each head still works
"""

from __future__ import annotations

from crosshook.runtime.builtins.guard.examining import apply_rules
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.rule import strictest_first
from crosshook.runtime.builtins.guard.settings import GuardSettings
from crosshook.runtime.decision import Decision
from crosshook.runtime.effects.call_effects import effects_of
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import Event
from crosshook.runtime.matching.spelling import on_disk

EVENTS = ("pre_tool", "prompt_submit", "session_start")
TOOLS = ("shell", "write", "edit", "read", "search", "fetch", "mcp", "other")  # an unknown tool may carry a command
LISTINGS = False
TABLE = "guard"
TIMEOUT = 30

_UNDOABLE = (
    "unsaved.files", "unsaved.secret-file", "git-worktree.reset-hard", "git-worktree.clean", "git-worktree.discard-f",
    "git-worktree.forced-switch", "git-worktree.unsaved-file",
)  # fmt: skip
_CAN_BE_UNDONE = "\nIf the user lets it through, `crosshook undo` can bring back the files that undo keeps."


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if event.event == "session_start":
        from crosshook.runtime.builtins.guard.health import at_session_start

        return at_session_start(setup)
    judge = examine(event, setup)
    decision = _decision(judge) if judge.objections else None
    if judge.spelt_out and not decision and not any(change.new_path for change in event.files):
        _note_own_files(judge)
    return decision


def _note_own_files(judge: Judge) -> None:
    """So that the agent may delete its scratch files without asking."""
    if judge.session and not judge.setup.trial:
        from crosshook.runtime.store.sessions import OwnFiles

        own = OwnFiles(judge.setup.root, judge.session)
        for path in judge.spelt_out[:64]:
            own.note_write(on_disk(path))


def examine(event: Event, setup: HookSetup) -> Judge:
    """Put the call to every head that is switched on. The judge that comes back holds the objections."""
    settings = GuardSettings(setup.table, setup.project_table(TABLE))
    judge = Judge(effects_of(event, setup.root), setup, settings)
    if "judgement" in settings.heads:
        apply_rules(judge)
    if event.event == "pre_tool" and settings.outside_heads:
        from crosshook.runtime.builtins.guard.outside_heads import consult

        judge.objections += consult(event, setup, settings.outside_heads)
    return judge


def _decision(judge: Judge) -> Decision | None:
    active = strictest_first(judge.objections)
    if not active:
        return None
    reason = "\n".join(f"crosshook guard: {objection}" for objection in active[:3])
    if all(each.rule.name.startswith(_UNDOABLE) for each in active):
        from crosshook.runtime.builtins.guard.undoing import may_be_undone

        reason += _CAN_BE_UNDONE * may_be_undone(judge)
    evidence: dict[str, object] = {"rules": sorted({objection.rule.name for objection in active})}
    stops = [each for each in active if each.level in ("deny", "ask")]
    finals = [each for each in stops if each.is_final]
    if finals:
        evidence["final"] = True
        if setting := next((each.setting for each in finals if each.setting), None):
            evidence["setting"] = setting
    elif stops:
        evidence["liftable"] = True
    return Decision(active[0].level, reason, evidence=evidence)
