"""Codex trusts the folder, and then each hook by its place in the file and a hash of its entry."""

import json
import re

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries
from crosshook.editing import read_data
from crosshook.runtime.store.repos import main_checkout


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    scope, path = wired.scope, wired.file
    settings = read_data(agent.home_path("~/.codex/config.toml")) or {}
    projects = settings.get("projects", {})
    folders = (scope.root, *scope.root.parents, main_checkout(str(scope.root)))
    if not scope.user and not any(projects.get(str(folder), {}).get("trust_level") == "trusted" for folder in folders):
        return "the folder and the hook"
    events = (read_data(path) or {}).get("hooks", {})
    states = settings.get("hooks", {}).get("state", {})
    if absent := next((native for native, command in wired.commands.items() if command is None), None):
        return f"the hook at {absent}"
    current = _hashes(agent, json.dumps({"hooks": events})) if states and agent.program() else {}
    for native, groups in events.items():
        for index, group in enumerate(groups if isinstance(groups, list) else ()):
            commands = [hook.get("command") for hook in group.get("hooks", ())]
            if (command := wired.commands.get(native, "")) in commands:
                place = f"{re.sub(r'(?<!^)(?=[A-Z])', '_', native).lower()}:{index}:{commands.index(command)}"
                state = states.get(f"{path}:{place}", {})
                if state.get("enabled") is False:
                    return f"the hook at {native} is switched off"
                if "trusted_hash" not in state:
                    return f"the hook at {native}"
                if current.get(place, state["trusted_hash"]) != state["trusted_hash"]:
                    return f"the hook at {native} has moved or changed since it was accepted"
    return None


def _hashes(agent: Agent, hooks: str) -> dict[str, str]:
    """The hash is Codex's own to compute, so a Codex in a throwaway home is asked for it."""
    from crosshook.adapters.codex_cli.recipe import CodexCli
    from crosshook.rig import Box

    with Box(agent.id, prefer_user=True) as box:
        box.put(box.home / ".codex/hooks.json", hooks)
        listed = CodexCli().list_hooks(box)["hooks"]
    return {hook["key"].rpartition("hooks.json:")[2]: hook["currentHash"] for hook in listed}
