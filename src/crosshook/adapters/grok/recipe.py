"""Grok Build, headless, with a custom model on Chat Completions."""

import json
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers, merge_toml
from crosshook.rig.routes import Route, background
from crosshook.rig.script import ScriptedCall


class Grok(Recipe):
    package = "@xai-official/grok"
    version = "1.0.41"
    executables = ("grok",)
    reports_failed_commands = False
    unreachable_events = ("pre_compact", "tool_failure")

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        model = {"model": options.model, "base_url": f"{options.url}/v1", "env_key": "SCRIPTED_KEY"}
        settings: dict[str, Any] = {
            "cli": {"auto_update": False},
            "models": {"default": options.model},
            "model": {options.model: {**model, "context_window": 200_000}},
        }
        if options.mcp_command:
            settings["mcp_servers"] = mcp_servers(options)
        merge_toml(box.home / ".grok/config.toml", settings)
        flags = ["--trust"] * options.trust + ["--always-approve"] * options.approve
        return Launch(["-p", options.prompt, "-m", options.model, *flags], {"SCRIPTED_KEY": "dummy"})

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".grok/hooks/bare.json", json.dumps({"hooks": hooks.groups()}))

    def delegate(self, task: str) -> ScriptedCall:
        return ScriptedCall("spawn_subagent", {"prompt": task, "description": "Help", "background": False})

    def routes(self) -> list[Route]:
        def monitor(command: str) -> ScriptedCall:
            return ScriptedCall("monitor", {"command": command, "description": "Watch"})

        return [*super().routes(), background(self.shell, background=True), Route("monitor", monitor)]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("run_terminal_command", {"command": command, "description": "Run a command"})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("write", {"file_path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("search_replace", {"file_path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read_file", {"target_file": str(path)})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall("use_tool", {"tool_name": f"{server}__{tool}", "tool_input": args})


RECIPE = Grok()
