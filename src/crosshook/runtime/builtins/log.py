"""The audit log: one redacted record for each hook call. docs/audit.md gives the format."""

from __future__ import annotations

import time

from crosshook.runtime import fastjson
from crosshook.runtime.engine import provenance
from crosshook.runtime.matching.spelling import portable
from crosshook.runtime.secrets.in_text import redact, without
from crosshook.runtime.secrets.known import Known
from crosshook.runtime.store import logfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.engine.trace import HookRun, Trace
    from crosshook.runtime.event import Event
    from crosshook.runtime.store.records import Grant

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
_MAX_RULES = 100_000
_LONGEST_SECRET = 8192
_OURS = ("agent", "session", "event", "tool", "kind", "call", "cwd", "transcript", "name", "outcome", "would")
_FROM_OUR_OWN_LISTS = ("agent", "event", "kind", "outcome", "would")
_PLACE_HINTS = (
    "pass pw token secret key auth cred cookie session bearer login curl wget http xh sudo mongo sql maria redis "
    "valkey ldap zip 7z rar ftp smb mosquitto ipmi bcp openssl security kinit crypt vercel signature "
    "literal parameter vault bao appsettings variable config:set"
)
# Each name that `secrets.files` knows has one of these. Importing that would slow every write.
FILE_HINTS = (
    "env vars secret credential account adminsdk key .ssh id_ token pgpass netrc npmrc pypirc "
    ".p12 .pem .pfx .ppk .cnf .boto cfg"
)
_LONGEST_PARSED = 100_000


def record(trace: Trace, setup: HookSetup) -> None:
    if setup.trial:
        return
    table = setup.table
    scope = {} if setup.scope == "project" else {"scope": setup.scope}
    if (paths := setup.shared.get("paths")) is not None:  # as undo kept them from the call's start
        trace.event.paths = paths
    line = fastjson.dumps(
        {**audit_record(trace, table, time.time(), setup.secrets, setup), **scope, **_where(setup.provenance())}
    )
    max_bytes = table.get("file_megabytes", logfiles.DEFAULT_FILE_MEGABYTES) * 1_000_000
    keep = table.get("keep_files", logfiles.DEFAULT_KEEP_FILES)
    logfiles.append(logfiles.log_folder(setup.root), f"{line}\n".encode(), max_bytes, keep)


def record_grant(given: Grant, what: str) -> None:
    """For `crosshook allow`. No file is ever dropped for this one line, since the log's own limits are not at hand."""
    fields: dict[str, Any] = {
        "agent": None,
        "session": None,
        "event": "grant",
        "tool": None,
        "command": given["call"],
        "paths": [],
    }
    more = {"hooks": [], "outcome": "allow", "reason": f"{what} by a person", "grant": given["id"]}
    where = _where(provenance.of_a_place(given["root"]))
    line = fastjson.dumps({"v": logfiles.VERSION, "time": _stamp(time.time()), **fields, **more, **where})
    logfiles.append(logfiles.log_folder(given["root"]), f"{line}\n".encode(), float("inf"), 0)


def _where(fields: dict[str, Any]) -> dict[str, Any]:
    """They are not cut at `max_characters`, as a report groups by them."""
    return {k: redact(v) if k in ("repo", "branch") else v for k, v in fields.items() if v is not None}


def audit_record(
    trace: Trace, table: dict[str, Any], seconds: float, known: Known | None = None, setup: HookSetup | None = None
) -> dict[str, Any]:
    """The redacted record of a call made at that time."""
    fields = _fields(trace, table.get("include", ()))
    if fields["command"] and trace.event.kind == "shell":
        command, written = _without_written(fields["command"], trace.event, known, setup)
        command, secrets = by_place(command, trace.event.shell)
        secrets = written + secrets
        if secrets:
            from crosshook.runtime.secrets import in_commands

            fields = _scrubbed(fields, lambda text: in_commands.without(text, secrets))
            command = in_commands.without(command, written)
        fields["command"] = command
    if known and known.values:
        fields = _scrubbed(fields, lambda text: without(text, known.spans(text)))
    fields = _cleaned(fields, table.get("max_characters", DEFAULT_MAX_CHARACTERS))
    return {"v": logfiles.VERSION, "time": _stamp(seconds), **fields}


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
        "grant": trace.grant,
        "would": trace.would and trace.would.outcome,
        **{name: getattr(event, name) for name in include},
    }
    return {**always, **{name: value for name, value in if_any.items() if value}, **_ending(event)}


