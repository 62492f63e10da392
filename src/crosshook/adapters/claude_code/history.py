"""Claude Code stores each call as its hook gets it, with the folder that its shell was in."""

from __future__ import annotations

from crosshook.adapters.claude_code.usage import transcripts as transcripts
from crosshook.adapters.past_calls import tool_use_blocks

calls = tool_use_blocks
