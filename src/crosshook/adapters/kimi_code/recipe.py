"""Kimi Code CLI in print mode, on Chat Completions. That mode approves every call and has no trust step."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Literal

import tomlkit

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Dialogue, Launch, Message, Options, Recipe, mcp_servers, merge_json
from crosshook.rig.routes import Route, background, subagent
from crosshook.rig.script import ScriptedCall

_SWARM_MODEL = "scripted-swarm"  # Runs with this one are in swarm mode, outside which AgentSwarm is refused.
_LINGER_SECONDS = 8  # Nothing says when a stop hook has ended, or the turn that it may start.


class KimiCode(Recipe):
    package = "@moonshot-ai/kimi-code"
    version = "2.11.1"
    executables = ("kimi",)
    full_context = 250_000
    summary_request = "You are about to run out of context"
    attended_events = ("stop",)  # It fires once the turn is over, and print mode has left by then.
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
        if options.model == _SWARM_MODEL:
            env["KIMI_CODE_SWARM"] = "1"
        if options.attended:
            return Launch(["acp"], env, _as_an_editor(options))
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
        return [*super().routes(), replace(subagent(swarm, self.shell), model=_SWARM_MODEL), in_background]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("Bash", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("Write", {"path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("Edit", {"path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("Read", {"path": str(path)})


def _as_an_editor(options: Options) -> Dialogue:
    """One prompt over the Agent Client Protocol, with every call approved as in print mode."""

    def request(method: str, **params: object) -> Message:
        return {"jsonrpc": "2.0", "id": method, "method": method, "params": params}

    def answer(heard: Message | None) -> Message | Literal["hang up"] | None:
        if heard is None:
            return request("initialize", protocolVersion=1, clientCapabilities={})
        if heard.get("method") == "session/request_permission":
            once = next(each["optionId"] for each in heard["params"]["options"] if each["kind"] == "allow_once")
            outcome = {"outcome": "selected", "optionId": once}
            return {"jsonrpc": "2.0", "id": heard["id"], "result": {"outcome": outcome}}
        if "method" in heard:
            return None
        if "error" in heard:
            return "hang up"
        if heard.get("id") == "initialize":
            return request("session/new", cwd=str(options.cwd), mcpServers=[])
        if heard.get("id") == "session/new":
            prompt = [{"type": "text", "text": options.prompt}]
            return request("session/prompt", sessionId=heard["result"]["sessionId"], prompt=prompt)
        time.sleep(_LINGER_SECONDS)
        return "hang up"

    return answer


RECIPE = KimiCode()
