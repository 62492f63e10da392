"""The audit log: one redacted record for each hook call. docs/audit.md gives the format."""

from __future__ import annotations

import time

from crosshook.runtime import fastjson, logfiles
from crosshook.runtime.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.dispatch import Run, Trace
    from crosshook.runtime.event import Event
    from crosshook.runtime.setting import Setting

EVENTS = (
    "session_start",
    "session_end",
    "prompt_submit",
    "pre_tool",
    "post_tool",
    "tool_failure",
    "stop",
    "subagent_start",
    "subagent_stop",
)
ON_ERROR = "allow"
TABLE = "log"

DEFAULT_MAX_CHARACTERS = 4000
MAX_ITEMS = 100
MAX_DEPTH = 6
_LONGEST_SECRET = 8192


def record(trace: Trace, setting: Setting) -> None:
    if setting.trial:
        return
    table = setting.table
    fields = _cleaned(_fields(trace, table.get("include", ())), table.get("max_characters", DEFAULT_MAX_CHARACTERS))
    line = fastjson.dumps({"v": logfiles.VERSION, "time": _now(), **fields})
    max_bytes = table.get("file_megabytes", logfiles.DEFAULT_FILE_MEGABYTES) * 1_000_000
    keep = table.get("keep_files", logfiles.DEFAULT_KEEP_FILES)
    logfiles.append(logfiles.log_folder(setting.root), f"{line}\n".encode(), max_bytes, keep)


def _fields(trace: Trace, include: list[str]) -> dict[str, Any]:
    event, decision = trace.event, trace.decision
    always = {
        "agent": event.agent,
        "session": event.session_id,
        "event": event.event,
        "tool": event.tool,
        "command": event.command if "content" in include else _without_content(event),
        "paths": event.paths,
        "hooks": [_run(run) for run in trace.runs],
        "outcome": decision.outcome,
        "reason": decision.reason,
    }
    if_any = {
        "kind": event.kind,
        "call": event.tool_use_id,
        "url": event.url,
        "cwd": event.cwd,
        "transcript": event.transcript_path,
        "status": event.status,
        "degraded": list(decision.degraded),
        "paused": trace.paused,
        **{name: getattr(event, name) for name in include},
    }
    return {**always, **{name: value for name, value in if_any.items() if value}}


def _run(run: Run) -> dict[str, Any]:
    said = run.decision
    if said is None:
        return {"name": run.name, "failure": run.failure, "ms": run.milliseconds}
    given = {"reason": said.reason, "evidence": said.evidence}
    return {"name": run.name, "outcome": said.outcome, **{k: v for k, v in given.items() if v}, "ms": run.milliseconds}


def _without_content(event: Event) -> str | None:
    """A patch is a file's content, and so is the heredoc of a command that writes one."""
    command = event.command if event.kind == "shell" else None
    if not command or "<<" not in command or event.content is None:
        return command
    import re

    kept: list[str] = []
    ends: list[str] = []
    for line in command.split("\n"):
        if not ends:
            kept.append(line)
            ends = re.findall(r"""(?<!<)<<-?[ \t]*["'\\]?([^\s"'<>|;&()]+)""", line)[::-1]
            kept += ["[content]"] if ends else []
        elif line.strip() == ends[-1]:
            kept.append(ends.pop())
    return "\n".join(kept)


def _cleaned(value: Any, limit: int, depth: int = 0) -> Any:
    if isinstance(value, dict) and depth < MAX_DEPTH:
        items = list(value.items())[:MAX_ITEMS]
        return {_cut(str(k), limit) if depth > 2 else k: _member(k, v, limit, depth) for k, v in items}
    if isinstance(value, (list, tuple)) and depth < MAX_DEPTH:
        more = [f"[{len(value) - MAX_ITEMS} more]"] if len(value) > MAX_ITEMS else []
        return [_cleaned(item, limit, depth + 1) for item in value[:MAX_ITEMS]] + more
    plain = value is None or isinstance(value, int) or (isinstance(value, float) and abs(value) < float("inf"))
    return value if plain else _cut(str(value), limit)


def _member(key: Any, value: Any, limit: int, depth: int) -> Any:
    """In a handler's evidence, a key such as `password` can be all that marks a secret."""
    if depth > 2 and isinstance(value, str):
        labelled = redact(f"{key}={value[:200]!r}")
        if labelled != f"{key}={redact(value[:200])!r}":
            return "[redacted]"
    return _cleaned(value, limit, depth + 1)


def _cut(text: str, limit: int) -> str:
    """Redacts first: half a key is no longer recognised, and is still half a key."""
    window = limit + 2 * _LONGEST_SECRET
    shown = redact(text[:window])
    if len(text) > window:
        shown = shown[:-_LONGEST_SECRET]
    return (
        shown if len(text) <= window and len(shown) <= limit else f"{shown[:limit]} [cut from {len(text)} characters]"
    )


def _now() -> str:
    now = time.time()
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(now))}.{int(now % 1 * 1000):03}Z"
