"""One hook call, from the agent's payload to its reply."""

from __future__ import annotations

import os
import time

from crosshook.runtime import fastjson
from crosshook.runtime.codec.dialect import load
from crosshook.runtime.codec.payload import PayloadError
from crosshook.runtime.codec.reply import encode
from crosshook.runtime.deadline import Deadline, TimeUp, end_process_after, take_default_signals
from crosshook.runtime.decision import joined
from crosshook.runtime.engine.circumstances import LiveCircumstances
from crosshook.runtime.engine.deciding import decide
from crosshook.runtime.engine.hooklist import EVERY_REPO, NESTED, POLICY, TRACE, TRIAL, HookList, Served
from crosshook.runtime.event import STATE_DIR
from crosshook.runtime.launcher.pipes import AgentPipes, give_up, read_payload
from crosshook.runtime.launcher.runner import Runner
from crosshook.runtime.launcher.telling import of_no_binding
from crosshook.runtime.store.roots import note_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook


_ON_WINDOWS = {"NODEFAULTCURRENTDIRECTORYINEXEPATH": "1"}  # or a git.exe in the repo would be taken for git
_RESERVE_SECONDS = 5  # of the time that the agent allows: for starting Python, recording and answering


def main(folder: str, arguments: list[str]) -> NoReturn:
    """`arguments` are the agent, its event and the hook list's name. If this raises, the entry gives the deny."""
    started = time.monotonic()
    entry, native, name = arguments
    hooks = _hook_list(folder, name, entry, native)
    allowed = hooks.seconds_allowed(entry, native)
    reserve = min(_RESERVE_SECONDS, allowed / 5)
    ends_at = started + allowed - reserve
    os.environ.pop(STATE_DIR, None)  # that of a handler which has started this agent
    pipes, trace_file = AgentPipes(), os.environ.pop(TRACE, None)
    take_default_signals()
    os.environ.update(_ON_WINDOWS if os.name == "nt" else {})
    end_process_after(allowed - reserve / 3)

    payload, size, unreadable = _arrival(pipes.stdin, ends_at)
    call = hooks.call(entry, native, payload)
    unreadable = unreadable or call.fault()
    kept = None
    if call.tool and call.dialect.data.get("keeps_folder") and TRIAL not in os.environ:
        from crosshook.runtime.store.kept_folder import KeptFolder

        kept = KeptFolder(call)
        call = kept.call
    trial = TRIAL in os.environ
    served = _served(hooks, entry, call, readable=not unreadable, trial=trial)
    hooks, served.hooks.entry = served.hooks, entry
    two_events = None
    if not unreadable and ("asks_at" in call.spec or "follows" in load(entry).spec(native)):
        from crosshook.runtime.launcher.asking_later import TwoEvents

        two_events = TwoEvents(hooks, call, trial=trial)
        if left := two_events.verdict_left():
            pipes.reply(encode(left, call), "")
            os._exit(0)
    if hooks.scope == "project" and not trial and any("imported" in hook for hook in hooks.hooks):
        from crosshook.runtime.engine.own_entries import note_a_start

        note_a_start(hooks.hooks, call, hooks.base)
    due = hooks.due(entry, call, readable=not unreadable)
    if unreadable or any(hook.get("builtin") == "undo" for hook in due):  # it has one store, so it runs once
        first = next((hook for hook in due if hook.get("builtin") == "undo" and not unreadable), None)
        due = [hook for hook in due if hook.get("builtin") != "undo" or hook is first]
    runner = Runner(hooks, ends_at, trial=trial, payload_size=size)
    given = LiveCircumstances(hooks, ends_at + reserve / 4, trial=trial)
    given.notices += [*served.notices, *served.news]
    given.obstacle = unreadable and f"could not judge this, as the agent's payload cannot be read ({unreadable})"
    if due:
        _enter(runner, due, call)
        if not unreadable:
            runner.observe(due, two_events.call if two_events else call, given.notices)
    trace = decide(two_events.call if two_events else call, due, runner.run, given)
    if served.news and "warn" not in call.spec and trace.decision.outcome != "deny":
        for_the_user = f"Tell the user this: {' '.join(served.news)}"
        trace.decision = trace.decision.replace(context=joined((trace.decision.context, for_the_user)))
    answer = two_events.leave_verdict(trace) if two_events else trace.decision
    if kept:
        kept.remember(denied=trace.decision.outcome == "deny")
    runner.record(due, trace, call, reserve / 2)
    if trace_file:
        with open(trace_file, "w", encoding="ascii") as file:
            file.write(fastjson.dumps(trace.summary()))
    trace.notices += [message for each in runner.foreign.values() for message in each.messages]
    reply = encode(answer, call, "\n".join(trace.notices) or None, trace.ending)
    if runner.foreign:
        from crosshook.runtime.launcher.handing_on import hand_on

        hand_on(reply, call, trace, runner.foreign)
    pipes.reply(reply, runner.printed)
    runner.reap()
    os._exit(0)  # a tidy shutdown would take as long as all of the above


def _enter(runner: Runner, due: list[CompiledHook], call: Call) -> None:
    hooks, folder, runner.due = runner.hooks, runner.folder_for(call), due
    os.chdir(folder)
    policy = {POLICY: hooks.base} if hooks.is_carried else {}
    os.environ.update({NESTED: "1", **runner.variables_for(call, folder), **policy})
    if not runner.trial:
        note_root(hooks.root_of(call))


def _hook_list(folder: str, name: str, entry: str, native: str) -> HookList:
    try:
        hooks = HookList(folder, name)
        hooks.add_local()
        if name == EVERY_REPO:
            from crosshook.runtime.launcher.bound import of_the_repo

            hooks = of_the_repo(hooks, entry)
    except (OSError, ValueError, LookupError, TypeError) as error:
        from crosshook.runtime.launcher.unreadable_list import why_unreadable

        raise give_up(why_unreadable(folder, name, error)) from None
    if hooks.scope == "project" and native not in hooks.data["entries"].get(entry, {}).get("budgets", ()):
        # The entry belongs to another folder, or to an earlier sync. Its hooks are not here, which is no allow.
        raise give_up(
            f"The nearest .crosshook has no hooks for {entry} at {native}, as after a change of branch. "
            "Restart the agent; if that does not help, run crosshook sync."
        )
    return hooks


def _served(hooks: HookList, entry: str, call: Call, *, readable: bool, trial: bool) -> Served:
    if hooks.scope == "bound":
        from crosshook.runtime.launcher.bound import served

        return served(hooks, entry, call, readable=readable, trial=trial)
    facts = hooks.data["entries"].get(entry, {})
    if facts.get("hands_on") and not trial:
        from crosshook.runtime.launcher.users_hooks import hidden_by_the_project

        hooks.hooks = [*hooks.hooks, *hidden_by_the_project(call)]
    if facts.get("tells_at") == call.native and call.dialect.agent == entry and not trial:
        return Served(hooks, news=of_no_binding(hooks.base, facts, call))
    return Served(hooks)


def _arrival(descriptor: int, ends_at: float) -> tuple[dict[str, Any], int, str | None]:
    """The payload and its size, or why there is none. On a busy machine it may take all the time there is."""
    try:
        with Deadline(ends_at - time.monotonic()):
            return (*read_payload(descriptor), None)
    except PayloadError as error:
        return {}, 0, str(error)
    except RecursionError:
        return {}, 0, "it is nested too deeply"
    except TimeUp:
        return {}, 0, "it did not arrive whole in time"
