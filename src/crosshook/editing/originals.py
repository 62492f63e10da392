"""A file as its owner wrote it: without what the ledger says is ours."""

from pathlib import Path
from typing import Any

from crosshook.editing.document import MISSING, parse_data, same, value_at
from crosshook.editing.ledger import Ledger, Record
from crosshook.editing.meaning import GENERATED
from crosshook.editing.shared_file import SharedFile
from crosshook.editing.text import read_bytes


class Originals:
    """`root` is the folder that the ledger's names start from."""

    def __init__(self, root: Path, ledger: Ledger) -> None:
        self._records = {(root / name).resolve(): record for name, record in ledger.files.items()}

    def _record(self, path: Path) -> Record:
        return self._records.get(path.resolve()) or Record()

    def has(self, path: Path) -> bool:
        """Whether there is a file that we did not generate."""
        if not path.is_file() or self._record(path).owned:
            return False
        return GENERATED.encode() not in (read_bytes(path) or b"")

    def bytes_of(self, path: Path) -> bytes | None:
        record = self._record(path)
        data = None if record.owned or not path.is_file() else read_bytes(path)
        return SharedFile(path, data, record.merged(), known=True).reconcile([])[0] if record.holds_claims() else data

    def data_of(self, path: Path) -> dict[str, Any]:
        """Of a JSON, TOML or YAML file. Empty if it holds no table. Hook entries, which bear a mark, stay in."""
        record = self._record(path)
        data = None if record.owned or not path.is_file() else read_bytes(path)
        found = parse_data(data, path) if data else {}
        for entry in record.members:
            *above, last = entry["keys"]
            table, ours = value_at(found, above), entry["value"]
            held = table.get(last) if isinstance(table, dict) else None
            extended = isinstance(held, dict) and isinstance(ours, dict) and ours.items() <= held.items()
            if held is not None and (extended or same(held, ours)):
                del table[last]
        for entry in record.items:
            if isinstance(items := value_at(found, entry["keys"]), list) and entry.get("value", MISSING) in items:
                items.remove(entry["value"])
        return found if isinstance(found, dict) else {}
