"""Made-up audit records."""

import json

from crosshook.runtime.store import logfiles


def store(project, *lines, file_bytes=400):
    """A line is bytes as they are, or the fields in which a record differs from a plain allowed call."""
    plain = {"v": 1, "time": "2026-01-02T03:04:05.000Z", "agent": "cursor", "event": "pre_tool", "outcome": "allow"}
    with project.entered():
        for line in lines:
            data = line if isinstance(line, bytes) else json.dumps({**plain, **line}).encode() + b"\n"
            logfiles.append(logfiles.log_folder(str(project.root)), data, file_bytes, 100)


SESSION = [
    {"session": "s", "event": "session_start"},
    {"session": "s", "tool": "Shell", "call": "1", "command": "ls"},
    {"session": "s", "tool": "Shell", "call": "1", "event": "post_tool", "time": "2026-01-02T03:04:07.000Z"},
    {
        "session": "s",
        "tool": "Write",
        "call": "2",
        "outcome": "deny",
        "reason": "no \ud800",
        "time": "2026-01-02T03:04:08.000Z",
    },
]
