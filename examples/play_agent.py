"""Plays Claude Code for one shell call, in a repo where `crosshook init` has wired it: play_agent.py 'COMMAND'

It asks the installed hooks, really runs the command unless they object, and tells them how it ended.
"""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

SHELL = ["pwsh", "-NoProfile", "-Command"] if os.name == "nt" else ["bash", "-c"]
SESSION = "play-agent"


def tell_hooks(event: str, call: dict) -> dict:
    """What the first hook with something to say answers."""
    payload = json.dumps({"hook_event_name": event, "session_id": SESSION, "cwd": os.getcwd(), **call})
    settings = json.loads(Path(".claude/settings.json").read_text("utf-8"))
    for entry in (hook["command"] for group in settings["hooks"].get(event, []) for hook in group["hooks"]):
        done = subprocess.run([*SHELL, entry], input=payload, capture_output=True, encoding="utf-8")
        if done.returncode:
            sys.exit(f"The hook refused: {done.stderr}")
        if done.stdout.strip():
            return json.loads(done.stdout).get("hookSpecificOutput", {})
    return {}


def run(command: str) -> tuple[int, str]:
    """Claude Code lets a hook give it a script to run before each command, and collects the output in a file."""
    with tempfile.TemporaryDirectory() as folder:
        script, output = Path(folder, "start.sh"), Path(folder, "output")
        if os.name != "nt":
            os.environ["CLAUDE_ENV_FILE"] = str(script)
            tell_hooks("SessionStart", {"source": "resume"})
        first = script.read_text("utf-8") + "\n" if script.exists() else ""
        with output.open("ab") as file:
            done = subprocess.run([*SHELL, first + command], stdout=file, stderr=subprocess.STDOUT)
        return done.returncode, output.read_text("utf-8")


def play(command: str) -> None:
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex}
    call["permission_mode"] = "dontAsk"  # nobody is here to answer a question
    answer = tell_hooks("PreToolUse", call)
    if answer.get("permissionDecision") in ("deny", "ask"):
        print("Stopped.", answer["permissionDecisionReason"])
        return
    status, output = run(command)
    if status:
        tell_hooks("PostToolUseFailure", {**call, "error": f"Exit code {status}\n{output}"})
    else:
        answer = tell_hooks("PostToolUse", {**call, "tool_response": {"stdout": output, "stderr": ""}})
        output = answer.get("updatedToolOutput", {}).get("stdout", output)
    print(f"It ran, and exited {status}.\n{output}".strip())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    play(sys.argv[1])
