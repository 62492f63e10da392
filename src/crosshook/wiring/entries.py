"""An agent's entries, in the shape of its own config file."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from crosshook.editing import Claim, Item, Member, OwnedFile, read_bytes
from crosshook.runtime.decision import DENY
from crosshook.wiring.agents import Agent, ConfigFile
from crosshook.wiring.commands import Location, command, open_marker, powershell_line, sh_line
from crosshook.wiring.slots import Slot

SCRIPTS = ".crosshook/entries/"
OPEN_TEXT = b"Only observers stand behind this entry.\n"


def claims(host: Agent, slots: Sequence[Slot], file: ConfigFile, location: Location, folder: Path) -> list[Claim]:
    """What `host` needs in its config file, and in our `folder`."""
    if not slots:
        return []
    if "template" in host.entry:
        ours = b"Written by `crosshook" in (read_bytes(file.path) or b"")  # even if the ledger is lost
        return [OwnedFile(file.path, plugin_text(host, slots, location).encode(), adopt=ours)]
    found: list[Claim] = [
        Member(file.path, (key,), value, keep_theirs=True) for key, value in host.entry.get("members", {}).items()
    ]
    for slot in slots:
        keys = host.list_keys(file.keys, slot.native)
        found.append(Item(file.path, keys, entry(slot, location), marker(slot, location)))
        if slot.refuses and not slot.shut:
            found.append(OwnedFile(folder / open_marker(slot), OPEN_TEXT))
        if _by_script(slot, location):
            found.append(OwnedFile(folder.parent / f"{_script(slot)}.sh", f"{sh_line(slot, location)}\n".encode()))
            found.append(
                OwnedFile(folder.parent / f"{_script(slot)}.ps1", f"{powershell_line(slot, location)}\n".encode())
            )
    return found


def marker(slot: Slot, location: Location) -> str:
    """Text that our entry holds, and no other in its list."""
    if _by_script(slot, location):
        return SCRIPTS
    return f"{location.tag} {slot.native};"


def entry(slot: Slot, location: Location) -> dict[str, Any]:
    style = slot.agent.entry
    hook = {style["event_key"]: slot.native} if "event_key" in style else {}
    hook |= {**style.get("keys", {}), "command": installed_command(slot, location)}
    if "powershell_key" in style:
        hook[style["powershell_key"]] = powershell_line(slot, location)
    body: dict[str, Any] = dict(hook)
    if style.get("timeout_key", "timeout"):
        body[style.get("timeout_key", "timeout")] = slot.timeout * style.get("timeout_unit", 1)
    if slot.refuses and DENY in slot.agent.dialect.spec(slot.native):
        body |= style.get("when_shut", {})
    matcher = {"matcher": slot.matcher} if slot.matcher else {}
    if slot.agent.groups_hooks(slot.native):
        return {**matcher, "hooks": [body]}
    return {**matcher, **body}


def installed_command(slot: Slot, location: Location) -> str:
    if not _by_script(slot, location):
        return command(slot, location)
    # Valid in both sh and cmd.exe, with no quotes. A failure of both is a deny to this agent.
    script = f"{slot.agent.entry['scripts_from']}{_script(slot)}"
    line = f"sh {script}.sh || powershell -NoProfile -ExecutionPolicy Bypass -File {script}.ps1"
    return line if slot.shut else f"{line} || exit 0"


def plugin_text(host: Agent, slots: Sequence[Slot], location: Location) -> str:
    """For an agent that loads code: the plugin in its folder, with the entries as data."""
    table = {s.native: {"command": command(s, location), "timeout": s.timeout, "shut": s.shut} for s in slots}
    template = (host.folder / str(host.entry["template"])).read_text("utf-8")
    return template.replace("{ /* entries */ }", json.dumps(table, indent=2))


def _by_script(slot: Slot, location: Location) -> bool:
    return "scripts_from" in slot.agent.entry and location.sh is None


def _script(slot: Slot) -> str:
    return f"{SCRIPTS}{slot.agent.id}.{slot.native}"
