"""Sends a call through the command that is really in an agent's config. The call itself is never executed."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import Agent, ConfigFile, agent
from crosshook.config import Config, Scope, load, resolve
from crosshook.editing import read_bytes, read_data, value_at
from crosshook.evidence.managed_entries import managed_entry
from crosshook.evidence.own_hooks import run_own
from crosshook.outputs.managed import installed as managed
from crosshook.outputs.wiring import bound_list
from crosshook.outputs.wiring.bound_list import Binding, binding_of
from crosshook.outputs.wiring.claims import location_of
from crosshook.outputs.wiring.command_lines import Location
from crosshook.outputs.wiring.entries import SCRIPTS, InstalledEntry, argv_of, commands_in, entries_in, plugin_path
from crosshook.runtime.checksum import checksum
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.composing import payload_for
from crosshook.runtime.codec.reply_reading import read_reply
from crosshook.runtime.decision import ALIASES, ALLOW, DENY, ESCALATE, OUTCOMES, TRANSFORM, WARN, Decision, joined
from crosshook.runtime.engine.compiled import TraceSummary
from crosshook.runtime.engine.hooklist import NESTED, TRACE, TRIAL
from crosshook.runtime.engine.trace import Trace
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import POST_TOOL, TOOL_FAILURE, Event
from crosshook.runtime.failure import NeedsBash
from crosshook.runtime.store.folders import state_folder
from crosshook.runtime.store.memory import TRIAL_RUNS, TRIAL_STATE

NOT_WIRED = "not wired"
NO_SUCH_CALL = "no such call"
EXPECTATIONS = (*OUTCOMES, *ALIASES)
LAUNCHER = "launcher"  # in `failures`, when it gave no reply
_MAX_SECONDS = 3600
_AFTER_A_TOOL = (POST_TOOL, TOOL_FAILURE)
_STOPPING = (DENY, ESCALATE, TRANSFORM)


class OldWiring(CrosshookError):
    """Its launcher writes no trace."""


@dataclass(frozen=True)
class Answer:
    """`outcome` is what the agent would do, or NOT_WIRED or NO_SUCH_CALL. The fields after `stderr` are the trace's."""

    agent: str
    outcome: str
    reason: str | None = None
    updated_input: Any = None
    context: str | None = None
    stderr: str = ""  # holds the traceback of a broken handler
    asked: str | None = None  # what the hooks said, where the agent could not do that and was rightly told `outcome`
    would: str | None = None  # what hooks that only observe would have made of it
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def broken(self) -> bool:
        """A hook or the launcher failed, whatever outcome came of that."""
        return bool(self.failures)

    def meets(self, expected: str) -> bool:
        """A deny from a broken hook meets nothing: it would pass a test of any policy. Nor is a deny met by less."""
        wanted = ALIASES.get(expected, expected)
        return not self.broken and (self.outcome == wanted or self.asked == wanted != DENY)


def installed(each: Agent, native: str, scope: Scope) -> InstalledEntry | None:
    if scope == managed.scope():
        return managed_entry(each, native)
    file = each.config_file(scope)
    return _entry_in(file, location_of(scope), each, native) if file else bound_entry(each, native, binding_of(scope))


def bound_entry(each: Agent, native: str, binding: Binding | None) -> InstalledEntry | None:
    file = each.config_file(Scope.home())
    if not (binding and file and each.id in binding.agents):
        return None
    return _entry_in(file, binding.location(each), each, native)


def _entry_in(file: ConfigFile, location: Location, each: Agent, native: str) -> InstalledEntry | None:
    if "template" in each.entry:
        holder = entries_in(plugin_path(file.path, location)).get(native)
    else:
        holder = value_at(read_data(file.path), each.list_keys(file.keys, native))
    marks = (f"{location.tag} {native};", f"{SCRIPTS}{each.id}.{native}.")
    return next((found for found in commands_in(holder) if any(mark in found.command for mark in marks)), None)


def scopes_in_force(scope: Scope) -> list[Scope]:
    """Those that judge a call in this project: its own, the user's, and an administrator's."""
    return [scope] if scope.user else [scope, Scope.home(), *filter(None, [managed.scope()])]


