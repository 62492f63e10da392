"""Claude Code, PostToolUse, matcher Edit|MultiEdit|Write: keeps a list, and says nothing."""

import json
import os
import sys

call = json.load(sys.stdin)
with open(os.path.join(os.environ["CLAUDE_PROJECT_DIR"], "edited"), "a") as file:
    print(call["tool_name"], call["tool_input"]["file_path"], file=file)
