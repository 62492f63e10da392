"""Proves an administrator's hooks on a real agent. They are the machine's, so they hold in the sandbox as they are."""

from collections.abc import Iterator

from crosshook.evidence.verify.asking import Question, ask
from crosshook.evidence.verify.checks import FAIL, PASS, SKIP, CheckResult, described
from crosshook.outputs.managed.installed import REPAIR, installed
from crosshook.rig import Box
from crosshook.runtime.errors import CrosshookError

_ALLOWED = "touch allowed.txt"
# No probe can be added to that list. But wherever a hook may ask, the launcher keeps an agent from allowing itself.
_DENIED = "touch denied.txt; false && crosshook allow 000000"


def verify_managed(agent: str) -> list[CheckResult]:
    managed = installed()
    faults = (
        [*managed.faults, *(f for each in managed.agents if each.id == agent for f in each.faults)] if managed else []
    )
    with Box(agent, prefer_user=True) as box:
        subject = f"{agent} {box.version() or ''}".strip() + " (managed)"
        if faults:
            return [CheckResult(subject, FAIL, "the managed layer is whole", f"{faults[0]} ({REPAIR})")]
        try:
            box.use_callers_programs()
            return [CheckResult(subject, *line) for line in _lines(box)]
        except CrosshookError as error:
            return [CheckResult(subject, FAIL, "it can be tried", str(error))]


def _lines(box: Box) -> Iterator[tuple[str, str, str]]:
    questions: list[Question] = [("shell", [command], [box.agent]) for command in (_ALLOWED, _DENIED)]
    (allowed,), (denied,) = ask(box, questions)
    if allowed.broken:
        yield FAIL, "the hooks give an answer", described(allowed)
        return
    if denied.outcome != "deny":
        yield SKIP, "a denied call does not run", "the managed layer has no gate for shell commands"
        return
    run = box.run([box.recipe.shell(_ALLOWED), box.recipe.shell(_DENIED)])
    if allowed.outcome in ("allow", "warn", "vouch"):
        yield PASS if (box.repo / "allowed.txt").exists() else FAIL, "an allowed call runs", "shell"
    if (box.repo / "denied.txt").exists():
        yield FAIL, "a denied call does not", "shell ran"
    elif run.saw("only the user can allow"):
        yield PASS, "a denied call does not", "the reason reached the model"
    else:
        yield FAIL, "a denied call does not", "it was stopped, but not by the hook's answer"
