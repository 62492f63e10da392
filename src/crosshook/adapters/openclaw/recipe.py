"""OpenClaw's embedded agent, with no gateway, on Chat Completions. Its workspace is the folder that it starts in."""

import json
import re
import uuid
from pathlib import Path
from typing import Any

from crosshook.adapters import registry
from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers, merge_json
from crosshook.rig.routes import Route, background
from crosshook.rig.script import Request, ScriptedCall


class OpenClaw(Recipe):
    package = "openclaw"
    version = "2026.9.6"
    executables = ("openclaw",)
    slow = True
    reports_failed_commands = False

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        return {"OPENCLAW_NO_RESPAWN": "1", "NODE_COMPILE_CACHE": str(box.program.path.parent / ".compiled")}

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        model = {"id": options.model, "name": options.model, "contextWindow": 200_000}
        provider = {"baseUrl": f"{options.url}/v1", "apiKey": "dummy", "api": "openai-completions", "models": [model]}
        defaults = {
            "model": {"primary": f"local/{options.model}"},
            "workspace": str(options.cwd),
            "skipBootstrap": True,
        }
        settings: dict[str, Any] = {"models": {"providers": {"local": provider}}, "agents": {"defaults": defaults}}
        ours = [path.name for path in box.home.glob(".openclaw/extensions/*") if options.trust]
        enabled = {name: {"enabled": True} for name in ours}
        # Its bundled plugins take much of the time that it needs to start.
        settings["plugins"] = {"allow": ours or ["none"], "entries": enabled, "slots": {"memory": "none"}}
        if options.mcp_command:
            settings["mcp"] = {"servers": mcp_servers(options)}
        merge_json(box.home / ".openclaw/openclaw.json", settings)
        return Launch(["agent", "--local", "--session-id", str(uuid.uuid4()), "--message", options.prompt])

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        facts, folder = registry.agent(box.agent), box.home / ".openclaw/extensions/crosshook"
        box.put(folder / "index.js", hooks.plugin(facts.folder / "plugin.js"))
        for name, value in facts.entry["beside"].items():
            box.put(folder / name, json.dumps(value).replace("@NAME@", "crosshook"))

    def routes(self) -> list[Route]:
        def by_name(command: str) -> ScriptedCall:
            return ScriptedCall("tool_call", {"id": "exec", "args": {"command": command}})

        return [background(self.shell, background=True), Route("tool_call", by_name)]

    def deferred_tools(self, request: Request) -> list[str]:
        return re.findall(r"^- (\w+) \([\w-]+\): ", request.text.partition("deferred-schema tools:")[2], re.M)

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("exec", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("write", {"path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("edit", {"path": str(path), "edits": [{"oldText": old, "newText": new}]})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read", {"path": str(path)})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall("tool_call", {"id": f"{server}__{tool}", "args": args})


RECIPE = OpenClaw()
