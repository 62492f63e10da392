"""Qwen Code, headless, on Chat Completions. Folder trust is off by default, so there is no trust step."""

import json
import re
from pathlib import Path

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers
from crosshook.rig.routes import Route, background
from crosshook.rig.script import Request, ScriptedCall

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

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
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

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".qwen/settings.json", json.dumps({"hooks": hooks.groups()}))

    def delegate(self, task: str) -> ScriptedCall:
        return ScriptedCall(
            "agent",
            {"description": "Help", "prompt": task, "subagent_type": "general-purpose", "run_in_background": False},
        )

    def routes(self) -> list[Route]:
        def monitor(command: str) -> ScriptedCall:
            return ScriptedCall("tool_call", {"name": "monitor", "arguments": {"command": command}})

        return [
            *super().routes(),
            background(self.shell, is_background=True),
            Route("monitor", monitor, lambda _: [ScriptedCall("tool_search", {"query": "select:monitor"})]),
        ]

    def deferred_tools(self, request: Request) -> list[str]:
        return re.findall(r'(?m)^- "([\w.-]+)": "', request.text)

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("run_shell_command", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("write_file", {"file_path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read_file", {"file_path": str(path)})


RECIPE = QwenCode()
