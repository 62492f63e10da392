"""The words in which a record's machine, repo, packs and subject are shown."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from crosshook.reports.audit.reading import Record


def machine_of(record: Record) -> str:
    """0.2.0 and earlier named none, so there it is the place that the record was gathered from."""
    if record.get("host"):
        return f"{record.get('user') or '?'}@{record['host']}"
    return f"unnamed, in {record['from']}" if "from" in record else "unnamed"


@lru_cache(maxsize=4096)
def repo_name(address: str) -> str:
    """The same for each way to clone it: `git@host:a/b.git` and `https://host/a/b` are both `host/a/b`."""
    bare = re.sub(r"^([a-z][\w+.-]*://)?(git@)?", "", address.replace("\\", "/"), flags=re.I)
    return re.sub(r":(\d+/)?/?", "/", bare, count=1).rstrip("/").removesuffix(".git")


def revision(pack: dict[str, Any]) -> str:
    """A branch or a tag may move, so its commit goes with it."""
    rev, pin = pack.get("rev", ""), (pack.get("commit") or pack.get("content") or "")[:7]
    return f"{rev} ({pin})" if rev and pin and not rev.startswith(pin) else pin or rev


def revisions(record: Record) -> list[str]:
    packs = (record.get("packs") or {}).items()
    return [", ".join([f"{name}@{revision(pack)}", *_caveats(pack)]) for name, pack in packs]


def _caveats(pack: dict[str, Any]) -> Iterator[str]:
    if "edited" in pack:
        yield "pin edited"
    if "mode" in pack:
        yield "all skipped" if pack["mode"] == "skipped" else "only observing"
    elif "skipped" in pack:
        yield f"skipping {pack['skipped']}"


def subject_of(record: Record, root: str = "") -> str:
    """What the call was about. Paths below `root`, which ends in a slash, are given from there."""
    paths = (path.removeprefix(root) for path in record.get("paths") or ())
    return str(record.get("command") or " ".join(paths) or record.get("url") or record.get("prompt") or "")
