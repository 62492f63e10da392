"""OpenCode 1.x, on Chat Completions. Its settings travel in the environment, and it has no trust step."""

import json
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import MCP_SERVER, BareHooks, Launch, Options, Recipe, patch_envelope
from crosshook.rig.script import ScriptedCall

_DOWNLOADS = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")


class OpenCode(Recipe):
    package = "opencode-ai"
    version = "1.19.5"
    executables = ("opencode",)
    patch_model: str | None = "gpt-5"
    full_context = 199_000
    summary_request = "You are a context summarization agent"
    reports_failed_commands = False
    prefix = "OPENCODE"  # Of its variables.
    plugins = ".opencode/plugins"

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        return {
            **{f"{self.prefix}_DISABLE_{part}": "1" for part in _DOWNLOADS},
            # Loading any plugin waits for an install of the plugin SDK; this makes that fail at once.
            "npm_config_offline": "true",
        }

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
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
        return Launch(["run", "--title", "run", options.prompt], {f"{self.prefix}_CONFIG_CONTENT": json.dumps(config)})

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(f"{self.plugins}/bare.js", hooks.plugin(Path(__file__).with_name("plugin.js")))

    def delegate(self, task: str) -> ScriptedCall:
        return ScriptedCall("task", {"description": "Help", "prompt": task, "subagent_type": "general"})

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("bash", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("write", {"filePath": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("edit", {"filePath": str(path), "oldString": old, "newString": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read", {"filePath": str(path)})

    def patch(self, body: str) -> ScriptedCall:
        return ScriptedCall("apply_patch", {"patchText": patch_envelope(body)})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(f"{server}_{tool}", args)


RECIPE = OpenCode()
