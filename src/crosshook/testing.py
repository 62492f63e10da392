"""Test a handler without an agent: build an event, then send it through every agent's dialect."""

from crosshook.runtime.codec.composing import payload_for
from crosshook.runtime.codec.reply_reading import read_reply
from crosshook.runtime.testing import (
    assert_outcome,
    edit,
    fetch,
    mcp,
    outcomes,
    prompt,
    read,
    shell,
    stop,
    write,
)

__all__ = [
    "assert_outcome", "edit", "fetch", "mcp", "outcomes", "payload_for", "prompt", "read", "read_reply", "shell",
    "stop", "write",
]  # fmt: skip
