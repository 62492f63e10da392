"""Claude Code, PreToolUse, matcher Edit|Write: expects one file_path a call, and never looks at the tool's name."""

import json
import sys

if json.load(sys.stdin)["tool_input"]["file_path"].endswith("forbidden"):
    print("that file is not for writing", file=sys.stderr)
    sys.exit(2)
