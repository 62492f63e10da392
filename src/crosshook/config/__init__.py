"""crosshook.toml: where it is, what it says, and edits that keep the rest of it as written."""

from crosshook.config.hooks import Hook
from crosshook.config.loading import Config, load
from crosshook.config.scope import Scope
from crosshook.config.source import Source

__all__ = ["Config", "Hook", "Scope", "Source", "load"]
