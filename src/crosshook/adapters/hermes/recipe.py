"""Hermes Agent, headless, on Chat Completions."""

from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers, patch_envelope
from crosshook.rig.routes import Route, background, in_pieces, with_handle
from crosshook.rig.script import ScriptedCall, Step


def _merge_config(box: AgentSandbox, ours: dict[str, Any]) -> None:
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

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        # Both would try a download on first use.
        return {"TIRITH_ENABLED": "false", "HERMES_DISABLE_LAZY_INSTALLS": "1"}

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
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

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        entries = {
            native: [{"command": command, "timeout": hooks.seconds}] for native, command in hooks.commands.items()
        }
        _merge_config(box, {"hooks": entries})

    def delegate(self, task: str) -> ScriptedCall:
        return ScriptedCall("delegate_task", {"goal": task})

    def routes(self) -> list[Route]:
        def in_code(command: str) -> ScriptedCall:
            return ScriptedCall(
                "execute_code", {"code": f"import hermes_tools\nhermes_tools.terminal({in_pieces(command)})"}
            )

        def typed(command: str) -> Step:
            line = {"action": "submit", "data": command}
            return with_handle(r"proc_[0-9a-f]{8,}", lambda name: ScriptedCall("process", {"session_id": name, **line}))

        terminal = ScriptedCall("terminal", {"command": "sh", "background": True, "pty": True})
        return [
            *super().routes(),
            background(self.shell, background=True),
            Route("execute_code", in_code),
            Route("process", typed, lambda _: [terminal]),
        ]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("terminal", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("write_file", {"path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("patch", {"mode": "replace", "path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read_file", {"path": str(path)})

    def patch(self, body: str) -> ScriptedCall:
        return ScriptedCall("patch", {"mode": "patch", "patch": patch_envelope(body)})


RECIPE = Hermes()
