"""Codex CLI (`codex exec`), on the OpenAI Responses protocol. It has no tool that reads a file."""

from __future__ import annotations

import contextlib
import json
import socket
import subprocess
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from crosshook.errors import CrosshookError
from crosshook.rig import BareHooks, Box, Call, Launch, Options, Recipe
from crosshook.rig.network import Network
from crosshook.rig.recipe import mcp_servers, patch_envelope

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
    version = "0.177.3"
    executables = ("codex",)
    model = patch_model = "gpt-5.5"  # This one makes plain tool calls.
    full_context = 260_000
    summary_request = "CONTEXT CHECKPOINT COMPACTION"
    delegates_in_background = True
    stay_shut = {"onFailure": "block"}

    def prepare(self, box: Box, options: Options) -> Launch:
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
        return Launch(["exec", "--sandbox", sandbox, options.prompt], {"SCRIPTED_KEY": "dummy"})

    def list_hooks(self, box: Box) -> dict[str, Any]:
        """What Codex itself finds (hooks, warnings, errors): the listing behind its /hooks screen."""
        return dict(self._ask(box, "hooks/list", {"cwds": [str(box.repo)]})["data"][0])

    def _ask(self, box: Box, method: str, params: dict[str, Any]) -> dict[str, Any]:
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "crosshook", "version": "0"}}},
            {"method": "initialized"},
            {"id": 2, "method": method, "params": params},
        ]
        ours, theirs = socket.socketpair()
        ours.settimeout(60)
        streams = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.DEVNULL}
        with ours, theirs, Network() as network, box.started(["app-server"], network, None, **streams):
            theirs.close()
            with contextlib.suppress(OSError), ours.makefile("rb") as lines:
                ours.sendall("".join(json.dumps(message) + "\n" for message in messages).encode())
                reply: dict[str, Any] = next((each for each in map(json.loads, lines) if each.get("id") == 2), {})
                if "result" in reply:
                    return dict(reply["result"])
        raise CrosshookError(f"`codex app-server` did not answer {method}, so the hooks cannot be trusted for this run")

    def wire_bare(self, box: Box, hooks: BareHooks) -> None:
        box.put(".codex/hooks.json", json.dumps({"hooks": hooks.groups()}))

    def delegate(self, task: str) -> Call:
        return Call("spawn_agent", {"message": task}, namespace="multi_agent_v1")

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command})

    def write(self, path: str | Path, text: str) -> Call:
        return self.patch(f"*** Add File: {path}\n{_marked('+', text)}")

    def edit(self, path: str | Path, old: str, new: str) -> Call:
        return self.patch(f"*** Update File: {path}\n@@\n{_marked('-', old)}{_marked('+', new)}")

    def patch(self, body: str) -> Call:
        return Call("apply_patch", patch_envelope(body))

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> Call:
        return Call(tool, args, namespace=f"mcp__{server}")


RECIPE = CodexCli()
