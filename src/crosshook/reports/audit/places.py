"""The repos on this machine that a command is about, each with its log."""

import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from crosshook.reports.audit.reading import Log, Record
from crosshook.reports.known_repos import known_repos, root_behind


class Place(NamedTuple):
    root: Path | None  # None for a repo that is gone
    log: Log

    @property
    def name(self) -> str:
        return str(self.root or f"{self.log.repo_name} (gone)")


def every_place() -> list[Place]:
    """A log outlives its repo, and a repo may have run hooks with no log."""
    places = [Place(root_behind(log.folder.parent), log) for log in Log.of_every_repo()]
    logged = {place.log.folder for place in places}
    return places + [Place(root, log) for root in known_repos() if (log := Log(root)).folder not in logged]


def records_of(places: Sequence[Place], *, growing: bool = False) -> Iterator[Record]:
    """Oldest first. Each says which log it is `from`, and names a repo."""

    def of_one(log: Log) -> Iterator[Record]:
        fallbacks = {"from": log.folder.parent.name, "repo": log.repo_name}
        return (fallbacks | record for record in log.records(growing=growing))

    return iter(heapq.merge(*(of_one(place.log) for place in places), key=lambda record: record.get("time", "")))
