"""The hook under trial, copied into the throwaway repo. It needs only the runtime, so it runs wired or bare.

As a wired handler: `probe.py STAGE`. As a bare hook: `probe.py STAGE AGENT NATIVE_EVENT`.
A tool call names its trial in its arguments. For any other event the trial waits in a file, STAGE/EVENT.cue.
"""

from __future__ import annotations

import json
import os
import re
import signal
import sys
import time

from crosshook import Decision, Event, run
from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.codec.reply import encode
from crosshook.runtime.engine.degrading import applied_rewrite
from crosshook.runtime.event import POST_TOOL, PRE_COMPACT, TOOL_EVENTS

HANG_SECONDS = 6
LINGER_SECONDS = 90
_left: list[object] = []


def word(purpose: str, event: str, trial: str) -> str:
    """A word that turns up nowhere else."""
    return f"{purpose}-{event}-{trial}-x"


def take_cue(stage: str, event: Event) -> str | None:
    if event.event in TOOL_EVENTS:
        named = re.search(word("trial", event.event, r"(\w+)"), json.dumps(event.input))
        trial = named[1] if named else None
    else:
        cue = os.path.join(stage, f"{event.event}.cue")
        try:
            with open(cue) as file:
                trial = file.read()
            if event.event != PRE_COMPACT:  # An agent whose compaction was refused tries again.
                os.unlink(cue)
        except FileNotFoundError:
            return None
    if trial:
        open(os.path.join(stage, word("fired", event.event, trial)), "w").close()
    return trial and trial.partition("_")[0]  # The rest names the kind of tool.


def act(trial: str | None, event: str) -> Decision:
    """Gives the trial's decision, or dies the trial's death."""
    if trial in (None, "allow"):
        return Decision.allow()
    text = word("said", event, trial)
    if trial == "context":
        return Decision.allow(context=text)
    if trial == "transform" and event == POST_TOOL:
        return Decision.transform(output=word("rewritten", event, trial))
    if trial == "transform":
        return Decision.transform(command=f"touch {word('rewritten', event, trial)}")
    if trial in ("deny", "escalate", "warn", "vouch"):
        return Decision(trial, text)
    if trial in ("child", "pool", "fork"):
        leave_running(trial)
        return Decision.deny(text)
    if trial == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if trial == "timeout":
        time.sleep(HANG_SECONDS)
    if trial == "garbage":
        os.write(1, b"<not JSON>\n")
    os._exit(0)


def leave_running(what: str) -> None:
    """Starts a process that has the handler's stdout and stderr, and does not wait for it."""
    if what == "child":
        import subprocess

        _left.append(subprocess.Popen(["sleep", str(LINGER_SECONDS)], stdout=sys.stdout, stderr=sys.stderr))
    elif what == "pool":
        from concurrent.futures import ProcessPoolExecutor

        pool = ProcessPoolExecutor(1)
        pool.submit(abs, 1).result()
        _left.append(pool)
    elif not os.fork():
        time.sleep(LINGER_SECONDS)
        os._exit(0)


def answer_bare(stage: str, agent: str, native: str) -> int:
    call = Call(dialect.load(agent), json.load(sys.stdin), native)
    trial = take_cue(stage, event_of(call))
    decision = act(trial, call.event_name)
    if trial in (None, "allow") or trial in call.spec:
        decision.updated_input = applied_rewrite(call, decision)
        reply = encode(decision, call)
        sys.stdout.write(reply.stdout)
        sys.stderr.write(reply.stderr)
        return reply.exit_code
    # We know no form for this here. The commonest one shows whether the agent has learnt it.
    print(json.dumps(_common_form(trial, decision, call)))
    if trial == "deny":
        sys.stderr.write(decision.reason or "")
    return 2 if trial == "deny" else 0


def _common_form(trial: str, decision: Decision, call: Call) -> dict[str, object]:
    if trial == "deny":
        return {"decision": "block", "reason": decision.reason}
    if trial == "warn":
        return {"systemMessage": decision.reason}
    specific: dict[str, dict[str, object]] = {
        "context": {"additionalContext": decision.context},
        "transform": {"updatedToolOutput": decision.output}
        if decision.output
        else {"updatedInput": {"command": decision.command}},
        "escalate": {"permissionDecision": "ask", "permissionDecisionReason": decision.reason},
        "vouch": {"permissionDecision": "allow"},
    }
    return {"hookSpecificOutput": {"hookEventName": call.native, **specific[trial]}}


if __name__ == "__main__":
    if sys.argv[2:]:
        sys.exit(answer_bare(*sys.argv[1:]))
    run(lambda event: act(take_cue(sys.argv[1], event), event.event))