def _ending(event: Event) -> dict[str, Any]:
    """How a call ended, as far as that is known. Nothing changed, and exit code 0, are worth saying."""
    if event.event not in ("post_tool", "tool_failure"):
        return {}
    code, changes = event.exit_code, event.changes
    found = {
        "exit_code": code,
        "changed": None if changes is None else len(changes),
        "changed_paths": [change.path for change in changes[:MAX_ITEMS]] if changes else None,
    }
    return {name: value for name, value in found.items() if value is not None}


def _run(run: HookRun) -> dict[str, Any]:
    said = run.decision
    if said is None:
        return {"name": run.name, "failure": run.failure, "ms": run.milliseconds}
    given = {"reason": said.reason, "evidence": said.evidence}
    outcome = {"outcome": said.outcome}
    if run.observed and said.outcome != "allow":
        outcome = {"outcome": "allow", "would": said.outcome}
    return {"name": run.name, **outcome, **{k: v for k, v in given.items() if v}, "ms": run.milliseconds}


def _without_content(event: Event) -> str | None:
    """A patch is a file's content, and so is a heredoc that goes into one."""
    command = event.command if event.kind == "shell" else None
    if not command or not ("<<" in command or "@'" in command) or event.content is None:
        return command
    from crosshook.runtime.effects.logged_commands import without_content

    return without_content(event)


def _without_written(command: str, event: Event, known: Known | None, setup: HookSetup | None) -> tuple[str, list[str]]:
    """See `written_secrets`. A command with no hint of a secret file loads nothing for this, and is not parsed."""
    found = known.files if known else []
    listed = [path for path in map(portable, event.paths) if path in found or (setup and _is_listed(path, setup))]
    names = [path.rpartition("/")[2] + "/.ssh" * ("/.ssh/" in path) for path in map(portable, event.paths)]
    if "ssh " in command or "exec " in command:  # a file on another host is in no path
        names += command[:_LONGEST_PARSED].replace(">", " ").split()
    if not listed and not any(map(" ".join(names).lower().__contains__, FILE_HINTS.split())):
        return command, []
    from crosshook.runtime.effects.written_secrets import without_written

    return without_written(command, event, listed)


def _is_listed(path: str, setup: HookSetup) -> bool:
    """In this layer's `secret_paths`, though it may not be there yet. The other layers' would have to be read."""
    for lines in filter(None, (table.get("secret_paths") for _, table in setup.wired(others=False))):
        from crosshook.runtime.matching.paths import PathList

        if PathList(lines, portable(setup.root), gitignore=True).lists(path, is_folder=False):
            return True
    return False


def _scrubbed(value: Any, scrub: Callable[[str], str], depth: int = 0) -> Any:
    """A reason may quote the command's secret, with nothing beside it to show that it is one."""
    if isinstance(value, dict) and depth < MAX_DEPTH:
        return {k: v if k in _OURS and depth < 3 else _scrubbed(v, scrub, depth + 1) for k, v in value.items()}
    if isinstance(value, (list, tuple)) and depth < MAX_DEPTH:
        return [_scrubbed(item, scrub, depth + 1) for item in value]
    return scrub(value) if isinstance(value, str) else value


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
    if key in _FROM_OUR_OWN_LISTS and not depth:
        return value
    if key in ("rules", "outranked") and isinstance(value, list) and len(value) <= _MAX_RULES:
        return [_cleaned(name, limit, depth + 1) for name in value]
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


def _stamp(seconds: float) -> str:
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{int(seconds % 1 * 1000):03}Z"


def by_place(command: str, shell: str | None) -> tuple[str, list[str]]:
    """See `in_commands.placed_secrets`. A command with no hint of one is not parsed."""
    if len(command) > _LONGEST_PARSED or not any(map(command.lower().__contains__, _PLACE_HINTS.split())):
        return command, []
    from crosshook.runtime.secrets.in_commands import placed_secrets

    return placed_secrets(command, shell)
