"""The outside heads: `risk` is `tirith check`, `policy` is `cupcake eval`. While one is broken the gate stays shut."""

from __future__ import annotations

import json
import os
import shutil
import subprocess

from crosshook.runtime.builtins.guard.rule import GuardRule, Objection
from crosshook.runtime.builtins.guard.settings import CANARY, PROGRAMS, repair_advice
from crosshook.runtime.effects.shell.walk import language_of, walk
from crosshook.runtime.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.engine.builtin import HookSetup

_SECONDS = 12  # each; both fit in the guard's own timeout
_MAX_ARGUMENT = 100_000  # bytes; a longer command goes by stdin
_CUPCAKE_TOOLS = {"write": "Write", "edit": "Edit", "delete": "Edit", "rename": "Edit", "read": "Read"}
# tirith tries its custom rules only on commands that look worth a closer look, as one with a URL does.
_OUTSIDE_CALL = f"echo https://{CANARY}.invalid/"


class HeadError(Exception):
    """A head gave no verdict. The message completes a sentence that starts with the program's name."""


def ask(head: str, event: Event, setup: HookSetup) -> list[Objection]:
    if head == "risk":
        return (
            _tirith(event.command, language_of(event.shell, event.cwd), setup)
            if event.kind == "shell" and event.command
            else []
        )
    return [objection for tool, arguments in _as_claude(event) for objection in _cupcake(tool, arguments, event, setup)]


