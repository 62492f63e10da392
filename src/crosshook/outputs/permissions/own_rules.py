"""The agents' own permission files, and the config of theirs that would loosen a deny or an ask of ours."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.adapters.permission_forms import ConfigLayer
from crosshook.adapters.registry import Agent
from crosshook.config import Scope
from crosshook.editing import read_data, read_text
from crosshook.editing.front_matter import split_front_matter
from crosshook.outputs.permissions.rendering import AgentRules, Placement
from crosshook.runtime.errors import CrosshookError


def rule_files(each: Agent, root: Path) -> list[Path]:
    names = [*each.facts("permissions").get("project", ()), *each.data.get("adopt", {}).get("permission_files", ())]
    return sorted({path for name in names for path in root.glob(name)})


def with_overrides(each: Agent, scope: Scope, found: AgentRules) -> Iterator[Placement]:
    layers = _layers(each, scope, found.file) if found.file else []
    module: Any = each.code("permissions") if "other_layers" in each.facts("permissions") else None
    for one in found.placements:
        entries = one.entries if module and one.rule.action != "allow" else ()
        by = next(filter(None, (module.overridden(entry, layers) for entry in entries)), None)
        yield one._replace(overridden=True, reason=f"{by} overrides it; tighten or remove that") if by else one


def _layers(each: Agent, scope: Scope, ours: Path) -> list[ConfigLayer]:
    """In the order in which the agent reads them."""
    names = each.facts("permissions").get("other_layers", ())
    paths = [path for name in names for path in each.paths(name, scope.project_in_use().root)]
    place = paths.index(ours) if ours in paths else len(paths)
    return [
        ConfigLayer(scope.shown(path), settings, index > place)
        for index, path in enumerate(paths)
        if isinstance(settings := _settings(path), dict)
    ]


def _settings(path: Path) -> Any:
    try:
        if path.suffix != ".md":
            return read_data(path)
        saved = read_text(path)
        return split_front_matter(saved.text)[0] if saved else None
    except CrosshookError:
        return None
