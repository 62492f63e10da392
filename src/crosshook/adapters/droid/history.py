"""Droid stores each call as its hook gets it."""

from __future__ import annotations

from crosshook.adapters.droid.usage import transcripts as transcripts
from crosshook.adapters.past_calls import tool_use_blocks

calls = tool_use_blocks
