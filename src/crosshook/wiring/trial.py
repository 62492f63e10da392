"""Sends a call through the command that is really in an agent's config. The call itself is never executed."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from crosshook.config import Scope
from crosshook.editing import read_bytes, read_data, value_at
from crosshook.runtime.call import Call
from crosshook.runtime.decision import ALIASES, DENY, ESCALATE, OUTCOMES, TRANSFORM, VOUCH, WARN
from crosshook.runtime.event import Event
from crosshook.runtime.launcher.hooklist import NESTED
from crosshook.runtime.launcher.runner import TRIAL
from crosshook.testing import payload_for, read_reply
from crosshook.wiring.agents import Agent, agent
from crosshook.wiring.binding import binding_of
from crosshook.wiring.entries import SCRIPTS
from crosshook.wiring.hooks import location_of

NOT_WIRED = "not wired"
NO_SUCH_CALL = "no such call"
EXPECTATIONS = (*OUTCOMES, *ALIASES)
_MAX_SECONDS = 3600
_BROKEN = re.compile(r'crosshook: (hook "|the hooks could not run)')
# What an outcome may rightly become on an agent that lacks it.
_DEGRADES_TO = {TRANSFORM: (ESCALATE, DENY), ESCALATE: (DENY,), WARN: ("allow",), VOUCH: ("allow",)}


@dataclass(frozen=True)
class Answer:
    """`outcome` is what the agent would do, or NOT_WIRED or NO_SUCH_CALL."""

    agent: str
    outcome: str
    reason: str | None = None
    updated_input: Any = None
    context: str | None = None
    stderr: str = ""  # holds the traceback of a broken handler

    @property
    def broken(self) -> bool:
        """A hook or the launcher failed, whatever outcome came of that."""
        return bool(_BROKEN.search(f"{self.reason} {self.stderr}"))

    def meets(self, expected: str) -> bool:
        """A deny from a broken hook meets nothing: it would pass a test of any policy."""
        wanted = ALIASES.get(expected, expected)
        degraded = "(crosshook: " in f"{self.reason} {self.stderr}"
        lost = (
            self.outcome == WARN
            and degraded
            and wanted in (VOUCH, "allow")
            and "nothing was blocked" not in str(self.reason)
        )
        return not self.broken and (
            self.outcome == wanted or lost or (degraded and self.outcome in _DEGRADES_TO.get(wanted, ()))
        )


@dataclass(frozen=True)
class Installed:
    """One of our entries, as found on disk."""

    command: str
    matcher: str | None


def installed(each: Agent, native: str, scope: Scope) -> Installed | None:
    tag = location_of(scope).tag
    file = each.config_file(scope)
    if file is None:
        binding = binding_of(scope)
        file = each.config_file(Scope.home()) if binding else None
        tag = binding.location.tag if binding else tag
    if file is None:
        return None
    if "template" in each.entry:
        table = re.search(r"^const ENTRIES = (\{.*?^\})", (read_bytes(file.path) or b"").decode(), re.M | re.S)
        holder = json.loads(table[1]).get(native) if table else None
    else:
        holder = value_at(read_data(file.path), each.list_keys(file.keys, native))
    marks = (f"{tag} {native};", f"{SCRIPTS}{each.id}.{native}.")
    return next((found for found in _commands(holder, None) if any(mark in found.command for mark in marks)), None)


def _commands(value: Any, matcher: str | None) -> Iterator[Installed]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            inner = item.get("matcher", matcher)
            if isinstance(item.get("command"), str):
                yield Installed(item["command"], inner)
            yield from _commands(item["hooks"], inner) if "hooks" in item else ()


def try_event(event: Event, agents: Iterable[str], scope: Scope) -> list[Answer]:
    """The event in each agent's dialect. For its own agent, a payload that it came from is sent as it is."""

    def ask(agent_id: str) -> Answer:
        original = agent_id == event.agent and event.native_event
        said = (str(event.native_event), event.raw) if original else payload_for(event, agent_id)
        return try_payload(agent_id, *said, scope) if said else Answer(agent_id, NO_SUCH_CALL)

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return list(pool.map(ask, agents))


def try_payload(agent_id: str, native: str, payload: Mapping[str, Any], scope: Scope) -> Answer:
    each = agent(agent_id)
    call = Call(each.dialect, dict(payload), native)
    wired_as = [native, *each.dialect.natives(call.spec["event"])]
    found = next(((name, entry) for name in wired_as if (entry := installed(each, name, scope))), None)
    if found is None:
        return Answer(agent_id, NOT_WIRED)
    native, entry = found
    if entry.matcher and call.tool and not re.search(entry.matcher, call.tool):
        return Answer(agent_id, "allow", "no hook is for this kind of tool")
    done = run_entry(each, entry.command, json.dumps(payload).encode(), scope)
    stdout, stderr = done.stdout.decode("utf-8", "replace"), done.stderr.decode("utf-8", "replace")
    if done.returncode and "scripts_from" in each.entry:
        return Answer(agent_id, DENY, "crosshook: the hooks could not run", stderr=stderr)
    said = read_reply(agent_id, native, stdout, stderr, done.returncode)
    unshown = next((line for line in stderr.splitlines() if "(crosshook: " in line), None)  # by this agent
    return Answer(agent_id, said.outcome, said.reason or unshown, said.updated_input, said.context, stderr)


def run_entry(each: Agent, command: str, stdin: bytes, scope: Scope) -> subprocess.CompletedProcess[bytes]:
    """In the folder, and with the variables, that the agent would use."""
    root = scope.project_in_use().root
    file = each.config_file(scope)
    cwd = file.path.parent if file and "scripts_from" in each.entry else root
    environment = {name: value for name, value in os.environ.items() if name != NESTED and "PROJECT_DIR" not in name}
    environment |= {TRIAL: "1", "PWD": str(cwd), "PYTHONDONTWRITEBYTECODE": "1"}
    if "project_variable" in each.dialect.data:
        environment[each.dialect.data["project_variable"]] = str(root)
    return subprocess.run(
        ["sh", "-c", command], input=stdin, capture_output=True, cwd=cwd, env=environment, timeout=_MAX_SECONDS
    )
