"""Gemini CLI, BeforeTool, matcher run_shell_command: pastes the command into its reply unescaped."""

import json
import sys

command = json.load(sys.stdin)["tool_input"]["command"]
print(f'{{"decision": "deny", "reason": "not {command}"}}' if "forbidden" in command else '{"decision": "allow"}')
