"""Turns records into spans: a session is a trace, and a tool call one span, named by the GenAI conventions."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from crosshook.reports.audit.filters import deciding_rule
from crosshook.reports.audit.naming import repo_name, revisions
from crosshook.reports.audit.reading import Record
from crosshook.runtime.event import PRE_TOOL, SESSION_END, STOP, TOOL_EVENTS, TOOL_FAILURE

_REMEMBERED = 10_000


@dataclass(frozen=True)
class Span:
    """Ids come from the records, so a span sent twice is one span to the receiver. Times are in nanoseconds."""

    name: str
    trace_id: int
    span_id: int
    parent_id: int | None
    start: int
    end: int
    attributes: dict[str, Any]
    error: str | None = None


@dataclass
class Spanner:
    """Its fields are plain JSON, and are saved with the position in the log."""

    sessions: dict[str, list[Record]] = field(default_factory=dict)  # the first and last record, until the root is sent
    waiting: dict[str, Record] = field(default_factory=dict)  # calls whose result has not been seen
    sent: dict[str, None] = field(default_factory=dict)  # sessions and calls that were sent before they ended

    def add(self, record: Record, place: str) -> list[Span]:
        """The spans that this record completes. `place` tells it from an identical record."""
        record = {**record, "place": place}
        session, event = _session(record), record.get("event")
        if session not in self.sent:
            self.sessions[session] = [self.sessions.get(session, [record])[0], record]
        if event in TOOL_EVENTS:
            return self._add_call(record)
        ended = [
            key for key, call in self.waiting.items() if event in (STOP, SESSION_END) and _session(call) == session
        ]
        return [*(_call_span(self.waiting.pop(key), None) for key in ended), _event_span(record)]

    def _add_call(self, record: Record) -> list[Span]:
        key = json.dumps(
            [_session(record), record.get("call") or [record.get(n) for n in ("tool", "command", "paths")]]
        )
        earlier = self.waiting.pop(key, None)
        if record["event"] != PRE_TOOL:
            late = earlier is None and self.sent.pop(key, True) is None
            return [_event_span(record) if late else _call_span(earlier or record, record)]
        spans = [_call_span(earlier, None)] if earlier else []
        if record.get("outcome") == "deny":
            return [*spans, _call_span(record, None)]
        self.waiting[key] = record
        if len(self.waiting) > _REMEMBERED:
            spans.append(_call_span(self.waiting.pop(next(iter(self.waiting))), None))
        return spans

    def finish(self) -> list[Span]:
        """All that is still open. A span cannot be amended, so what comes later becomes a span of its own."""
        spans = [_root_span(*ends) for ends in self.sessions.values()]
        spans += [_call_span(record, None) for record in self.waiting.values()]
        self.sent = dict.fromkeys([*self.sent, *self.sessions, *self.waiting][-_REMEMBERED:])
        self.sessions, self.waiting = {}, {}
        return spans


def _session(record: Record) -> str:
    return f"{record.get('agent')} {record.get('session') or str(record.get('time'))[:10]}"


def _id(text: str, size: int) -> int:
    return int.from_bytes(hashlib.sha256(text.encode("utf-8", "replace")).digest()[:size]) or 1


def _time(record: Record) -> int:
    return round(datetime.fromisoformat(record["time"]).timestamp() * 1000) * 1_000_000


def _began(record: Record) -> int:
    """A record is written when its hooks have answered."""
    return _time(record) - int(sum(hook.get("ms") or 0 for hook in record.get("hooks") or ()) * 1_000_000)


def _root_span(first: Record, last: Record) -> Span:
    session = _session(first)
    attributes = {"gen_ai.operation.name": "invoke_agent", **_identity(first)}
    return Span(
        f"invoke_agent {first.get('agent')}",
        _id(session, 16),
        _id(session, 8),
        None,
        _began(first),
        _time(last),
        attributes,
    )


def _call_span(before: Record, after: Record | None) -> Span:
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": before.get("tool"),
        "gen_ai.tool.call.id": before.get("call"),
        "process.exit.code": after and after.get("exit_code"),
        "crosshook.changed": after and after.get("changed"),
    }
    failed = after is not None and (after["event"] == TOOL_FAILURE or after.get("exit_code"))
    error = (
        "denied"
        if before["event"] == PRE_TOOL and before.get("outcome") == "deny"
        else "tool_error"
        if failed
        else None
    )
    return _child(
        f"execute_tool {before.get('tool')}", before, after or before, attributes | {"error.type": error}, error
    )


def _event_span(record: Record) -> Span:
    return _child(str(record.get("event")), record, record, {}, None)


def _child(name: str, first: Record, last: Record, attributes: dict[str, Any], error: str | None) -> Span:
    session = _session(first)
    ours = {
        f"crosshook.{key}": first.get(key)
        for key in ("event", "kind", "command", "paths", "url", "outcome", "reason", "degraded")
    }
    hooks = {"crosshook.hooks": json.dumps(first["hooks"]) if first.get("hooks") else None}
    hook, rule = deciding_rule(first) or deciding_rule(last) or (None, None)
    decided = {"security_rule.ruleset.name": hook, "security_rule.name": rule}
    given = _given(attributes | ours | hooks | decided) | _identity(first)
    span_id = _id(f"{session} {first['time']} {first['place']}", 8)
    return Span(_valid(name), _id(session, 16), span_id, _id(session, 8), _began(first), _time(last), given, error)


def _identity(record: Record) -> dict[str, Any]:
    repo = record.get("repo") or ""
    return _given(
        {
            "gen_ai.agent.name": str(record.get("agent")),
            "gen_ai.agent.version": record.get("agent_version"),
            "gen_ai.conversation.id": record.get("session"),
            "user.name": record.get("user"),
            "host.name": record.get("host"),
            "vcs.repository.name": repo_name(repo).rpartition("/")[2],
            "vcs.repository.url.full": repo if ":" in repo or "/" in repo else None,
            "vcs.ref.head.name": record.get("branch"),
            "crosshook.release": record.get("release"),
            "crosshook.packs": revisions(record),
        }
    )


def _given(attributes: dict[str, Any]) -> dict[str, Any]:
    return {key: _valid(value) for key, value in attributes.items() if value or type(value) is int}


def _valid(value: Any) -> Any:
    """Protobuf refuses a lone surrogate, and one such record would hold up the export for ever."""
    if type(value) is int and abs(value) < 2**63:
        return value
    return (
        [_valid(item) for item in value] if isinstance(value, list) else str(value).encode("utf-8", "replace").decode()
    )
