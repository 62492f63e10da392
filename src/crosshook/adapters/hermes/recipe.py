"""Hermes Agent, headless, on Chat Completions."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from crosshook.rig import BareHooks, Box, Call, Launch, Options, Recipe
from crosshook.rig.recipe import mcp_servers, patch_envelope


def _merge_config(box: Box, ours: dict[str, Any]) -> None:
    from ruamel.yaml import YAML

    path = box.home / ".hermes/config.yaml"
    yaml = YAML()
    yaml.width = 1 << 20  # A folded command would no longer be found by its marker.
    config = yaml.load(path if path.exists() else box.put(path, "")) or {}
    config.update(ours)
    yaml.dump(config, path)


class Hermes(Recipe):
    registry = "pypi"
    package = "hermes-agent[mcp]"
    version = "0.19.0"
    executables = ("hermes",)
    patch_model = "scripted"
    delegates_in_background = True
    reports_failed_commands = False

    def environment(self, box: Box) -> dict[str, str]:
        # Both would try a download on first use.
        return {"TIRITH_ENABLED": "false", "HERMES_DISABLE_LAZY_INSTALLS": "1"}

    def prepare(self, box: Box, options: Options) -> Launch:
        args = ["chat", "--quiet", "--provider", "custom", "--model", options.model, "--query", options.prompt]
        env = {"CUSTOM_BASE_URL": f"{options.url}/v1", "OPENAI_API_KEY": "dummy", "HERMES_VERIFY_ON_STOP": "0"}
        _merge_config(box, {"lsp": {"enabled": False}})  # An edit would wait for a language server's download.
        if options.approve:
            args.append("--yolo")
        if options.trust:
            env.update(HERMES_ACCEPT_HOOKS="1", HERMES_ENABLE_PROJECT_PLUGINS="1")
        if options.mcp_command:
            _merge_config(box, {"mcp_servers": mcp_servers(options), "mcp_discovery_timeout": 30})
        return Launch(args, env)

    def wire_bare(self, box: Box, hooks: BareHooks) -> None:
        entries = {
            native: [{"command": command, "timeout": hooks.seconds}] for native, command in hooks.commands.items()
        }
        _merge_config(box, {"hooks": entries})

    def delegate(self, task: str) -> Call:
        return Call("delegate_task", {"goal": task})

    def shell(self, command: str) -> Call:
        return Call("terminal", {"command": command})

    def write(self, path: str | Path, text: str) -> Call:
        return Call("write_file", {"path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> Call:
        return Call("patch", {"mode": "replace", "path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> Call:
        return Call("read_file", {"path": str(path)})

    def patch(self, body: str) -> Call:
        return Call("patch", {"mode": "patch", "patch": patch_envelope(body)})


RECIPE = Hermes()
