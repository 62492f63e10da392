import json
import shutil

import pytest

from tests.support.git import start

NO_PUSH = """#!/usr/bin/env python3
import json, os, sys
with open(os.environ["CLAUDE_PROJECT_DIR"] + "/../ran", "a") as log:
    log.write("x")
if "git push" in json.load(sys.stdin)["tool_input"]["command"]:
    print("no pushing", file=sys.stderr)
    sys.exit(2)
"""
COMMAND = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/no-push.py'
SETTINGS = {
    "permissions": {"allow": ["Bash(npm test:*)", "WebFetch(domain:a.example)"], "deny": ["Read(./.env)", "WebSearch"]},
    "hooks": {
        "PreToolUse": [
            {
                "matcher": "Bash",
                "hooks": [
                    {"type": "command", "command": COMMAND, "timeout": 7},
                    {"type": "prompt", "prompt": "Is this safe?"},
                ],
            }
        ],
        "Stop": [{"hooks": [{"type": "command", "command": "true"}]}],
        "PostToolUse": [{"hooks": [{"type": "command", "command": "true", "async": True}]}],
    },
}


@pytest.fixture
def repo(project):
    """A real git repo, with a Claude Code setup."""
    shutil.rmtree(project.root / ".git")
    start(project)
    project.put(".claude/hooks/no-push.py", NO_PUSH).chmod(0o755)
    project.put(".claude/settings.json", json.dumps(SETTINGS, indent=2) + "\n")
    project.put("CLAUDE.md", "Be brief.\n")
    return project
