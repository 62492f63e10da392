"""An agent's entries, in the shape of its own config file, or as a plugin for one that loads JavaScript."""

import json
import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.adapters.registry import Agent, ConfigFile, every_agent
from crosshook.editing import Claim, Item, Member, OwnedFile, read_bytes, read_data, value_at
from crosshook.outputs.wiring.command_lines import BOUND_TAG, Location, command, open_marker, powershell_line, sh_line
from crosshook.outputs.wiring.slots import Slot
from crosshook.runtime.decision import DENY
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.failure import NeedsBash
from crosshook.runtime.launcher.windows.programs import git_bash, powershell

SCRIPTS = ".crosshook/entries/"
OPEN_TEXT = b"Only observers stand behind this entry.\n"
_CORE = Path(__file__).with_name("plugin_core.js")


class InstalledEntry(NamedTuple):
    command: str
    matcher: str | None
    powershell: str | None = None  # the line for PowerShell, where the agent has a key of its own for that


def claims(host: Agent, slots: Sequence[Slot], file: ConfigFile, location: Location, folder: Path) -> list[Claim]:
    """What `host` needs in its config file, and in our `folder`."""
    if not slots:
        return []
    if "template" in host.entry:
        return plugin_claims(host, slots, file.path, location)
    found: list[Claim] = [
        Member(file.path, (key,), value, keep_theirs=True) for key, value in host.entry.get("members", {}).items()
    ]
    for slot in slots:
        keys = host.list_keys(file.keys, slot.native)
        value = _trusted_entry(slot, location, file) or entry(slot, location)
        found.append(Item(file.path, keys, value, marker(slot, location)))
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
    label = slot.agent.entry.get("label_key")
    keys = {str(label): f"crosshook: the {slot.event} hooks of crosshook.toml"} if label else {}
    if "name_key" in slot.agent.entry:
        keys[slot.agent.entry["name_key"]] = f"{location.tag} {slot.native}"
    return _shaped(slot, {**keys, "command": installed_command(slot, location)}, powershell_line(slot, location))


def _trusted_entry(slot: Slot, location: Location, file: ConfigFile) -> dict[str, Any] | None:
    """The entry as 0.1.0 wrote it, if the file holds that and the agent would ask for trust again after a change."""
    saved = read_bytes(file.path) if slot.agent.entry.get("trusts_bytes") else None
    if not saved or b"ch_dir" not in saved:
        return None
    from crosshook.outputs.wiring import command_lines_0_1

    earlier = command_lines_0_1.command(slot, location)
    try:
        held = value_at(read_data(file.path), slot.agent.list_keys(file.keys, slot.native))
        is_there = any(found.command == earlier for found in commands_in(held))
    except CrosshookError:  # a merge conflict, which sync may yet settle
        is_there = json.dumps(earlier).encode() in saved
    return _shaped(slot, {"command": earlier}, command_lines_0_1.powershell_line(slot, location)) if is_there else None


def commands_in(value: Any, matcher: str | None = None) -> Iterator[InstalledEntry]:
    """The commands in one event's list of an agent's file."""
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            inner = item.get("matcher", matcher)
            if isinstance(item.get("command"), str):
                yield InstalledEntry(
                    item["command"], inner, next(filter(None, map(item.get, _powershell_keys())), None)
                )
            yield from commands_in(item["hooks"], inner) if "hooks" in item else ()


def _powershell_keys() -> set[str]:
    return {each.entry["powershell_key"] for each in every_agent() if each.has_hooks and "powershell_key" in each.entry}


def argv_of(entry: InstalledEntry, host: Agent) -> list[str] | str:
    """How the agent starts it on this system. Raises NeedsBash."""
    if os.name != "nt":
        return ["sh", "-c", entry.command]
    if "scripts_from" in host.entry and SCRIPTS in entry.command:
        return f'cmd.exe /d /s /c "{entry.command}"'
    if entry.powershell or host.entry.get("polyglot"):
        return [powershell(dict(os.environ)), "-NoProfile", "-Command", entry.powershell or entry.command]
    bash = git_bash(dict(os.environ))
    if bash is None:
        raise NeedsBash
    return [bash, "-c", entry.command]


def _shaped(slot: Slot, own_keys: dict[str, str], powershell: str) -> dict[str, Any]:
    style = slot.agent.entry
    hook = {style["event_key"]: slot.native} if "event_key" in style else {}
    hook |= {**style.get("keys", {}), **own_keys}
    if "powershell_key" in style:
        hook[style["powershell_key"]] = powershell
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


def _by_script(slot: Slot, location: Location) -> bool:
    return "scripts_from" in slot.agent.entry and location.sh is None


def _script(slot: Slot) -> str:
    return f"{SCRIPTS}{slot.agent.id}.{slot.native}"


def plugin_claims(host: Agent, slots: Sequence[Slot], file: Path, location: Location) -> list[Claim]:
    path = plugin_path(file, location)
    ours = b"Written by `crosshook" in (read_bytes(path) or b"")  # even if the ledger is lost
    texts = {path.name: plugin_text(host, slots, location)}
    for name, value in host.entry.get("beside", {}).items():
        texts[name] = json.dumps(value, indent=2).replace("@NAME@", _name(location)) + "\n"
    return [OwnedFile(path.with_name(name), text.encode(), adopt=ours) for name, text in texts.items()]


def plugin_path(file: Path, location: Location) -> Path:
    """`file` is the user's or the project's plugin. A bound one stands beside the user's."""
    if not location.tag.startswith(BOUND_TAG):
        return file
    if file.stem == "crosshook":
        return file.with_stem(_name(location))
    return file.parent.with_name(_name(location)) / file.name


def plugin_text(
    host: Agent,
    slots: Sequence[Slot],
    location: Location,
    writer: str = "crosshook sync",
    advice: str = "run: crosshook doctor",
) -> str:
    table = {slot.native: _entry(slot, location) for slot in slots}
    words = {"@WRITER@": writer, "@ADVICE@": advice, "@AGENT@": host.id, "@NAME@": _name(location)}
    template, core = (
        re.sub("|".join(words), lambda found: words[found[0]], path.read_text("utf-8"))
        for path in (host.folder / host.entry["template"], _CORE)
    )
    core = core.replace("{ /* entries */ }", json.dumps(table, indent=2))
    text = re.sub(r"^( *)/\* core \*/\n", lambda found: textwrap.indent(core, found[1]), template, flags=re.M)
    return f"/* eslint-disable */\n{text}"


def _entry(slot: Slot, location: Location) -> dict[str, object]:
    entry = {"command": command(slot, location), "timeout": slot.timeout, "shut": slot.shut}
    return {**entry, "withholds": True} if slot.withholds else entry


def entries_in(plugin: Path) -> dict[str, object]:
    """By native event, as the file has them now."""
    table = re.search(r"^( *)const ENTRIES = (\{.*?^\1\})", (read_bytes(plugin) or b"").decode(), re.M | re.S)
    return dict(json.loads(table[2])) if table else {}


def _name(location: Location) -> str:
    """Of two plugins with one name, an agent may load only one."""
    return location.tag.replace(":", "-")
