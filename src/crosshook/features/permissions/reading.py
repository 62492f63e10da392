"""The rules that a project's agents have of their own."""

from __future__ import annotations

from pathlib import Path

from crosshook.adapters.permission_reading import Reading
from crosshook.adapters.registry import Agent
from crosshook.editing import decode
from crosshook.editing.theirs import Theirs


def rule_files(each: Agent, root: Path) -> list[Path]:
    names = [*each.facts("permissions").get("project", ()), *each.data.get("adopt", {}).get("permission_files", ())]
    return sorted({path for name in names for path in root.glob(name)})


def own_rules(each: Agent, path: Path, theirs: Theirs) -> list[Reading]:
    read = getattr(each.code("permissions"), "read", None)
    if read is None:
        return []
    is_data = path.suffix in (".json", ".jsonc", ".toml")
    return list(read(theirs.data_of(path) if is_data else {"text": decode(theirs.bytes_of(path) or b"", path).text}))
