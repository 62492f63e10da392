"""Cline CLI, in act mode, on Chat Completions. Its default mode ends only when the model calls a tool for that."""

import json
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers, merge_json
from crosshook.rig.routes import Route, subagent
from crosshook.rig.script import ScriptedCall


class Cline(Recipe):
    package = "cline"
    version = "3.0.76"
    executables = ("cline",)
    try_again = '{"error":"crosshook: the hooks are still judging'
    reports_failed_commands = False
    unreachable_events = ("tool_failure",)  # Its own tools report a failure as their result.

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        # On a busy machine its 4 seconds for loading a plugin would end a trial by chance.
        return {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_TELEMETRY_DISABLED": "1", "CLINE_PLUGIN_IMPORT_TIMEOUT_MS": "60000"}

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        folder, provider = box.home / ".cline/data/settings", "openai-compatible"
        settings = {"provider": provider, "apiKey": "dummy", "model": options.model, "baseUrl": f"{options.url}/v1"}
        saved = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        merge_json(
            folder / "providers.json", {"version": 1, "lastUsedProvider": provider, "providers": {provider: saved}}
        )
        if options.mcp_command:
            merge_json(folder / "cline_mcp_settings.json", {"mcpServers": mcp_servers(options)})
        # It takes a prompt of one word for a command, and gives up after three failed calls in a row.
        flags = ["--act", "--auto-approve", json.dumps(options.approve), "--retries", "100"]
        return Launch([*flags, f"{options.prompt} now"], {"CLINE_SESSION_BACKEND_MODE": "local"})

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".cline/plugins/bare.js", hooks.plugin(Path(__file__).with_name("plugin.js")))

    def routes(self) -> list[Route]:
        def spawn(task: str) -> ScriptedCall:
            return ScriptedCall("spawn_agent", {"systemPrompt": "Help.", "task": task})

        def teammate(task: str) -> list[ScriptedCall]:
            return [
                ScriptedCall("team_spawn_teammate", {"agentId": "mate", "rolePrompt": "Help."}),
                ScriptedCall("team_run_task", {"agentId": "mate", "task": task, "runMode": "sync"}),
            ]

        return [subagent(spawn, self.shell), Route("team_run_task", self.shell, teammate, delegated=True)]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("run_commands", {"commands": [command]})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("editor", {"path": str(path), "new_text": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("editor", {"path": str(path), "old_text": old, "new_text": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read_files", {"files": [{"path": str(path)}]})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(f"{server}__{tool}", args)


RECIPE = Cline()