@contextmanager
def trial_session(folder: Path | None = None) -> Iterator[None]:
    """The calls tried within share their memory, and run a needed command once. Only in `folder` does it last."""
    with tempfile.TemporaryDirectory(prefix="crosshook-") as scratch:
        os.environ.update({TRIAL_STATE: str(folder or Path(scratch, "state")), TRIAL_RUNS: scratch})
        try:
            yield
        finally:
            del os.environ[TRIAL_STATE], os.environ[TRIAL_RUNS]


def named_session(scope: Scope, name: str) -> Path:
    return Path(state_folder(str(scope.root)), "trials", checksum(os.fsencode(name)))


def try_event(event: Event, agents: Iterable[str], scope: Scope, *others: Scope) -> list[Answer]:
    """The event in each agent's dialect. For its own agent, a payload that it came from is sent as it is.

    The agent runs the entries of all the scopes, in the project of the first, and takes the strictest answer.
    """
    root = scope.project_in_use().root

    def payload(agent_id: str) -> tuple[str, dict[str, Any]] | None:
        original = agent_id == event.agent and event.native_event
        return (str(event.native_event), event.raw) if original else payload_for(event, agent_id)

    def ask(agent_id: str) -> Answer:
        said = payload(agent_id)
        if said is None:
            return Answer(agent_id, NO_SUCH_CALL)
        return _strictest([try_payload(agent_id, *said, each, root) for each in (scope, *others)])

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        answers = list(pool.map(ask, agents))
    config = _with_imports(scope)
    for at, answer in enumerate(answers):  # in this thread, as a deadline needs it
        said = payload(answer.agent) if config else None
        own = config and said and run_own(Call(agent(answer.agent).dialect, dict(said[1]), said[0]), config)
        answers[at] = _strictest([answer, _own_answer(answer.agent, *own)]) if own else answer
    return answers


def _with_imports(scope: Scope) -> Config | None:
    """What is tried is the wiring as it stands, so a config that does not load is no obstacle."""
    try:
        config = load(scope)
        return config if "import" in config.data and resolve(config) else None
    except CrosshookError:
        return None


def _own_answer(agent_id: str, trace: Trace, printed: str) -> Answer:
    said, summary = trace.decision, trace.summary()
    reason, asked = said.reason or joined(trace.notices), summary["asked"] if said.degraded else None
    return Answer(
        agent_id, said.outcome, reason, said.updated_input, said.context, printed, asked, None, summary["failures"]
    )


def try_payload(agent_id: str, native: str, payload: Mapping[str, Any], scope: Scope, root: Path) -> Answer:
    each = agent(agent_id)
    call = Call(each.dialect, dict(payload), native)
    wired_as = [native, *each.dialect.natives(call.spec["event"])]
    found = next(((name, entry) for name in wired_as if (entry := installed(each, name, scope))), None)
    if found is None:
        return Answer(agent_id, NOT_WIRED)
    native, entry = found
    if entry.matcher and call.tool and not re.search(entry.matcher, call.tool):
        return Answer(agent_id, ALLOW, "no hook is for this kind of tool")
    call = Call(each.dialect, dict(payload), native)
    answer = run_entry(entry, call, json.dumps(payload).encode(), scope, root)
    later = call.spec.get("asks_at", "")
    goes_on = later and answer.outcome in (ALLOW, TRANSFORM) and call.tool_spec()["kind"] == "shell"
    if goes_on and installed(each, later, scope):
        arguments = {key: value for key, value in (answer.updated_input or call.arguments()).items() if value}
        second = try_payload(agent_id, later, {**payload, **arguments, "hook_event_name": later}, scope, root)
        return replace(second, updated_input=answer.updated_input) if second.outcome == ESCALATE else answer
    return answer


