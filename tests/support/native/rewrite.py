"""Claude Code, PreToolUse, matcher Bash: rewrites the command, and approves the result."""

import json
import sys

given = json.load(sys.stdin)["tool_input"]
if "original" in given["command"]:
    changed = {**given, "command": given["command"].replace("original", "rewritten")}
    print(json.dumps({"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": changed}}))
