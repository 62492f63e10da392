"""pi, in print mode, on Chat Completions. It never asks before a call."""

from pathlib import Path

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, mcp_servers, merge_json
from crosshook.rig.routes import Route, in_pieces
from crosshook.rig.script import ScriptedCall


class Pi(Recipe):
    package = "@earendil-works/pi-coding-agent"
    version = "1.11.0"
    executables = ("pi",)
    full_context = 127_000
    summary_request = "You are a context summarization assistant"

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        return {"PI_OFFLINE": "1"}

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        home = box.home / ".pi/agent"
        provider = {"baseUrl": f"{options.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        merge_json(home / "models.json", {"providers": {"local": {**provider, "models": [{"id": options.model}]}}})
        merge_json(home / "trust.json", {str(box.repo): options.trust})
        tools = ["read", "bash", "edit", "write", "grep", "find", "ls", "codemode"]
        merge_json(home / "settings.json", {"defaultTools": tools, "compaction": {"keepRecentTokens": 100}})
        if options.mcp_command:
            merge_json(home / "mcp.json", {"mcpServers": mcp_servers(options, exposure="direct")})
        return Launch(["--provider", "local", "--model", options.model, "-p", options.prompt])

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        box.put(".pi/extensions/bare.js", hooks.plugin(Path(__file__).with_name("plugin.js")))

    def routes(self) -> list[Route]:
        def in_code(command: str) -> ScriptedCall:
            return ScriptedCall("codemode", {"code": f"await tools.bash({{command: {in_pieces(command)}}})"})

        return [Route("codemode", in_code)]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("bash", {"command": command})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("write", {"path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("edit", {"path": str(path), "edits": [{"oldText": old, "newText": new}]})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("read", {"path": str(path)})


RECIPE = Pi()
