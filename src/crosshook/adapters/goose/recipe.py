"""goose, headless, on Chat Completions. It has no trust step, and no tool that reads a text file."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import Any

from crosshook.rig import BareHooks, Box, Call, Launch, Options, Recipe
from crosshook.rig.recipe import MCP_SERVER


class Goose(Recipe):
    package = "@aaif/goose-binary-linux-x64"  # The makers' own: ui/goose-binary in aaif-goose/goose.
    version = "1.52.0"
    executables = ("goose", "goose-binary-linux-x64")
    stay_shut = {"on_failure": "block"}

    def prepare(self, box: Box, options: Options) -> Launch:
        args = ["run", "-t", options.prompt]
        if options.mcp_command:
            args += ["--with-extension", f"{MCP_SERVER}:{shlex.join(options.mcp_command)}"]
        env = {
            "GOOSE_PROVIDER": "openai",
            "GOOSE_MODEL": options.model,
            "OPENAI_HOST": options.url,
            "OPENAI_API_KEY": "dummy",
            "GOOSE_MODE": "auto" if options.approve else "approve",
            "GOOSE_DISABLE_KEYRING": "1",
            "GOOSE_DISABLE_SESSION_NAMING": "true",
            "GOOSE_TELEMETRY_ENABLED": "false",
        }
        return Launch(args, env)

    def wire_bare(self, box: Box, hooks: BareHooks) -> None:
        box.put(".agents/plugins/bare/hooks/hooks.json", json.dumps({"hooks": hooks.groups()}))

    def shell(self, command: str) -> Call:
        return Call("shell", {"command": command})

    def write(self, path: str | Path, text: str) -> Call:
        return Call("write", {"path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> Call:
        return Call("edit", {"path": str(path), "before": old, "after": new})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> Call:
        return Call(f"{server}__{tool}", args)


RECIPE = Goose()