def run_entry(entry: InstalledEntry, call: Call, stdin: bytes, scope: Scope, root: Path) -> Answer:
    """In the folder, and with the variables, that the agent would use in the project at `root`."""
    each = agent(call.dialect.agent)
    file = each.config_file(scope)
    cwd = file.path.parent if file and "scripts_from" in each.entry else root
    environment = {name: value for name, value in os.environ.items() if name != NESTED and "PROJECT_DIR" not in name}
    environment |= {TRIAL: "1", "PWD": str(cwd), "PYTHONDONTWRITEBYTECODE": "1", "CROSSHOOK_CODE": _code_cache().name}
    if "project_variable" in each.dialect.data:
        environment[each.dialect.data["project_variable"]] = str(root)
    if ((scope.folder if file else bound_list.folder()) / "warmstart.py").exists():
        flag = " --user" * scope.user
        raise OldWiring(f"0.1.0 wrote this wiring, and its hooks cannot be tried. Run: crosshook sync{flag}")
    try:
        argv = argv_of(entry, each.host)
    except NeedsBash as error:
        return Answer(each.id, NOT_WIRED, f"its entry {error}")
    with tempfile.TemporaryDirectory(prefix="crosshook-") as scratch:
        environment[TRACE] = os.path.join(scratch, "trace")
        environment[TRIAL_STATE] = os.path.join(environment.get(TRIAL_STATE, scratch), each.id)
        environment.setdefault(TRIAL_RUNS, scratch)
        done = subprocess.run(argv, input=stdin, capture_output=True, cwd=cwd, env=environment, timeout=_MAX_SECONDS)
        trace = json.loads(read_bytes(Path(environment[TRACE])) or "null")
    return _answer(each, str(call.native), done, trace)


@cache
def _code_cache() -> tempfile.TemporaryDirectory[str]:
    """Shared by this process's trials, which leave nothing in the user's own cache."""
    return tempfile.TemporaryDirectory(prefix="crosshook-")


def _answer(each: Agent, native: str, done: subprocess.CompletedProcess[bytes], trace: TraceSummary | None) -> Answer:
    stdout, stderr = done.stdout.decode("utf-8", "replace"), done.stderr.decode("utf-8", "replace")
    said = read_reply(each.id, native, stdout, stderr, done.returncode)
    answer = Answer(each.id, said.outcome, said.reason, said.updated_input, said.context, stderr)
    if trace is None:
        if done.returncode and "scripts_from" in each.entry:  # the failure of its command is a deny to this agent
            answer = replace(answer, outcome=DENY)
        return replace(answer, reason=said.reason or "crosshook could not run", failures={LAUNCHER: "gave no reply"})
    if said.outcome == DENY and trace["told"] not in _STOPPING and each.dialect.spec(native)["event"] in _AFTER_A_TOOL:
        # Some agents take feedback and context in one place, so the reply alone cannot tell them apart.
        said = Decision(trace["told"], context=said.reason)
        answer = replace(answer, context=said.context)
    heard = said.outcome == trace["told"] or not {said.outcome, trace["told"]}.intersection(_STOPPING)
    # An agent is sent the reason of an allow in the form of a warning.
    only_explains = said.outcome == WARN and trace["asked"] == ALLOW and not (trace["notices"] or trace["failures"])
    return replace(
        answer,
        outcome=ALLOW if only_explains else said.outcome,
        reason=said.reason or joined([*trace["notices"], *trace["degraded"]]),  # which this agent would not show
        asked=trace["asked"] if heard and trace["degraded"] else None,
        would=trace["would"],
        failures=trace["failures"],
    )


def _strictest(answers: Sequence[Answer]) -> Answer:
    wired = [answer for answer in answers if answer.outcome != NOT_WIRED]
    if len(wired) <= 1:
        return (wired or answers)[0]
    first = min(wired, key=lambda answer: OUTCOMES.index(answer.outcome))
    would = min(filter(None, (answer.would for answer in wired)), key=OUTCOMES.index, default=None)
    return replace(
        first,
        reason=joined(answer.reason for answer in wired if answer.outcome == first.outcome or answer.broken),
        context=joined(answer.context for answer in wired),
        stderr="".join(answer.stderr for answer in wired),
        would=would if would and OUTCOMES.index(would) < OUTCOMES.index(first.outcome) else None,
        failures={name: failure for answer in wired for name, failure in answer.failures.items()},
    )
