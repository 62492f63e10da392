"""Codex stores calls as the model made them, which is not as a hook gets them.

Its newer models call tools from JavaScript. Those calls are known only by the item that each leaves once it has run.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from crosshook.adapters.codex_cli.usage import parent_file
from crosshook.adapters.codex_cli.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall, parsed
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.matching.spelling import absolute
from crosshook.runtime.store.usage import Transcript, first_line, lines, seconds

_SHELLS = ("exec_command", "shell", "shell_command")
_UNHEARD = ("exec", "wait", "write_stdin")  # No hook is told of these.


def calls(transcript: Transcript) -> Iterator[PastCall]:
    path = transcript.path
    parent = parent_file(path, lookup(first_line(path, b'"session_meta"'), "payload.forked_from_id"))
    inherited = {str(call.id) for call in _calls(parent, None)} if parent else set()
    return (call for call in _calls(path, transcript.cwd) if str(call.id) not in inherited)


def _calls(path: Path, cwd: str | None) -> Iterator[PastCall]:
    for line in lines(path, b'_call"', b'"turn_context"', b'"exec-'):
        kind, time = lookup(line, "payload.type"), seconds(line.get("timestamp"), path)
        if line.get("type") == "turn_context":
            cwd = str(lookup(line, "payload.cwd") or "") or cwd
        elif kind in ("function_call", "custom_tool_call") and line["payload"].get("name") not in _UNHEARD:
            yield _direct(line["payload"], time, cwd)
        elif kind == "item_completed" and str(lookup(line, "payload.item.id")).startswith("exec-"):
            yield from _from_code(line["payload"]["item"], time, cwd)


def _direct(call: dict[str, Any], time: float, cwd: str | None) -> PastCall:
    name, arguments = call.get("name"), parsed(call.get("arguments"))
    if "input" in call:
        arguments = {"command": call["input"]}
    elif name in _SHELLS and isinstance(arguments, dict):
        cwd = absolute(str(arguments["workdir"]), cwd) if arguments.get("workdir") else cwd
        name, arguments = "Bash", {"command": _line(arguments.get("cmd") or arguments.get("command"))}
    elif str(call.get("namespace")).startswith("mcp__"):
        name = f"{call['namespace'].removesuffix('__')}__{name}"
    return PastCall(name, arguments, call.get("call_id"), time, cwd)


def _from_code(item: dict[str, Any], time: float, cwd: str | None) -> Iterator[PastCall]:
    kind = item.get("type")
    if kind == "CommandExecution":
        folder = re.sub(r"^(file://[^/]*)?(/(?=[A-Za-z]:))?", "", unquote(str(item.get("cwd") or "")))
        yield PastCall("Bash", {"command": _line(item.get("command"))}, item["id"], time, folder or cwd)
    elif kind == "FileChange" and isinstance(item.get("changes"), dict):
        body = "".join(_patch_part(*change) for change in sorted(item["changes"].items()))
        yield PastCall("apply_patch", {"command": f"*** Begin Patch\n{body}*** End Patch\n"}, item["id"], time, cwd)
    elif kind == "McpToolCall":
        yield PastCall(f"mcp__{item.get('server')}__{item.get('tool')}", item.get("arguments"), item["id"], time, cwd)
    elif kind == "ImageView":
        yield PastCall("view_image", {"path": item.get("path")}, item["id"], time, cwd)


def _line(command: Any) -> Any:
    """The line that a shell was given."""
    if not isinstance(command, list):
        return command
    return command[-1] if command[-2:-1] in (["-lc"], ["-c"], ["-Command"]) else shlex.join(map(str, command))


def _patch_part(path: str, change: Any) -> str:
    if lookup(change, "type") == "delete":
        return f"*** Delete File: {path}\n"
    if lookup(change, "type") == "add":
        added = str(lookup(change, "content")).removesuffix("\n").replace("\n", "\n+")
        return f"*** Add File: {path}\n+{added}\n"
    moved = f"*** Move to: {change['move_path']}\n" if lookup(change, "move_path") else ""
    hunks = re.sub(r"(?m)^\\ .*\n", "", re.sub(r"(?m)^@@.*", "@@", str(lookup(change, "unified_diff"))))
    return f"*** Update File: {path}\n{moved}" + hunks.partition("\n\nMoved to:")[0].rstrip("\n") + "\n"
