#!/usr/bin/env python3
"""Written by `crosshook bundle`: a policy's hooks and the crosshook runtime, for Python 3.9 and later.

Call it from any agent's hook config as `python3 FILE [AGENT [EVENT]]`. What is left out is read from the payload.
It unpacks its files and runs the launcher in a child, so a handler that dies or hangs cannot open the gate.
"""

import sys

if __name__ == "__main__":
    del sys.path[0]  # this file may lie in a project, whose modules must not stand in for Python's own

import os
import subprocess
import threading
import time

BUILD = ""
FILES: "dict[str, tuple[bool, bytes]]" = {}  # the files
PAYLOAD_SECONDS = 20


def unpack(folder: str) -> None:
    """Compares every file on every call, so a damaged or edited copy is mended before it is run."""
    os.makedirs(folder, 0o700, exist_ok=True)
    for name, (executable, data) in FILES.items():
        path = os.path.join(folder, name)
        try:
            with open(path, "rb") as kept:
                if kept.read() == data:
                    continue
        except OSError:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(f"{path}.{os.getpid()}", "wb") as fresh:
            fresh.write(data)
        os.chmod(fresh.name, 0o700 if executable else 0o600)
        os.replace(fresh.name, path)


def answer(folder: str, arguments: "list[str]") -> "tuple[str, str, int]":
    launcher = os.path.join(folder, ".crosshook")
    sys.path.insert(0, launcher)
    os.environ.setdefault("CROSSHOOK_CODE", os.path.join(os.path.dirname(folder), "code"))
    from crosshook.runtime import answering, fastjson
    from crosshook.runtime.codec import dialect
    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.decision import Decision
    from crosshook.runtime.engine.deciding import is_gate
    from crosshook.runtime.engine.hooklist import HookList
    from crosshook.runtime.store.folders import pause_seconds_left

    payload = read_payload()
    agent = (arguments[0] if arguments else None) or os.environ.get("CROSSHOOK_AGENT")
    try:
        spoken = dialect.load(agent) if agent else dialect.recognise(payload, os.environ)
    except ValueError as error:
        return refusal(f"crosshook: {error}")
    native = spoken and spoken.native_event(payload)
    if spoken and arguments[1:]:
        natives = spoken.natives(arguments[1]) or [name for name in spoken.events if name == arguments[1]]
        if not natives:
            return refusal(f'crosshook: {spoken.agent} has no event "{arguments[1]}"')
        native = native if native in natives else natives[0]
    if not spoken:
        return refusal("crosshook: the payload is in no known agent's dialect, so this is blocked; name the agent.")
    if not native:
        reply = answering.refusal("it names no event", spoken.agent)
    else:
        replied = launch(launcher, [spoken.agent, native, "hooks"], fastjson.dumps(payload) if payload else "")
        if replied:
            return replied
        call = Call(spoken, payload, native)
        due = HookList(launcher, "hooks").due(spoken.agent, call, readable=False)
        shut = any(is_gate(hook, call) for hook in due) and not pause_seconds_left()
        decision = Decision.deny(broken("the launcher gave no reply")) if shut else Decision.allow()
        reply = answering.answer_call(call, decision)
    return reply.stdout, reply.stderr, reply.exit_code


def read_payload() -> "dict[str, object]":
    """Empty if it is unreadable or does not arrive."""
    from crosshook.runtime.launcher import pipes

    arrived: dict[str, object] = {}

    def read() -> None:
        try:
            arrived.update(pipes.read_payload(0)[0])
        except (ValueError, OSError, RecursionError):
            return

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(PAYLOAD_SECONDS)
    return dict(arrived)


def launch(launcher: str, arguments: "list[str]", stdin: str) -> "tuple[str, str, int] | None":
    from crosshook.runtime.launcher.pipes import REPLY

    start = [sys.executable, "-BES", os.path.join(launcher, "launch.py"), *arguments]
    done = subprocess.run(start, input=stdin.encode(), stdout=subprocess.PIPE, check=False)
    code, replied, said = done.stdout.decode("utf-8", "replace").partition(REPLY)[2].partition(":")
    return (said.rstrip(), "", int(code)) if replied and not done.returncode else None


def refusal(reason: str) -> "tuple[str, str, int]":
    """For when the dialect is unknown: the forms that agents obey, all at once."""
    import json

    specific = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return json.dumps({"decision": "block", "reason": reason, "hookSpecificOutput": specific}), reason, 2


def broken(why: str) -> str:
    return (
        f"crosshook: {why}, so this is blocked. A person can get a new copy of {os.path.basename(__file__)}, or pause "
        "for an hour in their own terminal: echo 1 >> ~/.crosshook-pause"
    )


def run(arguments: "list[str]") -> "tuple[str, str, int]":
    cache = os.environ.get("XDG_CACHE_HOME", "")
    folder = os.path.join(cache if os.path.isabs(cache) else os.path.expanduser("~/.cache"), "crosshook/bundles", BUILD)
    try:
        if os.path.isabs(folder):
            unpack(folder)
            return answer(folder, arguments)
    except OSError:
        pass  # the home cannot be written
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        unpack(folder)
        return answer(folder, arguments)


def main() -> None:
    if sys.argv[1:2] in (["-h"], ["--help"]):
        print(__doc__)
        return
    try:
        stdout, stderr, code = run(sys.argv[1:])
    except Exception as error:
        pause = os.path.expanduser("~/.crosshook-pause")
        paused = os.path.exists(pause) and 0 <= time.time() - os.path.getmtime(pause) < 3600
        reason = broken(f"the hooks could not be started ({type(error).__name__})")
        stdout, stderr, code = ("", reason, 0) if paused else refusal(reason)
    for stream, text in ((sys.stdout, stdout), (sys.stderr, stderr)):
        stream.buffer.write(f"{text}\n".encode() if text else b"")
        stream.flush()
    os._exit(code)  # the reader may still be waiting


if __name__ == "__main__":
    main()
