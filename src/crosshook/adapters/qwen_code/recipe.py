"""Qwen Code, headless, on Chat Completions. Folder trust is off by default, so there is no trust step."""

from __future__ import annotations

import json
from pathlib import Path

from crosshook.rig import BareHooks, Box, Call, Launch, Options, Recipe
from crosshook.rig.recipe import mcp_servers

_SETTINGS = {
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    # Background memory agents offer tools too, and would take calls from the script.
    "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
}


class QwenCode(Recipe):
    package = "@qwen-code/qwen-code"
    version = "0.24.4"
    executables = ("qwen",)
    full_context = 170_000
    summary_request = "You are the component that summarizes a conversation"
    unreachable_events = ("session_end",)  # A headless run ends without it.

    def prepare(self, box: Box, options: Options) -> Launch:
        # The lowest layer of settings: the user's and the project's, where hooks live, stay untouched.
        settings = {**_SETTINGS, "mcpServers": mcp_servers(options, alwaysLoadTools=True)}
        env = {
            "QWEN_CODE_SYSTEM_DEFAULTS_PATH": str(box.put(box.root / "defaults.json", json.dumps(settings))),
            "OPENAI_API_KEY": "dummy",
            "OPENAI_BASE_URL": f"{options.url}/v1",
            "OPENAI_MODEL": options.model,
        }
        mode = "yolo" if options.approve else "default"
        return Launch(["--auth-type", "openai", "--approval-mode", mode, "--prompt", options.prompt], env)

    def wire_bare(self, box: Box, hooks: BareHooks) -> None:
        box.put(".qwen/settings.json", json.dumps({"hooks": hooks.groups()}))

    def delegate(self, task: str) -> Call:
        return Call(
            "agent",
            {"description": "Help", "prompt": task, "subagent_type": "general-purpose", "run_in_background": False},
        )

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def write(self, path: str | Path, text: str) -> Call:
        return Call("write_file", {"file_path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> Call:
        return Call("edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> Call:
        return Call("read_file", {"file_path": str(path)})


RECIPE = QwenCode()
