"""Write a hook once, run it in every coding agent, and know what each agent really enforces."""

from crosshook.runtime.api import degrade, handle, parse, run
from crosshook.runtime.codec.payload import PayloadError
from crosshook.runtime.codec.reply import Reply
from crosshook.runtime.decision import (
    ALLOW,
    ASK,
    DENY,
    ESCALATE,
    OUTCOMES,
    REWRITE,
    TRANSFORM,
    VOUCH,
    WARN,
    Decision,
)
from crosshook.runtime.event import (
    EVENTS,
    FILE_CHANGED,
    INSTRUCTIONS_LOADED,
    KINDS,
    NOTIFICATION,
    PERMISSION_REQUEST,
    POST_TOOL,
    PRE_COMPACT,
    PRE_TOOL,
    PROMPT_SUBMIT,
    SESSION_END,
    SESSION_START,
    STOP,
    SUBAGENT_START,
    SUBAGENT_STOP,
    TOOL_FAILURE,
    UNKNOWN,
    Event,
)
from crosshook.runtime.values import Command, Edit, FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.decision import Handler
    from crosshook.runtime.effects.patch import parse_patch
    from crosshook.runtime.errors import CrosshookError
    from crosshook.runtime.grades import agents, can_block, can_transform, enforcement_level
    from crosshook.runtime.grades import can_transform as can_rewrite
    from crosshook.runtime.router import Hooks

__version__ = "0.3.0"

__all__ = [
    "ALLOW", "ASK", "DENY", "ESCALATE", "EVENTS", "FILE_CHANGED", "INSTRUCTIONS_LOADED", "KINDS", "NOTIFICATION",
    "OUTCOMES", "PERMISSION_REQUEST",
    "POST_TOOL", "PRE_COMPACT", "PRE_TOOL", "PROMPT_SUBMIT", "REWRITE", "SESSION_END", "SESSION_START", "STOP",
    "SUBAGENT_START", "SUBAGENT_STOP", "TOOL_FAILURE", "TRANSFORM", "UNKNOWN", "VOUCH", "WARN",
    "Command", "CrosshookError", "Decision", "Edit", "Event", "FileChange", "Handler", "Hooks", "PayloadError", "Reply",
    "agents", "can_block", "can_rewrite", "can_transform", "degrade", "enforcement_level", "handle", "parse",
    "parse_patch", "run",
]  # fmt: skip

# Loaded on first use: this module is imported on every hook call, and most handlers need none of these.
_LAZY = {
    "CrosshookError": "errors.CrosshookError",
    "Handler": "decision.Handler",
    "Hooks": "router.Hooks",
    "agents": "grades.agents",
    "can_block": "grades.can_block",
    "can_rewrite": "grades.can_transform",
    "can_transform": "grades.can_transform",
    "enforcement_level": "grades.enforcement_level",
    "parse_patch": "effects.patch.parse_patch",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module 'crosshook' has no attribute {name!r}")
        module, _, attribute = _LAZY[name].rpartition(".")
        return getattr(__import__(f"crosshook.runtime.{module}", fromlist=[attribute]), attribute)

    def __dir__():
        return sorted({*globals(), *_LAZY})