def _run(head: str, args: list[str], stdin: str, setup: HookSetup) -> tuple[dict[str, Any], int]:
    name = setup.table.get(PROGRAMS[head], PROGRAMS[head])
    if "/" in name or os.sep in name:
        name = os.path.join(setup.base, os.path.expanduser(name))
    program = shutil.which(name)
    if program is None:
        raise HeadError("is not installed")
    # TIRITH=0 in the agent's environment would be taken as the user's wish to skip the check.
    env = {key: value for key, value in os.environ.items() if key != "TIRITH"}
    try:
        done = subprocess.run(
            [program, *args],
            input=stdin.encode("utf-8", "replace"),
            capture_output=True,
            cwd=setup.root,
            env=env,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise HeadError(f"did not answer within {_SECONDS} seconds") from None
    except (OSError, ValueError) as error:
        raise HeadError(f"could not be started ({type(error).__name__})") from None
    try:
        answer = json.loads(done.stdout)
    except ValueError:
        answer = None
    if not isinstance(answer, dict):
        raise HeadError(f"gave no verdict (exit {done.returncode})")
    return answer, done.returncode


def _tirith(command: str, language: str, setup: HookSetup) -> list[Objection]:
    if not command.strip():
        return []
    shell = "posix" if language == "sh" else language
    args = ["check", "--format", "json", "--non-interactive", "--shell", shell, "--offline", "--no-daemon"]
    text = command.replace("\0", "").encode("utf-8", "replace")
    inline = len(text) < _MAX_ARGUMENT
    answer, _ = _run("risk", [*args, "--", text.decode()] if inline else args, "" if inline else command, setup)
    # Its errors exit 1 just as a block does, so only the JSON decides.
    action = answer.get("action")
    if action == "allow":
        return []
    if action not in ("block", "warn", "warn_ack"):
        raise HeadError("gave no verdict")
    level = {"block": "deny", "warn_ack": "ask"}.get(action, "warn")
    reported = [each for each in answer.get("findings") or () if isinstance(each, dict)] or [{}]
    if level == "deny" and all(each.get("rule_id") == "analysis_incomplete" for each in reported):
        level = "ask"
    objections = []
    for each in reported:
        name = each.get("custom_rule_id") or each.get("rule_id") or "tirith"
        advice = str(each.get("remediation") or "ask the user").rstrip(".")
        objections.append(
            Objection(GuardRule(f"risk.{name}", f"is flagged by tirith: {each.get('title')}", advice), level, command)
        )
    return objections


def _as_claude(event: Event) -> list[tuple[str, dict[str, Any]]]:
    """The call in Claude Code's terms, so that one set of policies serves every agent."""
    own = event.input if isinstance(event.input, dict) else {}
    if event.kind == "shell":
        return [("Bash", {**own, "command": event.command or ""})]
    if event.kind == "fetch":
        return [("WebFetch", {**own, "url": event.url or ""})]
    if event.kind == "search":
        return [("Grep", {**own, "path": event.path or event.cwd})]
    if event.kind == "mcp":
        return [(f"mcp__{event.mcp_server}__{event.mcp_tool}", own)]
    calls: list[tuple[str, dict[str, Any]]] = []
    for change in event.files:
        key = "content" if change.action == "write" else "new_string"
        text = {} if change.action == "read" else {key: change.content or ""}
        ends = filter(None, (change.path, change.new_path))
        calls += [(_CUPCAKE_TOOLS[change.action], {"file_path": path, **text}) for path in ends]
    return calls or [(event.tool or "unknown", own)]


def _cupcake(tool: str, arguments: dict[str, Any], event: Event, setup: HookSetup) -> list[Objection]:
    folder = os.path.join(setup.base, ".cupcake")
    if not os.path.isdir(folder):  # with no policies it would allow everything
        raise HeadError(f"has no policies in {folder}")
    payload = {
        "hook_event_name": "PreToolUse",
        "session_id": event.session_id or "",
        "transcript_path": event.transcript_path or "",
        "cwd": event.cwd or setup.root,
        "tool_name": tool,
        "tool_input": arguments,
    }
    args = ["eval", "--harness", "claude", "--policy-dir", folder, "--strict", "--log-level", "error"]
    answer, code = _run("policy", args, json.dumps(payload), setup)
    verdict = answer.get("hookSpecificOutput")
    verdict = verdict if isinstance(verdict, dict) else {}
    level = verdict.get("permissionDecision")
    reason = str(verdict.get("permissionDecisionReason") or "no reason given").rstrip(".")
    if level == "allow" and "updatedInput" in verdict:
        level, reason = "ask", "a policy would rewrite it, which the guard does not do"
    if level in ("deny", "ask"):
        words = arguments.get("command") or arguments.get("file_path") or arguments.get("url") or tool
        return [
            Objection(
                GuardRule("policy.cupcake", f"is flagged by cupcake: {reason}", "ask the user"), level, str(words)
            )
        ]
    if code or level not in (None, "allow") or (answer and not verdict):  # an evaluation error prints {} and exits 1
        raise HeadError(f"could not evaluate its policies (exit {code})")
    return []


def consult(event: Event, setup: HookSetup, heads: list[str]) -> list[Objection]:
    if event.kind == "shell" and _only_questions_the_guard(event.command or ""):
        return []
    objections = []
    for head in heads:
        try:
            _confirm_repair(head, setup)
            objections += ask(head, event, setup)
        except HeadError as error:
            rule = GuardRule(f"{head}.broken", f"{error}, so the gate stays shut", repair_advice(head, setup))
            objections.append(Objection(rule, "deny", PROGRAMS[head]))
    return objections


def _only_questions_the_guard(text: str) -> bool:
    found = walk(text, shell="bash")
    commands = [command for command in found.commands if not command.wraps]
    asking = (["guard", "explain"], ["guard", "health"])
    plain = bool(commands) and not (found.problem or found.files or any(command.env for command in commands))
    return plain and all(command.name == "crosshook" and command.args[:2] in asking for command in commands)


def outside_problem(head: str, setup: HookSetup) -> str | None:
    try:
        _try_canary(head, setup)
    except HeadError as error:
        _mark(head, setup, broken=True)
        return f"{PROGRAMS[head]} {error}, so calls are denied"
    _mark(head, setup, broken=False)
    return None


def _confirm_repair(head: str, setup: HookSetup) -> None:
    """Raises HeadError if the head failed its last check and still does."""
    if os.path.exists(_marker(head, setup)):
        _try_canary(head, setup)
        _mark(head, setup, broken=False)


def _try_canary(head: str, setup: HookSetup) -> None:
    event = Event("crosshook", "pre_tool", kind="shell", command=_OUTSIDE_CALL, cwd=setup.root)
    if not any(each.level == "deny" and "canary" in each.rule.harm for each in ask(head, event, setup)):
        raise HeadError("did not deny its canary")


def _marker(head: str, setup: HookSetup) -> str:
    return os.path.join(setup.state_folder, f"guard-{setup.scope}-{head}.broken")


def _mark(head: str, setup: HookSetup, broken: bool) -> None:
    if setup.trial:
        return
    marker = _marker(head, setup)
    try:
        if broken:
            os.makedirs(os.path.dirname(marker), 0o700, exist_ok=True)
            open(marker, "wb").close()
        else:
            os.remove(marker)
    except OSError:
        pass  # nothing to remove, or a read-only home: the warning is still given
