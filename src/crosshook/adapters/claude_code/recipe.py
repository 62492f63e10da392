"""Claude Code in print mode, on the Anthropic Messages protocol. Print mode has no trust step."""

import json
from pathlib import Path

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import MCP_SERVER, BareHooks, Interface, Launch, Options, Recipe, mcp_servers, merge_json
from crosshook.rig.routes import Route, background
from crosshook.rig.script import ScriptedCall, Step


class ClaudeCode(Recipe):
    package = "@anthropic-ai/claude-code"
    version = "2.1.358"
    executables = ("claude",)
    model = ""  # Its own default.
    full_context = 970_000
    summary_request = "create a detailed summary of the conversation"
    instructions_file = "CLAUDE.md"
    stay_shut = {"onFailure": "block"}
    interface = Interface(ready=r"(?m)^\u276f", busy="esc to interrupt", asking=r"\u276f 1\. Yes")
    asking_mode = ("--permission-mode", "manual")

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        args = ["-p", options.prompt, "--output-format", "stream-json", "--verbose"]
        if not options.default_mode:
            args += self.asking_mode
        if options.approve:
            args.append(f"--allowedTools=Bash,Write,Edit,Read,Monitor,Workflow,mcp__{MCP_SERVER}")
        if options.model:
            args.append(f"--model={options.model}")
        if options.mcp_command:
            args.append("--mcp-config=" + json.dumps({"mcpServers": mcp_servers(options)}))
        env = {
            "ANTHROPIC_BASE_URL": options.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": str(box.tmp),
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }
        return Launch(args, env)

    def prepare_terminal(self, box: AgentSandbox, options: Options) -> Launch:
        answered = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(box.repo): {"hasTrustDialogAccepted": options.trust}},
        }
        merge_json(box.home / ".claude.json", answered)
        # A suggestion is a request like any other, and would take a step of the script.
        return Launch([], self.prepare(box, options).env | {"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false"})

    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        groups = hooks.groups()
        for group in groups.get("FileChanged", ()):
            group["matcher"] = hooks.watched_file
        box.put(".claude/settings.json", json.dumps({"hooks": groups}))

    def shown(self, output: str) -> str:
        """The stream also repeats whatever a hook printed."""
        return "\n".join(line for line in output.splitlines() if '"subtype":"hook_' not in line)

    def delegate(self, task: str) -> ScriptedCall:
        return ScriptedCall(
            "Agent",
            {"description": "Help", "prompt": task, "subagent_type": "general-purpose", "run_in_background": False},
        )

    def routes(self) -> list[Route]:
        def workflow(task: str) -> list[Step]:
            script = f"export const meta = {{name: 'help', description: 'Help'}}\nawait agent({json.dumps(task)})"
            return [ScriptedCall("Workflow", {"script": script})]

        def monitor(command: str) -> ScriptedCall:
            return ScriptedCall("Monitor", {"command": command, "description": "Watch", "timeout_ms": 5000})

        return [
            *super().routes(),
            background(self.shell, run_in_background=True),
            Route("Monitor", monitor, lambda _: [ScriptedCall("ToolSearch", {"query": "select:Monitor"})]),
            Route("Workflow", self.shell, workflow, delegated=True),
        ]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("Bash", {"command": command, "description": "Run a command"})

    def write(self, path: str | Path, text: str) -> ScriptedCall:
        return ScriptedCall("Write", {"file_path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        return ScriptedCall("Edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> ScriptedCall:
        return ScriptedCall("Read", {"file_path": str(path)})


RECIPE = ClaudeCode()
