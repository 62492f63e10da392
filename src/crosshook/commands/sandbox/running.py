"""One run, from its layout to clearing up."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from crosshook.commands.sandbox.accepting import Policy
from crosshook.commands.sandbox.layout import Layout, agent_started_by
from crosshook.commands.sandbox.stand_ins import SCRATCH, standing_in
from crosshook.commands.sandbox.supervising import supervise
from crosshook.runtime.store.folders import REFUSALS, SANDBOXES, state_home, walls_file
from crosshook.runtime.store.records import Walls

_MOST_TOLD = 10


class Ending(NamedTuple):
    code: int
    notes: list[str]


def run(bwrap: str, project: Path, policy: Policy, command: Sequence[str]) -> Ending:
    with standing_in() as stand_ins, tempfile.TemporaryDirectory(SCRATCH, dir=Path(state_home(), SANDBOXES)) as scratch:
        layout = Layout(project, agent_started_by(command), policy, Path(scratch), stand_ins)
        places = {str(path): mount.how.value for path, mount in layout.mounts.items()}
        walls = Walls(places={**places, "/dev": "open", "/proc": "open"}, then="and start crosshook run again")
        (layout.notes_folder / Path(walls_file()).name).write_text(json.dumps(walls), "ascii")
        before = {path: _link_or_presence(path) for path in layout.watched}
        try:
            code = supervise(bwrap, layout.mounts, command, _environment())
        finally:
            notes = list(_put_back(before))
        return Ending(code, [*_refusals(layout.notes_folder / REFUSALS), *notes])


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "CROSSHOOK_CODE"}


def _link_or_presence(path: Path) -> str | bool:
    return os.readlink(path) if path.is_symlink() else path.exists()


def _put_back(before: dict[Path, str | bool]) -> Iterator[str]:
    for path, was in before.items():
        if was is True or _link_or_presence(path) == was:
            continue
        said = f"crosshook: {path} was changed during the run, and would have been obeyed outside. It is as it was"
        if os.path.lexists(path):
            said += f"; the change is kept in {shutil.move(path, f'{path}.refused-{time.time_ns()}')}"
        if was:
            path.symlink_to(was)
        yield f"{said}."


def _refusals(file: Path) -> list[str]:
    if file.is_symlink() or not file.is_file():
        return []
    with file.open(encoding="utf-8", errors="replace") as told:
        return list(dict.fromkeys(told.read(100_000).splitlines()))[:_MOST_TOLD]
