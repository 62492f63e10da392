"""The guard's reasoning about one command, which is never run."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from crosshook.config import Scope, load
from crosshook.guard.settings import guards_in_force, setting_of
from crosshook.runtime.builtins.guard import examine
from crosshook.runtime.builtins.guard.policy import LEVELS
from crosshook.runtime.event import Event
from crosshook.runtime.shell.unknown import shown
from crosshook.runtime.shell.writes import shell_changes


@dataclass(frozen=True)
class Step:
    command: str
    directory: str
    run_by: str | None


@dataclass(frozen=True)
class Match:
    rule: str
    level: str
    words: str
    harm: str
    instead: str


@dataclass(frozen=True)
class Explanation:
    verdict: str  # deny, ask, warn or allow
    steps: list[Step]
    matches: list[Match]
    wired: bool


def explain(command: str, project: Scope, cwd: Path) -> Explanation:
    wired = guards_in_force(project)
    files, content = shell_changes(command, str(cwd))
    event = Event("crosshook", "pre_tool", kind="shell", command=command, cwd=str(cwd), files=files, content=content)
    judges = [examine(event, setting_of(config, project.root, trial=True)) for config in wired or [load(project)]]
    found = (
        Match(each.rule.name, each.level, each.words, each.rule.harm, each.rule.instead)
        for judge in judges
        for each in judge.findings
    )
    matches = sorted(dict.fromkeys(found), key=lambda match: LEVELS.index(match.level))
    walked = max((judge.commands for judge in judges), key=len)
    steps = [Step(str(each), shown(each.cwd), each.parent.name if each.parent else None) for each in walked]
    verdict = matches[0].level if matches and matches[0].level != "off" else "allow"
    return Explanation(verdict, steps, matches, bool(wired))
