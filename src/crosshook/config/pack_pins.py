"""What each `[[pack]]` table says of its copy, and whether `add` or `update` wrote that."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.config.model import Config, Layer
from crosshook.config.pack_copies import PACKS, content_hash, files_in, name_of
from crosshook.config.pack_sources import address_of, folder_of

_SEAL_LENGTH = 16


def seal_of(table: Mapping[str, Any], *, is_tag: bool) -> str:
    """Ties `source` and `rev` to the content, so that an edit of either shows without the network. It is no secret."""
    source = address_of(table["source"]) or table["source"]
    facts = [source, table.get("rev"), is_tag, table.get("commit"), table.get("content")]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:_SEAL_LENGTH]


def was_edited(table: Mapping[str, Any]) -> bool:
    """False too for a table with no seal, of which nothing is known."""
    return "seal" in table and table["seal"] not in (seal_of(table, is_tag=True), seal_of(table, is_tag=False))


class Pin(NamedTuple):
    """`table` has the `content` that the copy really has. A relative source starts at `base`."""

    table: Mapping[str, Any]
    folder: str  # of the copy, from the root
    base: Path
    brought_by: str | None = None

    @property
    def name(self) -> str:
        return name_of(self.table)

    @property
    def is_sealed_tag(self) -> bool:
        return self.table.get("seal") == seal_of(self.table, is_tag=True)

    @property
    def revision(self) -> str | None:
        """In a word. A plain folder has none."""
        return self.table.get("rev") or self.table.get("commit", "")[:12] or None


def own_pins(config: Config) -> list[Pin]:
    """As the tables have them, with no look at the copies."""
    return [Pin(table, f"{PACKS}/{name_of(table)}", config.scope.root) for table in config.data.get("pack", ())]


def pins_of(config: Config, layers: Sequence[Layer]) -> list[tuple[Pin, Layer]]:
    """Of the packs among the layers that `config` resolves to, with those that other packs bring."""
    by_folder = {layer.folder: layer for layer in layers}

    def with_inner(pin: Pin) -> Iterator[tuple[Pin, Layer]]:
        if pin.folder not in by_folder:  # no layer came of it, so it is not in force
            return
        layer, source = by_folder[pin.folder], pin.table["source"]
        yield pin, layer
        # A folder beside a remote pack is not on this machine, and so equals no source that one could name.
        base = layer.config.scope.root if address_of(source) else folder_of(source, pin.base)
        for inner in own_pins(layer.config):
            content = content_hash(files_in(layer.config.scope.root / inner.folder))
            table = {**inner.table, "content": content}
            yield from with_inner(Pin(table, f"{pin.folder}/{inner.folder}", base, pin.name))

    return [found for pin in own_pins(config) for found in with_inner(pin)]
