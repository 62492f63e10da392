"""The evidence report: made by `witness`, held against the matrix, and folded into an agent's data."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from crosshook import __version__
from crosshook.errors import CrosshookError, unknown
from crosshook.evidence.layout import laid_out
from crosshook.runtime import dialect, grades
from crosshook.runtime.event import EVENTS

FORMAT, VERSION = "crosshook-evidence", 1
MAX_BYTES = 1 << 20
Record = dict[str, Any]
Records = Mapping[str, Mapping[str, Record]]  # By agent, then by event.

# What the agent must be seen to do when we send it a form that its dialect claims.
KEPT_BY = {
    "deny": ("blocked", "feedback"),
    "escalate": ("blocked",),
    "transform": ("honoured",),
    "warn": ("honoured",),
    "vouch": ("honoured",),
    "context": ("honoured",),
}


@dataclass(frozen=True)
class Contradiction:
    agent: str
    event: str
    what: str
    overclaim: bool  # Our data promises more than the agent did.

    def __str__(self) -> str:
        return f"{self.agent} at {self.event}: {self.what}"


def is_conclusive(record: Record) -> bool:
    """Whether the trials could tell if the event fires."""
    return all(record[way]["fires"] != "inconclusive" for way in ("bare", "wired"))


def contradictions(records: Records) -> list[Contradiction]:
    return [
        Contradiction(agent, event, what, overclaim)
        for agent, events in records.items()
        for event, record in events.items()
        if is_conclusive(record)
        for what, overclaim in (*_other_grades(agent, event, record), *_broken_promises(agent, event, record))
    ]


def _other_grades(agent: str, event: str, record: Record) -> Iterator[tuple[str, bool]]:
    claimed, seen = grades.cell(agent, event), grades.witnessed_cell(agent, event, record)
    for way, theirs, ours in (("native", claimed.native, seen.native), ("wired", claimed.wired, seen.wired)):
        if theirs != ours:
            weaker = grades.strength(ours) < grades.strength(theirs)
            yield f"the matrix has {way} {theirs}, and {seen.version} earned {ours}", weaker
    if claimed.transforms != seen.transforms:
        yield f"a rewrite was {'' if seen.transforms else 'not '}applied, unlike in the matrix", claimed.transforms


def promises(agent: str, event: str) -> list[str]:
    """The outcomes that the dialect has a form for."""
    spoken = dialect.load(agent)
    claims: set[str] = set()
    for spec in (spoken.events[native] for native in spoken.natives(event)):
        claims |= spec.keys() - set(() if spec["event"] == event else spec["becomes"].get("loses", ()))
    return [outcome for outcome in KEPT_BY if outcome in claims]


def _broken_promises(agent: str, event: str, record: Record) -> Iterator[tuple[str, bool]]:
    for outcome in promises(agent, event):
        result = record["wired"].get(outcome, "inconclusive")
        if result not in (*KEPT_BY[outcome], "inconclusive"):
            yield f"its dialect has a form for {outcome}, and the result was: {result}", True


def findings(records: Records) -> list[str]:
    unsure = (f"{agent} at {e}" for agent, events in records.items() for e in events if not is_conclusive(events[e]))
    return [
        *(f"Contradicts the matrix: {each}" for each in contradictions(records)),
        *(f"Inconclusive: {where}: the run did not get that far" for where in unsure),
    ]


def make_report(records: Records, isolated: bool) -> dict[str, Any]:
    """Nothing in it comes from the agent's output but its version, so it holds no path and no secret."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "crosshook": __version__,
        "platform": sys.platform,
        "isolated": isolated,
        "contradictions": [str(each) for each in contradictions(records)],
        "agents": records,
    }


def read_report(path: Path) -> dict[str, Any]:
    """The report in a file, which may be the text of an issue with the report pasted in."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise CrosshookError(f"{path} is over {MAX_BYTES} bytes, which no report is")
    text = data.decode(json.detect_encoding(data), "replace")
    start = re.search(rf'\{{\s*"format":\s*"{FORMAT}"', text)
    try:
        report: dict[str, Any] = json.JSONDecoder().raw_decode(text, start.start() if start else 0)[0]
    except (ValueError, RecursionError) as error:
        raise CrosshookError(f"{path} holds no whole evidence report: {error}") from None
    if not isinstance(report, dict) or report.get("format") != FORMAT or not isinstance(report.get("agents"), dict):
        raise CrosshookError(f"{path} holds no evidence report. One is printed by: crosshook witness AGENT --report")
    if report.get("version") != VERSION:
        raise CrosshookError(f"{path} is a report in format {report.get('version')!r}; this release reads {VERSION}")
    for agent, events in report["agents"].items():
        _check_records(path, agent, events)
    return report


def _check_records(path: Path, agent: str, events: Any) -> None:
    from jsonschema import Draft202012Validator, FormatChecker

    if agent not in grades.agents():
        raise unknown("agent", agent, grades.agents())
    schema = {"$defs": _definitions(), "$ref": "#/$defs/witnessed"}
    for error in Draft202012Validator(schema, format_checker=FormatChecker()).iter_errors(events):
        raise CrosshookError(f"{path}: {'.'.join(map(str, [agent, *error.path]))}: {error.message[:200]}")
    for event, record in events.items():
        if date.fromisoformat(record["date"]) > date.today() + timedelta(days=1):
            raise CrosshookError(f"{path}: {agent}.{event} is dated in the future, so it would never go stale")


def checked(what: str, value: str) -> str:
    """A reporter or a version, refused now if the report would be refused for it later."""
    if not re.fullmatch(_definitions()[what]["pattern"], value):
        example = {"reporter": "@octocat", "version": "1.2.3"}[what]
        raise CrosshookError(f"{value!r} cannot be the {what}; write it like {example}")
    return value


def _definitions() -> dict[str, Any]:
    return dict(json.loads(Path(dialect.ADAPTERS, "_schemas/evidence.json").read_text("utf-8"))["$defs"])


def fold(records: Records) -> Iterator[str]:
    """Writes the records into each agent's evidence.json, and says what became of them."""
    for agent, events in records.items():
        data = grades.evidence(agent)
        witnessed, taken = data.get("witnessed", {}), 0
        for event, record in events.items():
            if not is_conclusive(record):
                yield f"{agent} at {event}: left out, as it is inconclusive"
            elif event in witnessed and _age(record) < _age(witnessed[event]):
                yield f"{agent} at {event}: left out, as the record on file is newer"
            else:
                witnessed[event], taken = record, taken + 1
        if taken:
            data["witnessed"] = {event: witnessed[event] for event in EVENTS if event in witnessed}
            Path(grades.evidence_file(agent)).write_text(laid_out(data) + "\n", "utf-8")
        yield f"{agent}: took {taken} of {len(events)} records"


def version_order(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", re.split(r"[-+]", version)[0])))


def _age(record: Record) -> tuple[tuple[int, ...], str]:
    return version_order(record["version"]), record["date"]
