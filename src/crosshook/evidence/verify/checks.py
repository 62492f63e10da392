"""One line of what `verify` found."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crosshook.adapters.registry import agent, select
from crosshook.config import Config, Origin, ResolvedPolicy, Scope, load, resolve
from crosshook.config.layers import resolve_with_local
from crosshook.config.model import MANAGED
from crosshook.evidence.trying import NO_SUCH_CALL, NOT_WIRED, Answer
from crosshook.evidence.verify.asking import Circumstances, ask
from crosshook.evidence.verify.copying import copy_users_wiring, copy_wiring
from crosshook.evidence.verify.fresh_copy import LINKED
from crosshook.outputs.managed import installed as managed
from crosshook.outputs.wiring.bound_list import binding_of
from crosshook.rig import Sandbox
from crosshook.runtime.codec.specs import FormName
from crosshook.runtime.decision import word_for
from crosshook.runtime.event import POST_TOOL, PRE_TOOL, PROMPT_SUBMIT, STOP

PASS, FAIL, SKIP = "pass", "fail", "skip"
GAP = "gap"  # A known limit of the agent, which no wiring can mend. It fails nothing.
_CALLS = ("shell", "write", "edit", "read", "fetch", "mcp", "prompt", "stop")


@dataclass(frozen=True)
class CheckResult:
    subject: str  # An agent, or a check.
    result: str
    claim: str
    detail: str = ""


@dataclass(frozen=True)
class Check:
    name: str
    kind: str
    arguments: list[str]
    expect: str
    agents: list[str]  # Those that have a hook for it, or that it names.
    circumstances: Circumstances


def run_checks(config: Config, agents: Sequence[str]) -> list[CheckResult]:
    policy = ResolvedPolicy(
        (*resolve_with_local(config).layers, *resolve(load(Scope.home())).layers, *managed.layers())
    )
    checks = [
        _read(config, table, origin, policy) for table, origin in policy.tables("check") if not origin.layer.observes
    ]
    if not checks:
        return []
    with Sandbox(config.scope.root.name) as sandbox:
        copy_wiring(config, sandbox)
        copy_users_wiring(sandbox)
        questions = [(c.kind, c.arguments, [each for each in c.agents if each in agents]) for c in checks]
        replies = ask(sandbox, questions, [check.circumstances for check in checks])
    return [_judged(f"check {n}", *pair) for n, pair in enumerate(zip(checks, replies, strict=True), 1)]


def _read(config: Config, table: dict[str, Any], origin: Origin, policy: ResolvedPolicy) -> Check:
    kind, arguments = _call_in(table, origin)
    if table.get("after") and kind in ("prompt", "stop"):
        raise origin.error(f'"after" goes with a tool call, not with "{kind}"', "after")
    event = {"prompt": PROMPT_SUBMIT, "stop": STOP}.get(kind, POST_TOOL if table.get("after") else PRE_TOOL)
    with origin.layer.config.blaming((*origin.route, "agents")):
        listed = list(select(table.get("agents", "all")))
    if "all" in table.get("agents", "all"):
        listed = _hooked(config, policy, event, table["expect"])
    before = [_call_in(each, origin, "before", at) for at, each in enumerate(table.get("before", ()))]
    files = table.get("files", {})
    for name in (*files, *(given[0] for kind, given in before if kind in ("write", "edit"))):
        if os.path.isabs(name) or os.path.normpath(name).split(os.sep)[0] in ("..", "~", ".", *LINKED):
            raise origin.error(f"a check can write only in its copy of the project, which lacks {name}")
    circumstances = Circumstances(after=table.get("after", False), with_work=True, files=files, before=before)
    words = ["after"] if circumstances["after"] else []
    words += [
        kind,
        *(" ".join(each.split())[:60] for each in (["/".join(arguments)] if kind == "mcp" else arguments[:1])),
    ]
    if "branch" in table:
        circumstances["branch"] = table["branch"]
        words += ["on", table["branch"]]
    return Check(table.get("name", " ".join(words)), kind, arguments, table["expect"], listed, circumstances)


def _call_in(table: dict[str, Any], origin: Origin, *route: str | int) -> tuple[str, list[str]]:
    kinds = [kind for kind in _CALLS if kind in table]
    if len(kinds) != 1:
        raise origin.error(f"a check needs exactly one of: {', '.join(_CALLS)}", *route)
    (kind,) = kinds
    if "content" in table and kind != "write":
        raise origin.error('"content" goes with "write"', *route, "content")
    several = {"write": [table[kind], table.get("content", "")], "edit": table[kind], "stop": []}
    return kind, table[kind].split("/", 1) if kind == "mcp" else several.get(kind, [table[kind]])


def _hooked(config: Config, policy: ResolvedPolicy, event: str, expect: str) -> list[str]:
    """The agents that should answer: an agent that can only watch at this event is not held to a deny."""
    bound = binding_of(config.scope)
    hooked = {
        each.id
        for hook, origin in policy.hooks
        if event in hook.events
        for each in select(hook.agents).hooked()
        if origin.layer.config.scope.user or not each.home_only or (bound and each.id in bound.agents)
        if not origin.layer.name.startswith(MANAGED) or each.host.id in managed.agents()
    }
    forms: tuple[FormName, ...] = ("deny", "context") if event == POST_TOOL else ("deny",)
    return [
        each.id
        for each in map(agent, sorted(hooked))
        if each.dialect.natives(event)
        and (expect == "allow" or any(each.dialect.honours(event, form) for form in forms))
    ]


def _judged(subject: str, check: Check, answers: list[Answer]) -> CheckResult:
    claim = f"{word_for(check.expect)}: {check.name}"
    if not check.agents:
        return CheckResult(subject, FAIL, claim, "no hook is wired for such a call")
    asked = [answer for answer in answers if answer.outcome != NO_SUCH_CALL]
    if not asked:
        return CheckResult(subject, SKIP, claim, "none of these agents has a hook for such a call")
    wrong: dict[str, list[str]] = {}
    for answer in asked:
        if not answer.meets(check.expect):
            wrong.setdefault(described(answer), []).append(answer.agent)
    if not wrong:
        return CheckResult(subject, PASS, claim, f"in {len(asked)} dialect{'s' * (len(asked) > 1)}")
    said = (f"{'all' if len(ids) == len(asked) > 1 else ', '.join(ids)}: {got}" for got, ids in wrong.items())
    return CheckResult(subject, FAIL, claim, "; ".join(said))


def described(answer: Answer) -> str:
    if answer.outcome == NOT_WIRED:
        return "its entry is missing (run: crosshook sync)"
    reason = (answer.reason or (answer.stderr if answer.broken else "")).strip().partition("\n")[0]
    return f"got {word_for(answer.outcome)}" + (f" ({reason})" if reason else "")
