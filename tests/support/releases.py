"""What an earlier release really wrote, unpacked into a `Project`. scripts/record-release makes the archives.

Every scene starts from `THEIRS`, the user's own files:

- "project": `CONFIG`, synced. Hooks for every agent, instructions, permissions and parts. The home is empty.
- "bound": the same, with the agents that need it bound in the home, and a log of `LOGGED`
  on Claude Code, Codex and Gemini CLI.
- "user": `CONFIG` as the user's own, in the home. The repo is not wired.
- "imported", since 0.2.0: `NATIVE`, after `import` for its two agents and Gemini CLI.
- "managed", since 0.2.0: `CONFIG`, and in the home its tree for Linux, as `tree`.
"""

import hashlib
import json
import os
import re
import tarfile
from pathlib import Path

RELEASES = Path(__file__).parents[1] / "releases"
RELEASED = sorted(path.stem for path in RELEASES.glob("*.json"))
LOGGED = {"ls": "allow", "touch forbidden": "deny"}
HANDLER = """\
from crosshook import Decision, run

run(lambda event: Decision.deny("that is forbidden") if "forbidden" in (event.command or "") else None)
"""
THEIRS = {
    "my_handler.py": HANDLER,
    "AGENTS.md": "# Notes\n\nRun the tests.\n",
    ".claude/settings.json": '{\n  "model": "opus",\n  "permissions": {\n    "allow": ["Bash(make *)"]\n  }\n}\n',
}
GATE = 'echo "$1" >> "$HOME/ran"; ! grep -q "$1" || { echo "no $1" >&2; exit 2; }\n'


def _gates(*entries):
    hooks = [{"type": "command", "command": f"sh {script} {word}", "timeout": 7} for script, word in entries]
    return {"PreToolUse": [{"matcher": "Bash", "hooks": hooks}]}


NATIVE = {
    **dict.fromkeys(("hooks/pushing.sh", "hooks/deploying.sh", "hooks/erasing.sh"), GATE),
    ".claude/settings.json": json.dumps(
        {
            "permissions": {"allow": ["Bash(make:*)"]},
            "hooks": _gates(("hooks/pushing.sh", "push"), ("hooks/deploying.sh", "deploy")),
        },
        indent=2,
    ),
    ".codex/hooks.json": json.dumps({"hooks": _gates(("hooks/erasing.sh", "erase"))}, indent=2),
}
CONFIG = """\
version = 1

[[hook]]
command = "python3 my_handler.py"
agents = ["all", "hermes", "junie", "kimi_code"]
events = ["pre_tool", "prompt_submit"]

[[hook]]
command = "builtin:guard"

[[hook]]
command = "builtin:log"
agents = ["all", "hermes", "junie", "kimi_code"]

[[hook]]
command = "builtin:permissions"

[permissions]
rules = ["deny:shell:curl *", "allow:shell:npm test *"]

[instructions]
text = "Prefer pnpm."

[[instructions.rule]]
name = "types"
paths = ["src/**/*.ts"]
text = "No any."

[[skill]]
name = "release"
description = "How to release"
text = "Tag, then push."

[[command]]
name = "review"
text = "Review $ARGUMENTS closely."

[[subagent]]
name = "auditor"
description = "Audits changes"
text = "Look for secrets."

[[mcp]]
name = "tickets"
command = "npx"
args = ["-y", "tickets-server"]
"""


def fingerprint(data):
    """As a ledger of version 1 knows a file."""
    return hashlib.sha256(data).hexdigest()[:16].encode()


def unpack(project, scene="project", release="0.1.0"):
    """The files hold marks where the real ones had a path, the repo's key, or the fingerprint of a file with either."""
    from crosshook.runtime.store.folders import repo_key  # the recording release may have it elsewhere

    values = {b"@ROOT@": project.root, b"@HOME@": project.home, b"@KEY@": repo_key(str(project.root))}

    def filled(data):
        return re.sub(b"|".join(values), lambda mark: str(values[mark[0]]).replace(os.sep, "/").encode(), data)

    with tarfile.open(RELEASES / f"{release}.tar.xz") as archive:
        files = {
            each.name.removeprefix(f"{scene}/"): filled(archive.extractfile(each).read())
            for each in archive
            if each.name.startswith(f"{scene}/")
        }
    assert files, f"there is no scene {scene}"
    names = list(files)
    for name, data in files.items():
        top, _, rest = filled(name.encode()).decode().partition("/")
        path = (project.home if top == "home" else project.root) / rest
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(re.sub(rb"@FILE(\d+)@", lambda mark: fingerprint(files[names[int(mark[1])]]), data))
    return project
