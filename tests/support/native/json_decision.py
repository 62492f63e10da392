"""Claude Code, PreToolUse, any tool: tells tools apart by name, and denies or asks in JSON."""

import json
import sys

call = json.load(sys.stdin)
subject = {"Bash": "command", "Write": "file_path", "Edit": "file_path", "Read": "file_path"}.get(call["tool_name"])
text = call["tool_input"][subject] if subject else ""
verdict = "deny" if "forbidden" in text else "ask" if "doubtful" in text else None
said = {"hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": f"{verdict}: {text}"}
print(json.dumps({"hookSpecificOutput": said} if verdict else {}))
