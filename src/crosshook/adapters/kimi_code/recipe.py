"""Kimi Code CLI in print mode, on Chat Completions. That mode approves every call and has no trust step."""

from pathlib import Path

import tomlkit

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers, merge_json
from crosshook.rig.routes import Route, background, subagent
from crosshook.rig.script import ScriptedCall


class KimiCode(Recipe):
    package = "@moonshot-ai/kimi-code"
    version = "2.1.0"
    executables = ("kimi",)
    full_context = 250_000
    summary_request = "You are about to run out of context"
    unreachable_events = ("session_end",)  # Print mode ends without it.

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        return {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        if options.mcp_command:
            merge_json(box.home / ".kimi-code/mcp.json", {"mcpServers": mcp_servers(options)})
        env = {
            "KIMI_MODEL_NAME": options.model,
            "KIMI_MODEL_PROVIDER_TYPE": "openai",
            "KIMI_MODEL_BASE_URL": f"{options.url}/v1",
            "KIMI_MODEL_API_KEY": "dummy",
        }
        return Launch(["-p", options.prompt], env)

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        tables = [
            {"event": native, "command": command, "timeout": hooks.seconds}
            for native, command in hooks.commands.items()
        ]
        box.put(box.home / ".kimi-code/config.toml", tomlkit.dumps({"hooks": tables}))

    def delegate(self, task: str) -> ScriptedCall:
        return ScriptedCall("Agent", {"description": "Help", "prompt": task})

    def routes(self) -> list[Route]:
        def swarm(task: str) -> ScriptedCall:
            arguments = {"description": "Help", "prompt_template": "{{item}}", "items": [task, "rest"]}
            return ScriptedCall("AgentSwarm", arguments)

        in_background = background(self.shell, run_in_background=True, description="Run")
        return [*super().routes(), subagent(swarm, self.shell), in_background]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("Bash", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("Write", {"path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("Edit", {"path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("Read", {"path": str(path)})


RECIPE = KimiCode()
