"""Codex, PreToolUse, matcher apply_patch: reads the patch."""

import json
import sys

if "forbidden\n" in json.load(sys.stdin)["tool_input"]["command"]:
    print("codex says no", file=sys.stderr)
    sys.exit(2)
