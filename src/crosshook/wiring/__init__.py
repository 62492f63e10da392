"""Turns crosshook.toml into `.crosshook/` and an entry in each agent's own config."""

from crosshook.editing.claims import Contribution
from crosshook.sync import SyncResult, sync
from crosshook.wiring.installing import install, uninstall

Outcome = SyncResult  # its name in 0.1.0

__all__ = ["Contribution", "Outcome", "SyncResult", "install", "sync", "uninstall"]
