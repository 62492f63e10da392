"""For an agent that loads JavaScript: its plugin, which is its own template around the core that all share."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from crosshook.adapters.registry import Agent
from crosshook.editing import Claim, OwnedFile, read_bytes
from crosshook.outputs.wiring.command_lines import Location, command
from crosshook.outputs.wiring.slots import Slot

_CORE = Path(__file__).with_name("plugin_core.js")


def plugin_claims(host: Agent, slots: Sequence[Slot], file: Path, location: Location) -> list[Claim]:
    path = plugin_path(file, location)
    ours = b"Written by `crosshook" in (read_bytes(path) or b"")  # even if the ledger is lost
    texts = {path.name: plugin_text(host, slots, location)}
    for name, value in host.entry.get("beside", {}).items():
        texts[name] = json.dumps(value, indent=2).replace("@NAME@", _name(location)) + "\n"
    return [OwnedFile(path.with_name(name), text.encode(), adopt=ours) for name, text in texts.items()]


def plugin_path(file: Path, location: Location) -> Path:
    """`file` is the user's or the project's plugin. Each bound repo has one of its own beside the user's."""
    if location.only_in is None:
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
