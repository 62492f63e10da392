"""Factory Droid (`droid exec`) with a model of one's own, on Chat Completions. It has no trust step."""

import functools
import json
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Launch, Message, Options, Recipe, mcp_servers, merge_json, patch_envelope
from crosshook.rig.routes import Route, background, subagent
from crosshook.rig.script import ScriptedCall

_MODEL_ID = "custom:scripted-0"


def _session(options: Options, heard: Message | None) -> Message | Literal["hang up"] | None:
    """One prompt and then a compaction, over the protocol that its terminal interface uses."""
    if heard is None:
        autonomy = {"interactionMode": "auto", "autonomyLevel": "high"}
        return _request("initialize_session", machineId="box", cwd=str(options.cwd), modelId=_MODEL_ID, **autonomy)
    if heard.get("id") == "initialize_session":
        return _request("add_user_message", text=options.prompt)
    if heard.get("params", {}).get("notification", {}).get("type") == "agent_turn_completed":
        return _request("compact_session")
    return "hang up" if heard.get("id") == "compact_session" else None


def _request(method: str, **params: str) -> Message:
    envelope = {"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", "type": "request"}
    return {**envelope, "id": method, "method": f"droid.{method}", "params": params}


class Droid(Recipe):
    package = "droid"
    version = "0.215.0"
    executables = ("droid",)
    patch_model = "gpt-5.3-codex"
    summary_request = "<summary>"
    attended_events = ("prompt_submit", "pre_compact")
    unreachable_events = ("subagent_stop",)  # Subagents need its daemon, which does not start here.

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        return {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        model = {
            "model": options.model,
            "displayName": "scripted",
            "baseUrl": f"{options.url}/v1",
            "apiKey": "dummy",
            "provider": "openai" if options.model.startswith("gpt-") else "generic-chat-completion-api",
        }
        merge_json(box.home / ".factory/settings.json", {"customModels": [model], "cloudSessionSync": False})
        if options.mcp_command:
            merge_json(box.home / ".factory/mcp.json", {"mcpServers": mcp_servers(options, type="stdio")})
        if options.attended:
            args = ["exec", "--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"]
            return Launch(args, dialogue=functools.partial(_session, options))
        # Without this Droid is read-only, and a call that needs approval ends the run.
        approval = ["--auto", "high"] if options.approve else []
        return Launch(["exec", "-m", _MODEL_ID, *approval, options.prompt])

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".factory/hooks.json", json.dumps(hooks.groups()))

    def shown(self, output: str) -> str:
        """The session's protocol also repeats whatever a hook printed."""
        return "\n".join(line for line in output.splitlines() if '"hookResults"' not in line and '"stdout"' not in line)

    def routes(self) -> list[Route]:
        def task(prompt: str) -> ScriptedCall:
            return ScriptedCall(
                "Task", {"subagent_type": "worker", "description": "Help", "prompt": prompt, "await": True}
            )

        # The call awaits its subagent, or fails at once for want of the daemon.
        return [background(self.shell, fireAndForget=True), replace(subagent(task, self.shell), seconds=0)]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall(
            "Execute", {"command": command, "summary": "Run", "riskLevel": "high", "riskLevelReason": "Local"}
        )

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("Create", {"file_path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("Edit", {"file_path": str(path), "old_str": old, "new_str": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("Read", {"file_path": str(path)})

    def patch(self, body: str) -> ScriptedCall:
        return ScriptedCall("ApplyPatch", patch_envelope(body))

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(f"{server}___{tool}", args)


RECIPE = Droid()
