"""Claude Code, PreToolUse, matcher Bash: rewrites the command, and approves the result."""

import json
import sys

given = json.load(sys.stdin)["tool_input"]
if "original" in given["command"]:
    changed = {**given, "command": given["command"].replace("original", "rewritten")}
    said = {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": changed}
    print(json.dumps({"hookSpecificOutput": said}))
