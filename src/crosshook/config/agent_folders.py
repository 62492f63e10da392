"""What an agent's folder holds. The config reads it too, since `[[import]]` names agents' own files."""

import importlib
import os
import tomllib
from functools import cache
from types import ModuleType
from typing import Any

from crosshook.editing.text import read_whole
from crosshook.runtime.codec.dialect import ADAPTERS

# A folder has files only for what its agent has.
_NO_INSTRUCTIONS = {"why": "no instruction file is known for it"}
_WITHOUT_A_FILE: dict[str, dict[str, Any]] = {
    "bundle": {"none": "crosshook builds no plugin for it"},
    "instructions": {"project": _NO_INSTRUCTIONS, "user": _NO_INSTRUCTIONS},
    "managed": {"file": {}},
    "parts": {},
    "sandbox": {},
    "permissions": {"model": "unknown", "why": "no source says whether it has permission rules"},
}


@cache
def facts_of(agent_id: str, stem: str = "wiring") -> Any:
    path = f"{ADAPTERS}/{agent_id}/{stem}.toml"
    if stem in _WITHOUT_A_FILE and not os.path.exists(path):
        return _WITHOUT_A_FILE[stem]
    return tomllib.loads(read_whole(path).decode())


def code_of(agent_id: str, stem: str) -> ModuleType | None:
    exists = os.path.exists(f"{ADAPTERS}/{agent_id}/{stem}.py")
    return importlib.import_module(f"crosshook.adapters.{agent_id}.{stem}") if exists else None


def host_of(agent_id: str) -> str:
    """The agent whose entry serves this one: itself, unless the two share a hook file."""
    host: str = facts_of(agent_id).get("shares", agent_id)
    return host


def groups_hooks(agent_id: str, native: str) -> bool:
    """Whether an entry holds a list of hooks, and is not itself one."""
    grouped = facts_of(host_of(agent_id)).get("entry", {}).get("grouped", True)
    return grouped if isinstance(grouped, bool) else native in grouped
