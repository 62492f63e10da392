"""Claude Code in print mode, on the Anthropic Messages protocol. Print mode has no trust step."""

from __future__ import annotations

import json
from pathlib import Path

from crosshook.rig import BareHooks, Box, Call, Launch, Options, Recipe
from crosshook.rig.recipe import MCP_SERVER, mcp_servers


class ClaudeCode(Recipe):
    package = "@anthropic-ai/claude-code"
    version = "2.1.358"
    executables = ("claude",)
    model = ""  # Its own default.
    full_context = 970_000
    summary_request = "create a detailed summary of the conversation"
    instructions_file = "CLAUDE.md"
    stay_shut = {"onFailure": "block"}

    def prepare(self, box: Box, options: Options) -> Launch:
        args = ["-p", options.prompt, "--output-format", "stream-json", "--verbose", "--permission-mode", "manual"]
        if options.approve:
            args.append(f"--allowedTools=Bash,Write,Edit,Read,mcp__{MCP_SERVER}")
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

    def wire_bare(self, box: Box, hooks: BareHooks) -> None:
        groups = hooks.groups()
        for group in groups.get("FileChanged", ()):
            group["matcher"] = hooks.watched_file
        box.put(".claude/settings.json", json.dumps({"hooks": groups}))

    def shown(self, output: str) -> str:
        """The stream also repeats whatever a hook printed."""
        return "\n".join(line for line in output.splitlines() if '"subtype":"hook_' not in line)

    def delegate(self, task: str) -> Call:
        return Call(
            "Agent",
            {"description": "Help", "prompt": task, "subagent_type": "general-purpose", "run_in_background": False},
        )

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command, "description": "Run a command"})

    def write(self, path: str | Path, text: str) -> Call:
        return Call("Write", {"file_path": str(path), "content": text})

    def edit(self, path: str | Path, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def read(self, path: str | Path) -> Call:
        return Call("Read", {"file_path": str(path)})


RECIPE = ClaudeCode()
