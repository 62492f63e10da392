"""The `[bundle]` table, with its defaults filled in."""

from __future__ import annotations

import re
from dataclasses import dataclass

from crosshook.config import Config
from crosshook.features.parts.reading import checked_name

_VERSION = r"(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?"
# Claude Code keeps such names for its maker's own plugins, and project wiring has the goose plugin "crosshook".
_RESERVED = (
    r"(claude|anthropics?|cc-plugin)(-.*)?|agent-skills|crosshook|inline|builtin|skills-dir|npm|pip|uv|cargo|github|gh"
)


@dataclass(frozen=True)
class About:
    name: str
    version: str
    description: str
    author: str


def about(config: Config) -> About:
    table = config.data.get("bundle", {})
    default = "-".join(re.findall(r"[a-z0-9]+", config.scope.root.name.lower()))[:50].strip("-") or "policy"
    name = table.get("name", f"policy-{default}" if re.fullmatch(_RESERVED, default) else default)
    with config.blaming(("bundle", "name")):
        checked_name(name, "plugin")
    if re.fullmatch(_RESERVED, name):
        raise config.error(("bundle", "name"), f'the name "{name}" is reserved; choose another')
    version = table.get("version", "0.1.0")
    if not re.fullmatch(_VERSION, version, re.A):
        raise config.error(("bundle", "version"), f'"{version}" is not a version such as 1.2.0')
    hooks = ", ".join(hook.name for hook in config.hooks)
    description = table.get("description", f"Hooks for coding agents: {hooks}" if hooks else f"The {name} policy")
    return About(name, version, description, table.get("author", name))
