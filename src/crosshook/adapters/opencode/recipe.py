"""OpenCode 1.x, on Chat Completions. Its settings travel in the environment, and it has no trust step."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from crosshook.rig import BareHooks, Box, Call, Launch, Options, Recipe
from crosshook.rig.recipe import MCP_SERVER, patch_envelope


class OpenCode(Recipe):
    package = "opencode-ai"
    version = "1.19.5"
    executables = ("opencode",)
    patch_model = "gpt-5"
    full_context = 199_000
    summary_request = "You are a context summarization agent"
    reports_failed_commands = False

    def environment(self, box: Box) -> dict[str, str]:
        return {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            # Loading any plugin waits for an install of the plugin SDK; this makes that fail at once.
            "npm_config_offline": "true",
        }

    def prepare(self, box: Box, options: Options) -> Launch:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{options.url}/v1", "apiKey": "dummy"},
            "models": {options.model: {"limit": {"context": 200000, "output": 8000}}},
        }
        config = {
            "provider": {"local": provider},
            "enabled_providers": ["local"],
            "model": f"local/{options.model}",
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
        }
        if not options.approve:
            config["permission"] = {"bash": "ask", "edit": "ask"}
        if options.mcp_command:
            config["mcp"] = {MCP_SERVER: {"type": "local", "command": options.mcp_command}}
        return Launch(["run", "--title", "run", options.prompt], {"OPENCODE_CONFIG_CONTENT": json.dumps(config)})

    def wire_bare(self, box: Box, hooks: BareHooks) -> None:
        plugin = Path(__file__).with_name("bare.js").read_text("utf-8")
        box.put(".opencode/plugins/bare.js", f"const commands = {json.dumps(hooks.commands)};\n{plugin}")

    def delegate(self, task: str) -> Call:
        return Call("task", {"description": "Help", "prompt": task, "subagent_type": "general"})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def write(self, path: str | Path, text: str) -> Call:
        return Call("write", {"filePath": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> Call:
        return Call("edit", {"filePath": str(path), "oldString": old, "newString": new})

    def read(self, path: str | Path) -> Call:
        return Call("read", {"filePath": str(path)})

    def patch(self, body: str) -> Call:
        return Call("apply_patch", {"patchText": patch_envelope(body)})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> Call:
        return Call(f"{server}_{tool}", args)


RECIPE = OpenCode()
