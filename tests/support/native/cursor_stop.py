"""Cursor, stop: sends one follow-up message."""

import json
import sys

call = json.load(sys.stdin)
first = call["status"] == "completed" and call["loop_count"] == 0
print(json.dumps({"followup_message": "KEEP-GOING"} if first else {}))
