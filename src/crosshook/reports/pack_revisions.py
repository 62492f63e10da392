"""Which revision of each pack is here, for `status`."""

from collections.abc import Sequence
from dataclasses import dataclass

from crosshook.config import Config, Layer
from crosshook.config.pack_copies import content_hash, files_in
from crosshook.config.pack_pins import Pin, own_pins, pins_of, was_edited
from crosshook.config.pack_sources import without_logins
from crosshook.runtime.errors import CrosshookError


@dataclass(frozen=True)
class PackRevision:
    name: str
    layer: str  # the one that takes the pack in: managed, user or project
    source: str
    rev: str | None
    commit: str | None
    brought_by: str | None
    observes: bool
    edited: bool  # the copy may not be what `source` has at `rev`

    @property
    def label(self) -> str:
        """The revision in a word, and what qualifies it."""
        revision = self.rev or (self.commit or "")[:12] or "-"
        return revision + " (edited)" * self.edited + " (observes)" * self.observes


def revisions(config: Config, layers: Sequence[Layer], owner: str) -> list[PackRevision]:
    return [_revision(pin, owner, layer.observes, was_edited(pin.table)) for pin, layer in pins_of(config, layers)]


def revisions_in_drift(config: Config, owner: str) -> list[PackRevision]:
    """When the layers cannot be resolved, the tables still say what was meant."""
    return [
        _revision(pin, owner, pin.table.get("mode") == "observe", was_edited(pin.table) or _has_drifted(pin))
        for pin in own_pins(config)
    ]


def _has_drifted(pin: Pin) -> bool:
    try:
        return content_hash(files_in(pin.base / pin.folder)) != pin.table.get("content")
    except CrosshookError:
        return True


def _revision(pin: Pin, owner: str, observes: bool, edited: bool) -> PackRevision:
    source, rev, commit = without_logins(pin.table["source"]), pin.table.get("rev"), pin.table.get("commit")
    return PackRevision(pin.name, owner, source, rev, commit, pin.brought_by, observes, edited)
