"""Drives the editor over a folder."""

import os

from crosshook.editing import Item, apply, plan

MARKER = ".crosshook/launch"
HOOK_KEYS = ("hooks", "PreToolUse")


def entry(timeout=10):
    return {"hooks": [{"type": "command", "command": f'sh "{MARKER}" é', "timeout": timeout}]}


def hook(path, timeout=10, keys=HOOK_KEYS):
    return Item(path, keys, entry(timeout), MARKER)


def planned(root, claims, **options):
    return plan(claims, root=root, ledger=root / ".crosshook" / "ledger.json", confine=True, **options)


def sync(root, claims, **options):
    """Applies the claims, and holds that doing so again would change nothing."""
    apply(planned(root, claims, **options))
    assert planned(root, claims).changes == []


def snapshot(root):
    """Every folder, link and file below `root`, with bytes and mode."""
    return {
        str(path.relative_to(root)): (
            os.readlink(path) if path.is_symlink() else None if path.is_dir() else path.read_bytes(),
            path.lstat().st_mode,
        )
        for path in root.rglob("*")
    }
