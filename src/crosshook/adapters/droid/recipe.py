"""Factory Droid (`droid exec`) with a model of one's own, on Chat Completions. It has no trust step."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from crosshook.rig import Box, Call, Launch, Options, Recipe
from crosshook.rig.recipe import mcp_servers, merge_json, patch_envelope


class Droid(Recipe):
    package = "droid"
    version = "0.215.0"
    executables = ("droid",)
    patch_model = "gpt-5.3-codex"

    def environment(self, box: Box) -> dict[str, str]:
        return {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}

    def prepare(self, box: Box, options: Options) -> Launch:
        model = {
            "model": options.model,
            "displayName": "scripted",
            "baseUrl": f"{options.url}/v1",
            "apiKey": "dummy",
            "provider": "openai" if options.model.startswith("gpt-") else "generic-chat-completion-api",
        }
        merge_json(box.home / ".factory/settings.json", {"customModels": [model], "cloudSessionSync": False})
        if options.mcp_command:
            merge_json(box.home / ".factory/mcp.json", {"mcpServers": mcp_servers(options, type="stdio")})
        # Without this Droid is read-only, and a call that needs approval ends the run.
        approval = ["--auto", "high"] if options.approve else []
        return Launch(["exec", "-m", "custom:scripted-0", *approval, options.prompt])

    def shell(self, command: str) -> Call:
        return Call("Execute", {"command": command, "summary": "Run", "riskLevel": "low", "riskLevelReason": "Local"})

    def write(self, path: str | Path, text: str) -> Call:
        return Call("Create", {"file_path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": str(path), "old_str": old, "new_str": new})

    def read(self, path: str | Path) -> Call:
        return Call("Read", {"file_path": str(path)})

    def patch(self, body: str) -> Call:
        return Call("ApplyPatch", patch_envelope(body))

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> Call:
        return Call(f"{server}___{tool}", args)


RECIPE = Droid()
