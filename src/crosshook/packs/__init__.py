"""Policy that many repos share: fetched once, pinned, and copied into each."""

from crosshook.packs.changing import PackChange, add, remove, update
from crosshook.packs.requiring import unmet
from crosshook.packs.review import Difference

__all__ = ["Difference", "PackChange", "add", "remove", "unmet", "update"]
