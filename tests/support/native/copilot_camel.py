"""Copilot CLI, preToolUse, in its own camelCase form."""

import json
import sys

call = json.load(sys.stdin)
if call["toolName"] == "bash" and "forbidden" in call["toolArgs"]["command"]:
    print(json.dumps({"permissionDecision": "deny", "permissionDecisionReason": "copilot says no"}))
