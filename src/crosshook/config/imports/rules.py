"""The deny and ask rules of an agent's own file that mean the same in the other agents."""

import re
from pathlib import Path

from crosshook.config.agent_folders import code_of
from crosshook.config.hooks import as_list
from crosshook.config.imports.source import Source
from crosshook.config.patterns import first_slip
from crosshook.editing import decode
from crosshook.editing.originals import Originals
from crosshook.runtime.rules.native import Reading

_EVERY_FILE = re.compile(r"[./*]+")


def own_rules(owner: str, path: Path, theirs: Originals) -> list[Reading]:
    read = getattr(code_of(owner, "permissions"), "read", None)
    if read is None:
        return []
    is_data = path.suffix in (".json", ".jsonc", ".toml")
    return list(read(theirs.data_of(path) if is_data else {"text": decode(theirs.bytes_of(path) or b"", path).text}))


def read_rules(source: Source, theirs: Originals) -> None:
    """Fills in its `rules` and `left`. An allow concerns its own agent alone."""
    skipped = as_list(source.table.get("skip", ()))
    for one in own_rules(source.owner, source.path, theirs):
        if one.action == "allow" or one.text in skipped:
            continue
        if why := _why_it_stays(one):
            source.leave(f"{one.action} {one.text}", why)
        else:
            source.rules.append(one)


def _why_it_stays(one: Reading) -> str | None:
    if one.rule is None:
        return one.why
    if slip := first_slip({"permissions": {"rules": [str(one.rule)]}}):
        return slip[1].partition(": ")[2]
    if one.rule.pattern is not None and not _EVERY_FILE.fullmatch(one.rule.pattern):
        return None
    if one.action == "ask":
        return "an ask about a whole tool would stop every such call in an agent that cannot ask"
    return None if one.rule.capability in ("shell", "mcp") else "it names one tool, and would stop others elsewhere"
