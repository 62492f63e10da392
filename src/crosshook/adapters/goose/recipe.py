"""goose, headless, on Chat Completions. It has no trust step, and no tool that reads a text file."""

import json
import shlex
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import MCP_SERVER, BareHooks, Launch, Options, Recipe
from crosshook.rig.routes import Route, in_pieces, subagent
from crosshook.rig.script import ScriptedCall


def _enable(extension: str) -> ScriptedCall:
    return ScriptedCall("extensionmanager__manage_extensions", {"action": "enable", "extension_name": extension})


class Goose(Recipe):
    package = "@aaif/goose-binary-linux-x64"  # The makers' own: ui/goose-binary in aaif-goose/goose.
    version = "1.52.0"
    executables = ("goose", "goose-binary-linux-x64")
    stay_shut = {"on_failure": "block"}

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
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

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".agents/plugins/bare/hooks/hooks.json", json.dumps({"hooks": hooks.groups()}))

    def routes(self) -> list[Route]:
        def in_code(command: str) -> ScriptedCall:
            code = f"async function run() {{ return await Developer.shell({{command: {in_pieces(command)}}}); }}"
            return ScriptedCall("execute_typescript", {"code": code})

        return [
            subagent(lambda task: ScriptedCall("delegate", {"instructions": task}), self.shell),
            # Last, because with this extension on, the other tools are offered only through it.
            Route("execute_typescript", in_code, lambda _: [_enable("code_execution")]),
        ]

    def revealing(self, model: str) -> list[ScriptedCall]:
        """The model can switch on these extensions by itself."""
        return [_enable(name) for name in ("summarize", "todo", "chatrecall", "orchestrator")]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("shell", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("write", {"path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("edit", {"path": str(path), "before": old, "after": new})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(f"{server}__{tool}", args)


RECIPE = Goose()
