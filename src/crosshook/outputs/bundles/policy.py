"""The `[bundle]` table, with its defaults filled in."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from crosshook.adapters.registry import Agent
from crosshook.config import Config, Hook
from crosshook.outputs.bundles.gathering import Gathered, gather
from crosshook.outputs.instructions.settings import instructions_of
from crosshook.outputs.parts.files import refuse_key
from crosshook.outputs.parts.model import Part, SourceFile
from crosshook.outputs.parts.reading import checked_name, parts_of
from crosshook.outputs.permissions.claims import configured
from crosshook.outputs.permissions.rendering import Placement
from crosshook.outputs.wiring.command_lines import Location
from crosshook.outputs.wiring.compiling import compile_hook, dumped, hook_list
from crosshook.outputs.wiring.runtime_file import launcher_files
from crosshook.outputs.wiring.slots import CompiledHook
from crosshook.runtime.codec.dialect import agent_ids

_VERSION = r"(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?"
# Claude Code keeps such names for its maker's own plugins, and project wiring has the goose plugin "crosshook".
_RESERVED = (
    r"(claude|anthropics?|cc-plugin)(-.*)?|agent-skills|crosshook|inline|builtin|skills-dir|npm|pip|uv|cargo|github|gh"
)
INSTRUCTIONS_FILE = "Instructions"  # builtin:context shows the name as a heading
_INSTRUCTIONS_HOOK = "bundle:instructions:"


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


@dataclass(frozen=True)
class Contents:
    config: Config
    about: About
    gathered: Gathered
    parts: list[Part]
    rules: dict[str, tuple[Placement, ...]]  # by agent
    instructions: str
    instructed: tuple[str, ...]

    @classmethod
    def of(cls, config: Config, notes: list[str]) -> Contents:
        instructions = instructions_of(config)
        # No format has rules for some paths that every agent reads alike, so the paths are said in words.
        scoped = [f"For files that match {', '.join(rule.paths)}:\n{rule.text}" for rule in instructions.rules]
        text = "\n\n".join(filter(None, [instructions.text, *scoped]))
        backstop = Hook.from_table({"command": "builtin:permissions", "agents": agent_ids()})
        rules = {each.agent: each.placements for each in configured(config._replace(hooks=(backstop,), memo={}))}
        gathered, parts = gather(config, notes), parts_of(config, notes)
        return cls(config, about(config), gathered, parts, rules, text, instructions.agents if text else ())

    def hooks_for(self, agents: Sequence[Agent]) -> list[CompiledHook]:
        """The config's hooks, and the backstop that carries its permission rules. A pack has its own."""
        hosts = {each.host.id for each in agents}
        hooks: list[CompiledHook] = [
            {**hook, "agents": sorted(hosts.intersection(hook["agents"]))} for hook in self.gathered.hooks
        ]
        guarded = [each for each in agents if any(one.backstop for one in self.rules.get(each.id, ()))]
        if guarded:
            hooks = [hook for hook in hooks if hook.get("builtin") != "permissions" or "table" in hook]
            hooks.append(self._builtin("permissions", guarded))
        return [hook for hook in hooks if hook["agents"]]

    def instructions_hook(self, agents: Sequence[Agent], event: str) -> CompiledHook:
        when = "session_start" if event == "session_start" else "prompt"
        table = {
            "files": [f".crosshook/{INSTRUCTIONS_FILE}"],
            "when": when,
            "max_characters": len(self.instructions) + 100,
        }
        return {
            **self._builtin("context", agents),
            "name": f"{_INSTRUCTIONS_HOOK}{event}",
            "events": [event],
            "table": table,
        }

    def _builtin(self, name: str, agents: Sequence[Agent]) -> CompiledHook:
        hook = Hook.from_table({"command": f"builtin:{name}", "agents": [each.id for each in agents]})
        return {**compile_hook(hook), "name": f"bundle:{name}"}

    def folder(self, hooks: list[CompiledHook], location: Location) -> dict[str, SourceFile]:
        """The handlers' files as they lie in the project, with the launcher in `.crosshook/` beside them."""
        listed = hook_list(self.config, hooks, "plugin", location, {})
        wanted = {hook.interface.table for hook in self.config.hooks if hook.interface} | {"permissions"}
        listed["tables"] = {name: table for name, table in listed["tables"].items() if name in wanted}
        of_packs = [(hook["builtin"], hook["table"]) for hook in self.gathered.hooks if "table" in hook]
        for name, table in (*listed["tables"].items(), *of_packs):
            if name not in ("guard", "permissions", "rules"):  # those may well describe keys
                refuse_key(json.dumps(table, default=str), f"[{name}]", "a bundle never carries one")
        for guest, host in listed["hosts"].items():
            if host in listed["entries"]:
                listed["entries"][guest] = {"budgets": listed["entries"][host]["budgets"]}
        own = dict(launcher_files())
        own["hooks.json"] = dumped({**listed, "repair": location.repair})
        if any(hook["name"].startswith(_INSTRUCTIONS_HOOK) for hook in hooks):
            own[INSTRUCTIONS_FILE] = f"{self.instructions}\n".encode()
        return self.gathered.files | {f".crosshook/{name}": SourceFile(data) for name, data in own.items()}


def context_event(each: Agent) -> str | None:
    """The earliest event at which a hook's text reaches this agent's model."""
    events = ("session_start", "prompt_submit")
    return next((name for name in events if each.dialect.honours(name, "context")), None)
