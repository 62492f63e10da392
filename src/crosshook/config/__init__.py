"""crosshook.toml: where it is, what it says, and edits that keep the rest of it as written."""

from crosshook.config.editor import ConfigEditor
from crosshook.config.hooks import Hook
from crosshook.config.layers import ResolvedPolicy, resolve
from crosshook.config.loading import load
from crosshook.config.model import Config, Declared, Layer, Origin
from crosshook.config.scope import Scope

__all__ = [
    "Config",
    "ConfigEditor",
    "Declared",
    "Hook",
    "Layer",
    "Origin",
    "ResolvedPolicy",
    "Scope",
    "load",
    "resolve",
]
