"""The hook list that the launcher reads, and the files of the launcher's folder."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import crosshook
from crosshook.config import Config, Hook, Scope
from crosshook.editing.text import read_whole
from crosshook.runtime.launcher.hooklist import VERSION
from crosshook.wiring.agents import Agent, agent, agents_files, every_agent, reached
from crosshook.wiring.commands import Location
from crosshook.wiring.entries import marker
from crosshook.wiring.slots import CompiledHook, Slot, guests, slots

# Tables that only the command line reads. Every other is for a built-in handler, and is compiled.
_NOT_COMPILED = ("version", "hook", "instructions", "check", "bundle", "mcp", "skill", "command", "subagent")
_PACKAGE = Path(crosshook.__file__).parent
_AGENT_FILES = ("dialect.json", "evidence.json", "codec.py")
_AGENT_FILES_FOR = {"budget": ("usage.py",)}


def compile_hook(hook: Hook, scope: Scope) -> CompiledHook:
    compiled: CompiledHook = {
        "name": hook.name,
        "command": hook.command,
        "agents": sorted({each.host.id for each in reached(hook.agents, scope)}),
        "events": list(hook.events),
        "tools": list(hook.tools),
        "listings": hook.listings,
        "timeout": hook.timeout,
        "on_error": hook.on_error,
    }
    optional = {
        "builtin": hook.builtin,
        "file": hook.script,
        "arguments": hook.python_arguments,
        "watch": list(hook.watch) or None,
    }
    if hook.module:
        compiled |= {"judges": hasattr(hook.module, "handle"), "records": hasattr(hook.module, "record")}
    return compiled | {key: value for key, value in optional.items() if value is not None}


def slots_by_host(hooks: Sequence[CompiledHook]) -> dict[str, list[Slot]]:
    hosts = sorted({host for hook in hooks for host in hook["agents"]})
    return {host: found for host in hosts if (found := slots(agent(host), hooks))}


def hook_list(
    config: Config, hooks: Sequence[CompiledHook], kind: str, location: Location, files: Mapping[str, str]
) -> dict[str, Any]:
    """`kind` is project, user, bound or plugin. `files` names the config file that holds each agent's entries."""
    listed: dict[str, Any] = {
        "version": VERSION,
        "scope": kind,
        "hooks": list(hooks),
        "tables": {name: table for name, table in config.data.items() if name not in _NOT_COMPILED},
        "hosts": {each.id: each.host.id for each in every_agent() if each.host is not each},
        "entries": {
            host: _entry_facts(agent(host), found, location, files.get(host))
            for host, found in slots_by_host(hooks).items()
        },
    }
    if any("builtin" in hook for hook in hooks):
        listed["protected"] = agents_files()
    return listed


def _entry_facts(host: Agent, found: list[Slot], location: Location, file: str | None) -> dict[str, Any]:
    facts: dict[str, Any] = {"budgets": {slot.native: slot.budget for slot in found}}
    sure = {g.id: [mark for mark in g.dialect.data["marks"] if mark.get("sure")] for g in guests(host)}
    if sure:
        facts["guests"] = sure
    if file:
        # Reversed, so that an event with several native ones is known by the first.
        tags = {slot.event: marker(slot, location) for slot in reversed(found)}
        facts |= {"file": file, "tags": tags}
    return facts


def dumped(listed: Mapping[str, Any]) -> bytes:
    """One hook, table or agent a line, so that a change makes a short diff."""

    def lines(value: Any) -> str:
        if not value or not isinstance(value, list | dict):
            return json.dumps(value)
        if isinstance(value, list):
            return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"
        members = (f"    {json.dumps(key)}: {json.dumps(item, default=str)}" for key, item in value.items())
        return "{\n" + ",\n".join(members) + "\n  }"

    return ("{\n" + ",\n".join(f'  "{key}": {lines(value)}' for key, value in listed.items()) + "\n}\n").encode()


def launcher_files(builtins: Iterable[str]) -> dict[str, bytes]:
    """The launcher and the runtime, by their paths in the folder. Only the named built-ins come along."""
    files = {name: _read(f"wiring/folder/{name}") for name in ("hook.sh", "hook.ps1", "launch.py", "warmstart.py")}
    files[".gitignore"] = b"__pycache__/\n"
    # The scripts break if git gives them CRLF line ends.
    files[".gitattributes"] = b"* text eol=lf\ncrosshook/** linguist-generated\n"
    return files | {f"crosshook/{name}": _read(name) for name in runtime_names(builtins)}


def runtime_names(builtins: Iterable[str]) -> list[str]:
    """The runtime's files, relative to the package."""
    wanted = {"__init__", *builtins}
    per_agent = [*_AGENT_FILES, *(name for builtin in wanted for name in _AGENT_FILES_FOR.get(builtin, ()))]
    found = ["__init__.py", "adapters/__init__.py"]
    for name in _files_under("runtime"):
        parts = name.split("/")
        if parts[1] != "builtins" or parts[2].removesuffix(".py") in wanted:
            found.append(name)
    for each in every_agent():
        present = [name for name in per_agent if os.path.exists(f"{_PACKAGE}/adapters/{each.id}/{name}")]
        found += [f"adapters/{each.id}/{name}" for name in present]
        found += [f"adapters/{each.id}/__init__.py"] * any(name.endswith(".py") for name in present)
    return sorted(found)


def _files_under(folder: str) -> Iterator[str]:
    for item in os.scandir(_PACKAGE / folder):
        if item.is_dir():
            yield from _files_under(f"{folder}/{item.name}") if item.name != "__pycache__" else ()
        elif not item.name.startswith(".") and not item.name.endswith((".pyc", "~")):
            yield f"{folder}/{item.name}"


def _read(name: str) -> bytes:
    return read_whole(f"{_PACKAGE}/{name}").replace(b"\r\n", b"\n")
