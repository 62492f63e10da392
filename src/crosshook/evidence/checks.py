"""The `[[check]]` tables of crosshook.toml: a team's tests of its own policy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from crosshook.config import Config
from crosshook.evidence.asking import ask
from crosshook.evidence.copying import copy_wiring
from crosshook.evidence.finding import FAIL, PASS, SKIP, Finding
from crosshook.rig import Sandbox
from crosshook.runtime.event import PRE_TOOL, PROMPT_SUBMIT
from crosshook.wiring.agents import agent, reached, select
from crosshook.wiring.binding import binding_of
from crosshook.wiring.trial import NO_SUCH_CALL, NOT_WIRED, Answer

_CALLS = ("shell", "write", "read", "fetch", "prompt")


@dataclass(frozen=True)
class Check:
    name: str
    kind: str
    arguments: list[str]
    expect: str
    agents: list[str]  # Those that have a hook for it, or that it names.


def run_checks(config: Config, agents: Sequence[str]) -> list[Finding]:
    checks = [_read(config, index) for index in range(len(config.data.get("check", ())))]
    if not checks:
        return []
    with Sandbox(config.scope.root.name) as sandbox:
        copy_wiring(config, sandbox)
        replies = ask(sandbox, [(c.kind, c.arguments, [each for each in c.agents if each in agents]) for c in checks])
    return [_judged(f"check {n}", *pair) for n, pair in enumerate(zip(checks, replies, strict=True), 1)]


def _read(config: Config, index: int) -> Check:
    table = config.data["check"][index]
    kinds = [kind for kind in _CALLS if kind in table]
    if len(kinds) != 1:
        raise config.error(("check", index), f"a check needs exactly one of: {', '.join(_CALLS)}")
    (kind,) = kinds
    if "content" in table and kind != "write":
        raise config.error(("check", index, "content"), '"content" goes with "write"')
    with config.blaming(("check", index, "agents")):
        listed = select(table.get("agents", "all"))
    if "all" in table.get("agents", "all"):
        listed = _hooked(config, PROMPT_SUBMIT if kind == "prompt" else PRE_TOOL, table["expect"])
    arguments = [table[kind], table.get("content", "")] if kind == "write" else [table[kind]]
    name = table.get("name", f"{kind} {' '.join(table[kind].split())[:60]}")
    return Check(name, kind, arguments, table["expect"], listed)


def _hooked(config: Config, event: str, expect: str) -> list[str]:
    """The agents that should answer: an agent that can only watch at this event is not held to a deny."""
    bound = binding_of(config.scope)
    hooked = {e.id for hook in config.hooks if event in hook.events for e in reached(hook.agents, config.scope)}
    return [
        each.id
        for each in map(agent, sorted(hooked))
        if any(expect == "allow" or "deny" in each.dialect.events[native] for native in each.dialect.natives(event))
        and (not each.home_only or (bound and each.id in bound.agents))
    ]


def _judged(subject: str, check: Check, answers: list[Answer]) -> Finding:
    claim = f"{check.expect}: {check.name}"
    if not check.agents:
        return Finding(subject, FAIL, claim, "no hook is wired for such a call")
    asked = [answer for answer in answers if answer.outcome != NO_SUCH_CALL]
    if not asked:
        return Finding(subject, SKIP, claim, "none of these agents has a hook for such a call")
    wrong: dict[str, list[str]] = {}
    for answer in asked:
        if not answer.meets(check.expect):
            wrong.setdefault(described(answer), []).append(answer.agent)
    if not wrong:
        return Finding(subject, PASS, claim, f"in {len(asked)} dialect{'s' * (len(asked) > 1)}")
    said = (f"{'all' if len(ids) == len(asked) > 1 else ', '.join(ids)}: {got}" for got, ids in wrong.items())
    return Finding(subject, FAIL, claim, "; ".join(said))


def described(answer: Answer) -> str:
    if answer.outcome == NOT_WIRED:
        return "its entry is missing (run: crosshook sync)"
    reason = (answer.reason or (answer.stderr if answer.broken else "")).strip().partition("\n")[0]
    return f"got {answer.outcome}" + (f" ({reason})" if reason else "")
