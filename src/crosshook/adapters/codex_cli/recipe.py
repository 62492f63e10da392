"""Codex CLI (`codex exec`), on the OpenAI Responses protocol. It has no tool that reads a file."""

import contextlib
import json
import shlex
import socket
import subprocess
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.network import Network
from crosshook.rig.recipe import BareHooks, Interface, Launch, Options, Recipe, mcp_servers, merge_toml, patch_envelope
from crosshook.rig.routes import Route, in_pieces, with_handle
from crosshook.rig.script import ScriptedCall, Step
from crosshook.runtime.errors import CrosshookError

_PROVIDER = {
    "name": "scripted",
    "wire_api": "responses",
    "env_key": "SCRIPTED_KEY",
    "request_max_retries": 0,
    "stream_max_retries": 0,
}


def _marked(sign: str, text: str) -> str:
    return "".join(f"{sign}{line}\n" for line in text.splitlines())


class CodexCli(Recipe):
    package = "@openai/codex"
    version = "0.177.4"
    executables = ("codex",)
    model = patch_model = "gpt-5.5"  # This one makes plain tool calls.
    code_model = "gpt-6.1-sol"  # Like all newer ones, it calls its tools from JavaScript.
    offered_model = "gpt-6-sol"  # Its interface offers this one, until the person has answered.
    full_context = 260_000
    summary_request = "CONTEXT CHECKPOINT COMPACTION"
    bypass_mode = ("--sandbox", "danger-full-access")
    delegates_in_background = True
    stay_shut = {"onFailure": "block"}
    interface = Interface(ready=r"(?m)^\u203a (?!\d\.)", busy="esc to interrupt", asking=r"\u203a 1\. Yes")

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        path = box.home / ".codex/config.toml"
        config = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        config.update(
            model=options.model,
            model_provider="scripted",
            model_providers={"scripted": {**_PROVIDER, "base_url": f"{options.url}/v1"}},
            check_for_update_on_startup=False,
            analytics={"enabled": False},
            feedback={"enabled": False},
        )
        if options.mcp_command:
            approval = {"default_tools_approval_mode": "approve"} if options.approve else {}
            config.setdefault("mcp_servers", {}).update(mcp_servers(options, required=True, **approval))
        of_plugins = {}
        if options.trust:
            config.setdefault("projects", {}).setdefault(str(box.repo), {"trust_level": "trusted"})
            box.put(path, tomlkit.dumps(config))
            for hook in self.list_hooks(box)["hooks"]:
                if hook.get("pluginId"):
                    of_plugins[hook["key"]] = {"trusted_hash": hook["currentHash"]}
                    continue
                state = config.setdefault("hooks", {}).setdefault("state", {})
                state.setdefault(hook["key"], {})["trusted_hash"] = hook["currentHash"]
        box.put(path, tomlkit.dumps(config))
        if of_plugins:  # Accepted as /hooks does it, because Codex also records a fingerprint of the plugin's files.
            edit = {"keyPath": "hooks.state", "value": of_plugins, "mergeStrategy": "upsert"}
            self._ask(box, "config/batchWrite", {"edits": [edit]})
        sandbox = "workspace-write" if options.approve else "read-only"
        mode = [] if options.default_mode else ["--sandbox", sandbox]
        return Launch(["exec", *mode, options.prompt], {"SCRIPTED_KEY": "dummy"})

    def prepare_terminal(self, box: AgentSandbox, options: Options) -> Launch:
        merge_toml(
            box.home / ".codex/config.toml", {"notice": {"model_migrations": {options.model: self.offered_model}}}
        )
        return Launch(["--no-daemon"], self.prepare(box, options).env)

    def needing_approval(self, command: str) -> ScriptedCall:
        outside_the_sandbox = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
        return ScriptedCall("exec_command", {"cmd": command, **outside_the_sandbox})

    def list_hooks(self, box: AgentSandbox) -> dict[str, Any]:
        """What Codex itself finds (hooks, warnings, errors): the listing behind its /hooks screen."""
        return dict(self._ask(box, "hooks/list", {"cwds": [str(box.repo)]})["data"][0])

    def _ask(self, box: AgentSandbox, method: str, params: dict[str, Any]) -> dict[str, Any]:
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "crosshook", "version": "0"}}},
            {"method": "initialized"},
            {"id": 2, "method": method, "params": params},
        ]
        ours, theirs = socket.socketpair()
        ours.settimeout(60)
        streams: dict[str, Any] = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.DEVNULL}
        with ours, theirs, Network() as network, box.started(["app-server"], network, None, **streams):
            theirs.close()
            with contextlib.suppress(OSError), ours.makefile("rb") as lines:
                ours.sendall("".join(json.dumps(message) + "\n" for message in messages).encode())
                reply: dict[str, Any] = next((each for each in map(json.loads, lines) if each.get("id") == 2), {})
                if "result" in reply:
                    return dict(reply["result"])
        raise CrosshookError(f"`codex app-server` did not answer {method}, so the hooks cannot be trusted for this run")

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".codex/hooks.json", json.dumps({"hooks": hooks.groups()}))

    def delegate(self, task: str) -> ScriptedCall:
        return ScriptedCall("spawn_agent", {"message": task}, namespace="multi_agent_v1")

    def routes(self) -> list[Route]:
        def typed(command: str) -> Step:
            line = {"chars": f"{command}\n", "yield_time_ms": 250}
            return with_handle(
                r"session ID (\d+)", lambda n: ScriptedCall("write_stdin", {"session_id": int(n), **line})
            )

        def patched(command: str) -> ScriptedCall:
            patch = patch_envelope(f"*** Add File: {shlex.split(command)[-1]}\n+text\n")
            return ScriptedCall("exec", f"text(await tools.apply_patch({in_pieces(patch)}))")

        def spawn(task: str) -> list[Step]:
            arguments = {"message": task, "task_name": "help", "fork_turns": "none"}
            return [ScriptedCall("spawn_agent", arguments, namespace="collaboration")]

        terminal = ScriptedCall("exec_command", {"cmd": "sh", "tty": True, "yield_time_ms": 250})
        return [
            *super().routes(),
            Route("write_stdin", typed, lambda _: [terminal]),
            Route("exec", self.shell_in_code, model=self.code_model),
            Route("exec:patch", patched, model=self.code_model),
            Route("spawn_agent:code-mode", self.shell_in_code, spawn, delegated=True, model=self.code_model),
        ]

    def revealing(self, model: str) -> list[ScriptedCall]:
        if model == self.code_model:
            return [
                ScriptedCall("exec", 'text(["Deferred" + " tools:", ...ALL_TOOLS.map(t => t.name), ""].join("\\n"))')
            ]
        # The search ranks by words, so it is given those that any description has.
        return [ScriptedCall("tool_search", {"query": "a an the to of for and or in is tool agent", "limit": 200})]

    def shell_in_code(self, command: str) -> ScriptedCall:
        """A command as `code_model` runs it."""
        return ScriptedCall("exec", f"text(await tools.exec_command({{cmd: {in_pieces(command)}}}))")

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("exec_command", {"cmd": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return self.patch(f"*** Add File: {path}\n{_marked('+', text)}")

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return self.patch(f"*** Update File: {path}\n@@\n{_marked('-', old)}{_marked('+', new)}")

    def patch(self, body: str) -> ScriptedCall:
        return ScriptedCall("apply_patch", patch_envelope(body))

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(tool, args, namespace=f"mcp__{server}")


RECIPE = CodexCli()
