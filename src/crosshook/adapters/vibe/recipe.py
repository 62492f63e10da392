"""Mistral Vibe, headless, on Chat Completions."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.programs import Installing
from crosshook.rig.recipe import MCP_SERVER, BareHooks, Launch, Options, Recipe, mcp_servers, merge_toml
from crosshook.rig.routes import Route, in_pieces
from crosshook.rig.script import ScriptedCall


def _code(call: str) -> ScriptedCall:
    """Most of its tools are reached only from code."""
    return ScriptedCall("run_typescript", {"code": f"async function main() {{ return await tools.{call} }}"})


class Vibe(Recipe):
    registry = "pypi"
    package = "mistral-vibe"
    version = "3.0.2"
    executables = ("vibe",)
    reports_failed_commands = False
    hooked_as = {
        "bash": "file_system.bash",
        "edit": "file_system.search_replace",
        "read_file": "file_system.read_file",
        "write_file": "file_system.write_file",
        "skill": "skill.read",
        "todo": "vibe.todo",
        "unified_harness_scratchpad": "vibe.unified_harness_scratchpad",
        "wait": "self.wait",
    }
    stay_shut = {"strict": True}

    def installing(self, folder: Path) -> Installing:
        return Installing(python="3.12")

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        provider = {"name": "local", "api_base": f"{options.url}/v1", "api_key_env_var": "SCRIPTED_KEY"}
        settings: dict[str, Any] = {
            "active_model": options.model,
            **dict.fromkeys(("enable_telemetry", "enable_update_checks", "enable_auto_update"), False),
            "providers": [{**provider, "api_style": "openai", "backend": "generic"}],
            "models": [{"name": options.model, "provider": "local", "alias": options.model}],
        }
        if options.mcp_command:
            settings["mcp_servers"] = [mcp_servers(options, name=MCP_SERVER, transport="stdio")[MCP_SERVER]]
        merge_toml(box.home / ".vibe/config.toml", settings)
        merge_toml(box.home / ".vibe/trusted_folders.toml", {"trusted": [str(box.repo)] * options.trust})
        flags = ["--auto-approve"] * options.approve
        return Launch([*flags, "-p", options.prompt], {"SCRIPTED_KEY": "dummy"})

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        shared = {"timeout": hooks.seconds, **hooks.settings}
        listed = [{"name": name, "type": name, "command": line, **shared} for name, line in hooks.commands.items()]
        merge_toml(box.repo / ".vibe/hooks.toml", {"hooks": listed})

    def routes(self) -> list[Route]:
        def in_code(function: str) -> Callable[[str], ScriptedCall]:
            return lambda command: _code(f"{function}({{command: {in_pieces(command)}}})")

        def spawn(task: str) -> list[ScriptedCall]:
            return [_code(f"agents.spawn({json.dumps({'name': 'helper', 'message': task})})")]

        return [
            Route("run_typescript", in_code("file_system.bash")),
            Route("process.start", in_code("process.start")),
            Route("agents.spawn", self.shell, spawn, delegated=True),
        ]

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return _code(f"mcp_{server}.{tool}({json.dumps(args)})")

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("bash", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("write_file", {"path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read_file", {"path": str(path)})


RECIPE = Vibe()
