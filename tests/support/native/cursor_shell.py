"""Cursor, beforeShellExecution: says "allow" of every harmless command."""

import json
import sys

command = json.load(sys.stdin)["command"]
permission = "deny" if "forbidden" in command else "ask" if "doubtful" in command else "allow"
print(json.dumps({"continue": True, "permission": permission, "agentMessage": f"cursor says {permission}"}))
