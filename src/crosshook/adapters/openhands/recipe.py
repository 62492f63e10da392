"""OpenHands CLI, headless, on Chat Completions. Headless, it approves every call."""

import json
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.programs import Installing
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers, merge_json
from crosshook.rig.routes import Route, subagent
from crosshook.rig.script import ScriptedCall

_RISK = {"security_risk": "LOW"}  # The model must rate each call.


class OpenHands(Recipe):
    registry = "pypi"
    package = "openhands"
    version = "1.16.0"
    executables = ("openhands",)
    slow = True

    def installing(self, folder: Path) -> Installing:
        return Installing(python="3.12")

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        return {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "OPENHANDS_SUPPRESS_BANNER": "1"}

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        if options.mcp_command:
            merge_json(box.home / ".openhands/mcp.json", {"mcpServers": mcp_servers(options)})
        model = {"LLM_API_KEY": "dummy", "LLM_BASE_URL": f"{options.url}/v1", "LLM_MODEL": f"openai/{options.model}"}
        return Launch(["--headless", "--override-with-envs", "--task", options.prompt], model)

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".openhands/hooks.json", json.dumps({"hooks": hooks.groups()}))

    def routes(self) -> list[Route]:
        def task(text: str) -> ScriptedCall:
            return ScriptedCall("task", {"prompt": text, "subagent_type": "general-purpose", **_RISK})

        return [subagent(task, self.shell)]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("terminal", {"command": command, **_RISK})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("file_editor", {"command": "create", "path": str(path), "file_text": text, **_RISK})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall(
            "file_editor", {"command": "str_replace", "path": str(path), "old_str": old, "new_str": new, **_RISK}
        )

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("file_editor", {"command": "view", "path": str(path), **_RISK})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(tool, {**args, **_RISK})


RECIPE = OpenHands()
