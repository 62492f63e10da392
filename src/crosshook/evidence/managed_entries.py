"""Stand-ins for an administrator's entries. The real ones heed no variable, so they cannot be told of a trial."""

import json
import tempfile
from functools import cache
from pathlib import Path

from crosshook.adapters.registry import Agent
from crosshook.editing import read_data
from crosshook.outputs.managed.installed import REPAIR, installed
from crosshook.outputs.wiring.command_lines import Location, powershell_line, sh_line
from crosshook.outputs.wiring.compiling import slots_by_host
from crosshook.outputs.wiring.entries import InstalledEntry
from crosshook.outputs.wiring.runtime_file import launcher_files


def managed_entry(each: Agent, native: str) -> InstalledEntry | None:
    """It starts the installed runtime on the installed hook list. None where the real entry is missing."""
    managed = installed()
    if not (managed and any(one.id == each.host.id and not one.faults for one in managed.agents)):
        return None
    listed = read_data(managed.folder / ".crosshook/hooks.json") or {"hooks": []}
    slot = next((s for s in slots_by_host(listed["hooks"]).get(each.host.id, ()) if s.native == native), None)
    files = (path for name in ("crosshook.py", "runtime-*.txt") for path in managed.folder.glob(f".crosshook/{name}"))
    runtime = tuple((path.name, path.read_bytes()) for path in files)
    folder = _starter(json.dumps({**listed, "base": str(managed.folder)}), runtime)
    location = Location.at("crosshook:managed", Path(folder.name), REPAIR)._replace(pausable=False)
    return InstalledEntry(sh_line(slot, location), slot.matcher, powershell_line(slot, location)) if slot else None


@cache
def _starter(hook_list: str, runtime: tuple[tuple[str, bytes], ...]) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="crosshook-")
    for name, data in {**launcher_files(), **dict(runtime), "hooks.json": hook_list.encode()}.items():
        Path(folder.name, name).write_bytes(data)
    return folder
