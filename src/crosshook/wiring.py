"""Turns crosshook.toml into `.crosshook/` and an entry in each agent's own config."""

from crosshook.commands.installing import install, uninstall
from crosshook.editing.claims import Contribution
from crosshook.outputs.sync import SyncResult, sync

__all__ = ["Contribution", "SyncResult", "install", "sync", "uninstall"]
