"""Codex writes running totals: cached tokens are inside input, reasoning inside output. A fork replays them.

Codex stores calls as the model made them, which is not as a hook gets them.

Its newer models call tools from JavaScript. Those calls are known only by the item that each leaves once it has run.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from time import sleep
from typing import Any
from urllib.parse import unquote

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.matching.spelling import absolute
from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    counts,
    first_line,
    home,
    last_lines,
    lines,
    parsed,
    seconds,
)

_TRIES = 50
_REPLAY_SECONDS = 1  # with the parent's file gone, only their time tells replayed lines from new ones
_SHELLS = ("exec_command", "shell", "shell_command")
_UNHEARD = ("exec", "wait", "write_stdin")  # No hook is told of these.


def transcripts(query: Query) -> Iterator[Transcript]:
    for path in query.files(home("CODEX_HOME", "", "~/.codex"), "*sessions/**/rollout-*.jsonl"):
        meta = first_line(path, b'"session_meta"')
        session = lookup(meta, "payload.session_id") or lookup(meta, "payload.id") or path.stem
        if query.takes(path, session, lookup(meta, "payload.cwd")):
            yield Transcript(path, str(session), lookup(meta, "payload.cwd"))


def parent_file(path: Path, parent_id: object, known: Iterable[str] = ()) -> Path | None:
    """The rollout that this one was forked from."""
    if not parent_id:
        return None
    every_session = home("CODEX_HOME", "", "~/.codex").glob("*sessions/**/*.jsonl")
    places = chain(map(Path, known), path.parent.iterdir(), every_session)
    return next((each for each in places if each != path and each.stem.endswith(str(parent_id))), None)


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in transcripts(query):
        meta = first_line(path, b'"session_meta"')
        parent_id = lookup(meta, "payload.forked_from_id")
        parent = parent_file(path, parent_id, query.transcripts)
        inherited = {totals for _, _, totals in _totals(parent)} if parent else set()
        forked_at = seconds(meta.get("timestamp"), path) + _REPLAY_SECONDS
        replaying, last = bool(parent_id), (0, 0, 0, 0)
        for time, model, totals in _totals(path):
            replaying = replaying and (totals in inherited if parent else time <= forked_at)
            before = last if totals[0] >= last[0] else (0, 0, 0, 0)
            sent, output, read, written = (max(now - then, 0) for now, then in zip(totals, before))
            last = totals
            if not replaying:
                yield Usage(session, time, model, sent, output, read, written)


def _totals(path: Path) -> Iterator[tuple[float, str | None, tuple[int, int, int, int]]]:
    model = None
    for line in lines(path, b'"turn_context"', b'"total_token_usage"'):
        model = lookup(line, "payload.model") or model
        used = lookup(line, "payload.info.total_token_usage")
        if used:
            sent, output, read, written = counts(
                used, "input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"
            )
            yield seconds(line.get("timestamp"), path), model, (sent, output, read, written)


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


def exit_code(path: str | None, call: str | None) -> int | None:
    """Its payload does not say. The line that does is written at about the same time."""
    for _ in range(_TRIES if path and call and os.path.isfile(path) else 0):
        for line in last_lines(Path(str(path)), f'"{call}"'.encode()):
            codes = (lookup(line, f"payload.{key}") for key in ("exit_code", "item.exit_code"))
            if (code := next((each for each in codes if isinstance(each, int)), None)) is not None:
                return code
        sleep(0.01)
    return None
