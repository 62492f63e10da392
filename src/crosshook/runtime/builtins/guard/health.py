"""Proves that each head still denies a made-up bad call. The calls are only judged, never run.

An outside head that lets its canary through would let anything through, and says nothing of it. So a failure leaves a
marker, and while that exists every call tries the canary again first.
"""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.policy import Policy
from crosshook.runtime.decision import Decision
from crosshook.runtime.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.setting import Setting

CANARY = "crosshook-guard-canary"
# tirith tries its custom rules only on commands that look worth a closer look, as one with a URL does.
_OUTSIDE_CALL = f"echo https://{CANARY}.invalid/"
_OWN_CALL = "cd .. && sudo rm -rf /"


def check(setting: Setting) -> dict[str, str | None]:
    """Each enabled head, with what is wrong and how to repair it; None when it works."""
    problems: dict[str, str | None] = {}
    for head in Policy(setting.table).heads:
        problem = _own_problem(setting) if head == "judgement" else _outside_problem(head, setting)
        problems[head] = problem and f"{problem}. To repair it: {repair_advice(head, setting)}."
    return problems


def at_session_start(setting: Setting) -> Decision | None:
    problems = [f"crosshook guard: {problem}" for problem in check(setting).values() if problem]
    return Decision.warn("\n".join(problems)) if problems else None


def repair_advice(head: str, setting: Setting) -> str:
    if setting.scope == "plugin":
        needs = "" if head == "judgement" else "install the program named here, or "
        return f"the user can {needs}update or reinstall the plugin that holds {setting.base}"
    flag = " --user" if setting.scope == "user" else ""
    if head == "judgement":
        return f"run `crosshook sync{flag}`"
    from crosshook.runtime.builtins.guard.heads import PROGRAMS

    init = "crosshook guard init" + ("" if flag else " --repo .")
    return (
        f"the user can install {PROGRAMS[head]} and run `{init}` to restore its starter policy, "
        f'or take "{head}" out of guard.heads in {os.path.join(setting.base, "crosshook.toml")} '
        f"and run `crosshook sync{flag}`"
    )


def _own_problem(setting: Setting) -> str | None:
    from crosshook.runtime.builtins.guard import families

    try:
        for module in families.TRIGGERS:
            families.load(module)
    except (ImportError, SyntaxError, AttributeError):
        return f"the {module} rules cannot be loaded"
    judge = Judge(setting, Policy({}), setting.root)
    judge.shell(_OWN_CALL, judge.cwd)
    return None if any(each.level == "deny" for each in judge.findings) else "its own rules let a bad call through"


def _outside_problem(head: str, setting: Setting) -> str | None:
    from crosshook.runtime.builtins.guard.heads import PROGRAMS, HeadError

    try:
        _try_canary(head, setting)
    except HeadError as error:
        _mark(head, setting, broken=True)
        return f"{PROGRAMS[head]} {error}, so calls are denied"
    _mark(head, setting, broken=False)
    return None


def confirm_repair(head: str, setting: Setting) -> None:
    """Raises HeadError if the head failed its last check and still does."""
    if os.path.exists(_marker(head, setting)):
        _try_canary(head, setting)
        _mark(head, setting, broken=False)


def _try_canary(head: str, setting: Setting) -> None:
    from crosshook.runtime.builtins.guard.heads import HeadError, ask

    event = Event("crosshook", "pre_tool", kind="shell", command=_OUTSIDE_CALL, cwd=setting.root)
    if not any(each.level == "deny" and "canary" in each.rule.harm for each in ask(head, event, setting)):
        raise HeadError("did not deny its canary")


def _marker(head: str, setting: Setting) -> str:
    return os.path.join(setting.state_folder, f"guard-{setting.scope}-{head}.broken")


def _mark(head: str, setting: Setting, broken: bool) -> None:
    if setting.trial:
        return
    marker = _marker(head, setting)
    try:
        if broken:
            os.makedirs(os.path.dirname(marker), exist_ok=True)
            open(marker, "wb").close()
        else:
            os.remove(marker)
    except OSError:
        pass  # nothing to remove, or a read-only home: the warning is still given
