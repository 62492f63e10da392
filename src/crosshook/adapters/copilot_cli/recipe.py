"""GitHub Copilot CLI in its offline mode with a model of one's own, on Chat Completions."""

import json
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.programs import cache_dir
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers, patch_envelope
from crosshook.rig.routes import Route, background
from crosshook.rig.script import ScriptedCall


class CopilotCli(Recipe):
    package = "@github/copilot"
    version = "1.0.102"
    executables = ("copilot",)
    patch_model = "gpt-5.3-codex"
    full_context = 120_000
    summary_request = "Please create a detailed summary of the conversation"
    reports_failed_commands = False

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        # It unpacks 235 MB when first started; the pinned one keeps that for later runs.
        unpacked = cache_dir() / box.agent / "cache" if box.program.pinned else box.root / "unpacked"
        return {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_PKG_CACHE_HOME": str(unpacked)}

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        args = ["--disable-client-telemetry", "--no-color", "--prompt", options.prompt]
        env = {
            "COPILOT_PROVIDER_BASE_URL": f"{options.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": options.model,
        }
        if options.trust:
            # From a subfolder, the repo's hooks run only with the variable set and the flag left out.
            env["GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS"] = "true"
            if options.cwd == box.repo:
                args.append("--trust-folder")
        if options.model.startswith("gpt-"):
            env["COPILOT_PROVIDER_WIRE_API"] = "responses"
        if options.approve:
            args.append("--allow-all-tools")
        if options.mcp_command:
            args.append("--additional-mcp-config=" + json.dumps({"mcpServers": mcp_servers(options, tools=["*"])}))
        return Launch(args, env)

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".github/hooks/bare.json", json.dumps({"version": 1, "hooks": hooks.groups()}))

    def delegate(self, task: str) -> ScriptedCall:
        return ScriptedCall(
            "task", {"description": "Help", "prompt": task, "agent_type": "task", "name": "help", "mode": "sync"}
        )

    def routes(self) -> list[Route]:
        return [*super().routes(), background(self.shell, mode="async")]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("bash", {"command": command, "description": "run"})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("create", {"path": str(path), "file_text": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("edit", {"path": str(path), "old_str": old, "new_str": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("view", {"path": str(path)})

    def patch(self, body: str) -> ScriptedCall:
        return ScriptedCall("apply_patch", patch_envelope(body))

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(f"{server}-{tool}", args)


RECIPE = CopilotCli()
