"""A summary as one HTML page with no script and nothing fetched."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import jinja2

from crosshook.reports.audit.filters import deciding_rule
from crosshook.reports.audit.fleet import Fleet
from crosshook.reports.audit.naming import revisions, subject_of
from crosshook.reports.audit.stories import story
from crosshook.reports.audit.summary import ASKED, BLOCKED, FEEDBACK, OBSERVED, Summary, effect_of
from crosshook.reports.audit.undo_steps import Steps
from crosshook.runtime.decision import word_for
from crosshook.runtime.secrets.in_text import redact

SESSIONS = 60
ROWS = 25
DAYS = 60
DIFF_LINES, LINES_A_PAGE = 300, 40_000
_LONGEST = 600
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKS = (b"content=\"default-src 'none'; style-src 'unsafe-inline'\"", b"<title>Agents in ")
_UNTIMED = "undo"  # it works before and after the hooks judge, and a record has only the time of judging
_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "quiet"}


@dataclass(frozen=True)
class Day:
    """`dollars` is for the usage that has a price; `unknown` says that there was more."""

    dollars: float | None
    tokens: int | None
    unknown: bool


def render(
    summary: Summary,
    root: Path | None,
    days: Mapping[str, Day] | None,
    *,
    name: str | None = None,
    fleet: Fleet | None = None,
    steps: Steps | None = None,
    gaps: Sequence[str] = (),
) -> str:
    """Paths are shown from `root`. With no `days` the page has no cost. `gaps` say what could not be read."""
    steps = steps or Steps()
    sessions = sorted((each for each in summary.sessions.values() if each.first), key=lambda each: each.last)
    sessions = sorted(sessions[-SESSIONS:], key=lambda each: each.first)
    start = min((_seconds(each.first) for each in sessions), default=0.0)
    length = max(max((_seconds(each.last) for each in sessions), default=0.0) - start, 1.0)
    files = (summary.changed + summary.read).most_common(ROWS)
    by_count = sorted(summary.denials.values(), key=lambda each: -each.count)
    stories = {each: story(summary.latest.get(each, ()), steps.of(each.agent, each.id)) for each in sessions}
    inside = f"{root.as_posix()}/" if root else ""

    @cache
    def safe(text: str) -> str:
        """A secret may have become known only after it was logged. It goes before the cut, which would hide it."""
        return _cut(_UNSEEN.sub(lambda found: ascii(found[0])[1:-1], redact(text, steps)))

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "word": word_for,
        "along": lambda time: f"{(_seconds(time) - start) / length * 100:.2f}",
        "clock": lambda time: time[:16].replace("T", " "),
        "effect": effect_of,
        "count": lambda number: f"{number:,}",
        "counted": lambda number, noun: f"{number:,} {noun}{'s' * (number != 1)}",
        "shown": lambda text: safe(str(text)),
        "inside": lambda path: safe(path.removeprefix(inside)),
        "subject": lambda record: safe(subject_of(record, inside)),
        "rule": deciding_rule,
        "revisions": lambda packs: revisions({"packs": packs}),
        "distinct": lambda items, key: sorted({getattr(each, key) for each in items} - {None}),
        "money": lambda dollars: f"${dollars:,.{2 if dollars >= 0.1 else 4}f}",
    }
    diffs = _diffs(steps)
    timed = [(name, times) for name, times in summary.latency.items() if name != _UNTIMED]
    return environment.get_template("report.html").render(
        name=name or (root.name if root else ""),
        summary=summary,
        gaps=[*gaps, *steps.faults],
        fleet=fleet,
        silent=fleet.silent() if fleet else [],
        sessions=sessions,
        stories=stories,
        command=lambda verb, checkout, step: steps.command(verb, checkout, step, root),
        diffs=diffs,
        has_source=any(len(lines) > 1 for lines in diffs.values()),
        wants_diffs=steps.has_diffs,
        groups={
            effect: [each for each in by_count if each.effect == effect][:ROWS]
            for effect in (BLOCKED, ASKED, FEEDBACK, OBSERVED)
        },
        files=[(path, summary.changed[path], summary.read[path]) for path, _ in files],
        latency=sorted(timed, key=lambda item: -item[1].percentile(0.95))[: 4 * ROWS],
        untimed=summary.latency.get(_UNTIMED),
        days=None if days is None else sorted(days.items())[-DAYS:],
        dearest=max((day.dollars or 0 for day in (days or {}).values()), default=0),
    )


def is_a_report(path: Path) -> bool:
    """By the head that every release has given its page."""
    with path.open("rb") as file:
        start = file.read(1000)
    return start.startswith(b"<!doctype html>") and all(mark in start for mark in _MARKS)


def _diffs(steps: Steps) -> dict[tuple[str, int, str], list[tuple[str, str]]]:
    """Each line with its class, by checkout, step and path. The latest come first for the room on the page."""
    found, room = {}, LINES_A_PAGE
    for root, step in sorted(steps.all(), key=lambda pair: pair[1].time, reverse=True):
        for file in (file for file in step.files if file.diff and room > 0):
            text = _UNSEEN.sub("\ufffd", str(file.diff).removesuffix("\n"))
            if not text.startswith("--- "):  # it says why there is none
                found[root, step.step, file.path] = [("quiet", text.removeprefix(f"{file.path}: "))]
                continue
            lines = text.split("\n")[2:]
            kept = [(_DIFF_CLASSES.get(line[:1], ""), _cut(line)) for line in lines[:DIFF_LINES]]
            more = [("quiet", f"... and {len(lines) - DIFF_LINES:,} more lines")] * (len(lines) > DIFF_LINES)
            found[root, step.step, file.path] = kept + more or [("quiet", "an empty file")]
            room -= len(kept)
    return found


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]} ..."


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()
