"""VS Code's own agent, as code-server bundles it, with a custom endpoint that needs no sign-in.

It has only a window, so driver.mjs types the prompt in a headless browser. The version is code-server's.
"""

import json
import shutil
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.programs import Installing, node_folder
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers, merge_json
from crosshook.rig.routes import Route, background
from crosshook.rig.script import ScriptedCall
from crosshook.runtime.errors import CrosshookError

_PLAYWRIGHT = "playwright-core@1.66.1"
_SETTINGS = {
    "workbench.startupEditor": "none",
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "git.enabled": False,
    "chat.agent.maxRequests": 100,
    "terminal.integrated.gpuAcceleration": "off",
}


class VsCode(Recipe):
    package = "code-server"
    version = "4.139.1"
    has_a_window = True
    executables = ("code-server",)
    slow = True
    reports_failed_commands = False
    unreachable_events = ("pre_compact",)

    def installing(self, folder: Path) -> Installing:
        """Its own install script builds much that a chat does not need, and downloads from outside the registry."""
        code = folder / "node_modules/code-server/lib/vscode"
        install = ("install", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund")
        steps = (
            ("npm", "--prefix", str(code), *install),
            ("npm", "--prefix", str(code), "rebuild", "@vscode/spdlog", "@vscode/native-watchdog"),
            ("npm", "--prefix", str(code / "extensions"), *install),
        )
        headers = next(node_folder().parent.glob("*/node-*/include"), None)  # Or the build would download them.
        env = {"npm_config_nodedir": str(headers.parent)} if headers else {}
        return Installing(arguments=("--ignore-scripts", _PLAYWRIGHT), then=steps, env=env)

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        user = box.home / ".local/share/code-server/User"
        for state in ("globalStorage", "workspaceStorage"):  # With an earlier run's, the chat does not start.
            shutil.rmtree(user / state, ignore_errors=True)
        limits = {"toolCalling": True, "vision": False, "maxInputTokens": 200_000, "maxOutputTokens": 8000}
        model = {"id": options.model, "name": options.model, "url": f"{options.url}/v1/chat/completions", **limits}
        group = {"name": "local", "vendor": "customendpoint", "apiType": "chat-completions", "models": [model]}
        box.put(user / "chatLanguageModels.json", json.dumps([group]))
        merge_json(user / "settings.json", {**_SETTINGS, "chat.defaultModel": options.model})
        if options.mcp_command:
            merge_json(user / "mcp.json", {"servers": mcp_servers(options, type="stdio")})
        browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        if browser is None:
            raise CrosshookError("VS Code's agent is driven in a browser. Put chromium or google-chrome on PATH.")
        asked = {"browser": browser, "model": options.model, "prompt": options.prompt, "approve": options.approve}
        flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
        driver = ("node", str(Path(__file__).with_name("driver.mjs")), json.dumps(asked))
        return Launch(flags + ["--disable-workspace-trust"] * options.trust, driver=driver)

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        flat = {native: groups[0]["hooks"] for native, groups in hooks.groups().items()}
        box.put(".github/hooks/bare.json", json.dumps({"hooks": flat}))

    def delegate(self, task: str) -> ScriptedCall:
        return ScriptedCall("runSubagent", {"prompt": task, "description": "Help"})

    def routes(self) -> list[Route]:
        return [*super().routes(), background(self.shell, mode="async")]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall(
            "run_in_terminal", {"command": command, "explanation": "Run", "goal": "Run", "mode": "sync"}
        )

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("create_file", {"filePath": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("replace_string_in_file", {"filePath": str(path), "oldString": old, "newString": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read_file", {"filePath": str(path), "startLine": 1, "endLine": 100})

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(f"mcp_{server}_{tool}", args)


RECIPE = VsCode()
