"""Kilo Code stores calls as opencode does."""

from __future__ import annotations

from crosshook.adapters.kilo.usage import transcripts as transcripts
from crosshook.adapters.opencode.history import calls as calls
