"""Turns crosshook.toml into `.crosshook/` and an entry in each agent's own config."""

from crosshook.editing.claims import Contribution
from crosshook.sync import SyncResult, sync
from crosshook.wiring.installing import install, uninstall

__all__ = ["Contribution", "SyncResult", "install", "sync", "uninstall"]
