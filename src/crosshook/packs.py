"""Policy that many repos share: fetched once, pinned, and copied into each."""

from crosshook.commands.packs.changing import PackChange, add, remove, update
from crosshook.commands.packs.review import Difference
from crosshook.reports.required_packs import unmet

__all__ = ["Difference", "PackChange", "add", "remove", "unmet", "update"]
