"""Turns crosshook.toml into `.crosshook/` and an entry in each agent's own config."""

from crosshook.wiring.installing import install, uninstall
from crosshook.wiring.sync import Contribution, Outcome, sync

__all__ = ["Contribution", "Outcome", "install", "sync", "uninstall"]
