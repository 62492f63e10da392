"""Gemini CLI, headless, on the Gemini protocol."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from crosshook.rig import BareHooks, Box, Call, Launch, Options, Recipe
from crosshook.rig.recipe import mcp_servers, merge_json

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    # From turn 30 on it asks a second model whether the session loops, and stalls on our answer.
    "model": {"disableLoopDetection": True},
}


class GeminiCli(Recipe):
    package = "@google/gemini-cli"
    version = "0.72.0"
    executables = ("gemini",)
    model = "gemini-2.5-flash"
    full_context = 700_000
    summary_request = "<state_snapshot>"
    reports_failed_commands = False

    def prepare(self, box: Box, options: Options) -> Launch:
        merge_json(box.home / ".gemini/settings.json", {**_SETTINGS, "mcpServers": mcp_servers(options)})
        env = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": options.url}
        if options.trust:
            env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        mode = "yolo" if options.approve else "default"
        return Launch(["--model", options.model, "--approval-mode", mode, "--prompt", options.prompt], env)

    def wire_bare(self, box: Box, hooks: BareHooks) -> None:
        box.put(".gemini/settings.json", json.dumps({"hooks": hooks.groups(per_second=1000)}))

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def write(self, path: str | Path, text: str) -> Call:
        return Call("write_file", {"file_path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> Call:
        return Call("replace", {"instruction": "edit", "file_path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> Call:
        return Call("read_file", {"file_path": str(path)})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> Call:
        return Call(f"mcp_{server}_{tool}", args)


RECIPE = GeminiCli()
