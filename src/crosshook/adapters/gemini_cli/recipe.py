"""Gemini CLI, headless, on the Gemini protocol."""

import json
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Interface, Launch, Options, Recipe, mcp_servers, merge_json
from crosshook.rig.routes import Route, background, subagent
from crosshook.rig.script import ScriptedCall

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    # From turn 30 on it asks a second model whether the session loops, and stalls on our answer.
    "model": {"disableLoopDetection": True},
}


class GeminiCli(Recipe):
    package = "@google/gemini-cli"
    version = "0.72.0"
    executables = ("gemini",)
    model = "gemini-2.5-flash"
    full_context = 700_000
    summary_request = "<state_snapshot>"
    reports_failed_commands = False
    interface = Interface(ready="Type your message", busy="esc to cancel|Executing Hook", asking=r"● 1\. Allow once")

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        merge_json(box.home / ".gemini/settings.json", {**_SETTINGS, "mcpServers": mcp_servers(options)})
        env = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": options.url}
        if options.trust:
            env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        mode = [] if options.default_mode else ["--approval-mode", "yolo" if options.approve else "default"]
        return Launch(["--model", options.model, *mode, "--prompt", options.prompt], env)

    def prepare_terminal(self, box: AgentSandbox, options: Options) -> Launch:
        return Launch(["--model", options.model], self.prepare(box, options).env)

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".gemini/settings.json", json.dumps({"hooks": hooks.groups(per_second=1000)}))

    def routes(self) -> list[Route]:
        def invoke(task: str) -> ScriptedCall:
            return ScriptedCall("invoke_agent", {"agent_name": "generalist", "prompt": task})

        return [subagent(invoke, self.shell), background(self.shell, is_background=True)]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("run_shell_command", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("write_file", {"file_path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall(
            "replace", {"instruction": "edit", "file_path": str(path), "old_string": old, "new_string": new}
        )

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read_file", {"file_path": str(path)})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(f"mcp_{server}_{tool}", args)


RECIPE = GeminiCli()
