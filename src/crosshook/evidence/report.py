"""The evidence report: made by `witness`, held against the matrix, and folded into an agent's data."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from crosshook import __version__
from crosshook.runtime import grades
from crosshook.runtime.codec import dialect
from crosshook.runtime.errors import CrosshookError, unknown
from crosshook.runtime.event import EVENTS
from crosshook.runtime.grades import gaps, open_routes

FORMAT, VERSION = "crosshook-evidence", 2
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
_FURTHER_RUNS = {"person": "at a terminal", "default_mode": "in its default mode", "spellings": "of odd spellings"}
_BEST = {"ask": "prompt", "reason": "shown", "no": "blocked", "yes": "ran", "deny": "shown", "vouch": "ran"}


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
        for compare in _COMPARISONS
        for what, overclaim in compare(agent, event, record)
    ]


def _other_grades(agent: str, event: str, record: Record) -> Iterator[tuple[str, bool]]:
    claimed, seen = grades.cell(agent, event), grades.witnessed_cell(agent, event, record)
    for way, theirs, ours in (("native", claimed.native, seen.native), ("wired", claimed.wired, seen.wired)):
        if theirs != ours:
            weaker = grades.strength(ours) < grades.strength(theirs)
            yield f"the matrix has {way} {theirs}, and {seen.version} earned {ours}", weaker
    if claimed.transforms != seen.transforms:
        yield f"a rewrite was {'' if seen.transforms else 'not '}applied, unlike in the matrix", claimed.transforms


def _other_gaps(agent: str, event: str, record: Record) -> Iterator[tuple[str, bool]]:
    known, routes = {gap["tool"] for gap in gaps(agent, event)}, record.get("routes", {})
    for route, why in open_routes(routes).items():
        if route not in known:
            yield f"{route} is a gap that the matrix lacks: {why}", True
    for route in sorted(known):
        if routes.get(route) == "blocked":
            yield f"the matrix has {route} as a gap, and a deny held there", False


def _unclassed_tools(agent: str, event: str, record: Record) -> Iterator[tuple[str, bool]]:
    spoken = dialect.load(agent)
    unhooked = (route["tool"] for route in spoken.data.get("unhooked", ()))
    classed = {*spoken.tools, *spoken.data.get("harmless_tools", ()), *unhooked}
    if unclassed := [tool for tool in record.get("tools", ()) if tool not in classed]:
        yield f"it offers tools that its dialect has not classed: {', '.join(unclassed)}", True


def _other_sights(agent: str, event: str, record: Record) -> Iterator[tuple[str, bool]]:
    on_file = _on_file(agent, event).get("person", {})
    for trial, seen in record.get("person", {}).items():
        if "inconclusive" not in (seen, claimed := on_file.get(trial, seen)) and seen != claimed:
            yield f"at a terminal, {trial} is on file as {claimed}, and the result was: {seen}", seen != _BEST[trial]


def _open_by_default(agent: str, event: str, record: Record) -> Iterator[tuple[str, bool]]:
    for trial in ("deny", "escalate"):
        if record.get("default_mode", {}).get(trial) == "proceeded":
            yield f"headless in its default mode, the call ran in spite of {trial}", True


def _misjudged_spellings(agent: str, event: str, record: Record) -> Iterator[tuple[str, bool]]:
    if wrong := [name for name, result in record.get("spellings", {}).items() if result == "misjudged"]:
        yield f"it opened another file than the hook was told, for a path spelt as: {', '.join(wrong)}", True


def _on_file(agent: str, event: str) -> Record:
    return dict(grades.evidence(agent).get("witnessed", {}).get(event, {}))


def _is_settled(record: Record, run: str) -> bool:
    return run in record and "inconclusive" not in record[run].values()


def _unsettled_routes(agent: str, event: str, record: Record) -> list[str]:
    """Those that could be tried when the record on file was made."""
    on_file = _on_file(agent, event).get("routes", {})
    unsure = (route for route, result in record.get("routes", {}).items() if result == "inconclusive")
    return [route for route in unsure if on_file.get(route, "inconclusive") != "inconclusive"]


def promises(agent: str, event: str) -> list[str]:
    """The outcomes that the dialect has a form for."""
    spoken = dialect.load(agent)
    claims: set[str] = set()
    for spec in (spoken.events[native] for native in spoken.natives(event)):
        claims |= spec.keys() - set(() if spec["event"] == event else spec["becomes"].get("loses", ()))
    claims -= {"transform"} if event == "tool_failure" else set()  # the one reply is tried at post_tool
    return [outcome for outcome in KEPT_BY if outcome in claims]


def _broken_promises(agent: str, event: str, record: Record) -> Iterator[tuple[str, bool]]:
    for outcome in promises(agent, event):
        result = record["wired"].get(outcome, "inconclusive")
        if result not in (*KEPT_BY[outcome], "inconclusive"):
            yield f"its dialect has a form for {outcome}, and the result was: {result}", True


_COMPARISONS = (
    _other_grades, _broken_promises, _other_gaps, _unclassed_tools, _other_sights, _open_by_default,
    _misjudged_spellings,
)  # fmt: skip


def findings(records: Records) -> list[str]:
    unsure = (f"{agent} at {e}" for agent, events in records.items() for e in events if not is_conclusive(events[e]))
    return [
        *(f"Contradicts the matrix: {each}" for each in contradictions(records)),
        *(f"Inconclusive: {where}: the run did not get that far" for where in unsure),
        *(
            f"Inconclusive: {agent} at {event}: no command ran by way of {route}"
            for agent, events in records.items()
            for event, record in events.items()
            for route in _unsettled_routes(agent, event, record)
        ),
        *(
            f"Inconclusive: {agent} at {event}: the run {where} did not get to its end"
            for agent, events in records.items()
            for event, record in events.items()
            for run, where in _FURTHER_RUNS.items()
            if run in record and not _is_settled(record, run)
        ),
    ]


def make_report(records: Records, isolated: bool) -> dict[str, Any]:
    """Of the agent's output it has only the version and the tools' names, so it holds no path and no secret."""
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
    if report.get("version") not in range(1, VERSION + 1):  # Format 1 is the same, without the later trials.
        raise CrosshookError(
            f"{path} is a report in format {report.get('version')!r}; this release reads up to {VERSION}"
        )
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
            if not is_conclusive(record) or _unsettled_routes(agent, event, record):
                yield f"{agent} at {event}: left out, as it is inconclusive"
            elif event in witnessed and _age(record) < _age(witnessed[event]):
                yield f"{agent} at {event}: left out, as the record on file is newer"
            elif _lacks_trials(record, witnessed.get(event, {})):
                yield f"{agent} at {event}: left out, as the record on file has trials that this one lacks"
            else:
                witnessed[event], taken = record, taken + 1
        if taken:
            data["witnessed"] = {event: witnessed[event] for event in EVENTS if event in witnessed}
            Path(grades.evidence_file(agent)).write_text(laid_out(data) + "\n", "utf-8")
        yield f"{agent}: took {taken} of {len(events)} records"


def _lacks_trials(record: Record, on_file: Record) -> bool:
    no_routes = "routes" in on_file and "routes" not in record
    fewer_runs = any(_is_settled(on_file, run) and not _is_settled(record, run) for run in _FURTHER_RUNS)
    return record["wired"]["fires"] == "yes" and (no_routes or fewer_runs)


def version_order(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", re.split(r"[-+]", version)[0])))


def _age(record: Record) -> tuple[tuple[int, ...], str]:
    return version_order(record["version"]), record["date"]


def laid_out(value: Any, indent: str = "") -> str:
    """Objects that hold objects or lists take a line for each key; all else stays on one line."""
    if not isinstance(value, dict) or not any(isinstance(item, dict | list) for item in value.values()):
        return json.dumps(value)
    inner = f"{indent}  "
    lines = [f"{inner}{json.dumps(key)}: {laid_out(item, inner)}" for key, item in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
