"""A policy with one of every part."""

from pathlib import Path

from crosshook.rig import mcp_server

HOOK = '[[hook]]\ncommand = "python3 my_handler.py"\n'
PARTS = """
[[skill]]
path = "skills/release"

[[command]]
name = "review"
description = "COMMAND-ABOUT"
text = "Review $ARGUMENTS closely."

[[subagent]]
name = "auditor"
description = "SUBAGENT-ABOUT"
text = "You audit."

[[mcp]]
name = "tickets"
command = "python3"
args = ["server.py", "${ECHO_LOG}"]
env = { TICKETS_TOKEN = "t-${MY_TOKEN}" }
"""
PART_FILES = {
    "skills/release/SKILL.md": "---\nname: release\ndescription: SKILL-ABOUT\n---\nTag, then push.\n",
    "skills/release/steps.txt": "tag\n",
    # It leaves the token that it was given beside its log.
    "server.py": "import os, sys\nopen(sys.argv[1] + '.token', 'w').write(os.environ['TICKETS_TOKEN'])\n"
    + Path(mcp_server.__file__).read_text("utf-8"),
}
