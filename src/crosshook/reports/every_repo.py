"""`status --all-repos`: what is in force in each repo, in a line."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from crosshook.config import Scope
from crosshook.config.pack_sources import without_logins
from crosshook.reports.known_repos import known_repos
from crosshook.reports.overview import overview
from crosshook.reports.pack_revisions import PackRevision
from crosshook.runtime.errors import CrosshookError


@dataclass(frozen=True)
class RepoStatus:
    """`ok` is what `status` says in that repo, and `agents` are those on which its hooks are in force."""

    repo: Path
    ok: bool
    state: Literal["in force", "not in force", "nothing wired", "broken"]
    agents: list[str] = field(default_factory=list)
    packs: list[PackRevision] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def every_repo() -> list[RepoStatus]:
    return [_status_of(root) for root in known_repos()]


def _status_of(root: Path) -> RepoStatus:
    try:
        seen = overview(Scope.project(root), root)
    except Exception as error:  # whatever one repo holds, the others are still told of
        said = str(error) if isinstance(error, (CrosshookError, OSError)) else repr(error)
        return RepoStatus(root, False, "broken", problems=[without_logins(said)])
    lapsed = list(dict.fromkeys(row.agent for row in seen.agents if row.lapsed))
    problems = [*seen.problems, *[f"A gate is not in force on {', '.join(lapsed)}."] * bool(lapsed)]
    agents = list(dict.fromkeys(row.agent for row in seen.agents if row.in_force and row.agent not in lapsed))
    if seen.ok and not seen.declared:
        return RepoStatus(root, True, "nothing wired", packs=seen.packs)
    holds = seen.ok and (agents or not seen.agents)  # native permission rules need no hook, and so have no row
    return RepoStatus(root, seen.ok, "in force" if holds else "not in force", agents, seen.packs, problems)
