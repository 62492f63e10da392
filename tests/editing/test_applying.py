"""Writes that fail, are killed, or race."""

import errno
import itertools
import os
import subprocess
import sys

import pytest

from crosshook.editing import Block, Change, Item, Member, OwnedFile, apply, locked, read_data
from crosshook.runtime.errors import CrosshookError
from tests.support.editing import MARKER, hook, planned, snapshot, sync
from tests.support.windows import has_signals

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def project(root):
    root.mkdir()
    (root / "settings.json").write_text('{"deny": ["a"], "hooks": { }}')
    (root / "AGENTS.md").write_text("Mine.")
    return root


def claims(root, version):
    if version is None:
        return []
    return [
        hook(root / "settings.json", version),
        Item(root / "settings.json", ("deny",), f"rule {version}"),
        Member(root / "settings.json", ("mode",), version),
        hook(root / f".agent{version}" / "deep" / "hooks.json"),
        Block(root / "AGENTS.md", f"Text {version}."),
        OwnedFile(root / MARKER, b"launcher %d" % version),
    ]


def killed_at(step, plan):
    """Applies the plan in a child that dies just before its nth change to the disk. False if it never got there."""
    child = os.fork()
    if child == 0:
        calls = itertools.count()

        def fatal(real):
            return lambda *args, **options: os._exit(9) if next(calls) == step else real(*args, **options)

        try:
            for name in ("fsync", "replace", "unlink", "mkdir", "rmdir"):
                setattr(os, name, fatal(getattr(os, name)))
            apply(plan)
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, 9)
    return code == 9


@pytest.mark.parametrize(("old", "new"), [(None, 1), (1, 2), (1, None)])
@has_signals
def test_a_kill_at_any_write_is_finished_by_the_next_sync(tmp_path, old, new):
    model = project(tmp_path / "model")
    pristine = snapshot(model)
    sync(model, claims(model, old))
    before = snapshot(model)
    sync(model, claims(model, new))
    after = snapshot(model)
    for step in itertools.count():
        root = project(tmp_path / str(step))
        sync(root, claims(root, old))
        if not killed_at(step, planned(root, claims(root, new))):
            break
        for name, state in snapshot(root).items():
            assert name.endswith((".tmp", "ledger.json")) or state in (before.get(name), after.get(name))
        assert (root / MARKER).exists() or MARKER not in (root / "settings.json").read_text()
        sync(root, claims(root, new))
        assert snapshot(root) == after
        sync(root, [])
        assert snapshot(root) == pristine
    assert step > 8


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    root = project(tmp_path / "repo")
    before, calls = snapshot(root), itertools.count()

    def fsync(_):
        if next(calls) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(CrosshookError, match=r"No space left on device.*Nothing was written"):
        apply(planned(root, claims(root, 1), extra=[Change(root / "crosshook.toml", None, b"version = 1\n")]))
    assert snapshot(root) == before


def test_a_file_that_changed_since_it_was_read_is_refused(tmp_path):
    root = project(tmp_path / "repo")
    plan = planned(root, claims(root, 1))
    (root / "AGENTS.md").write_text("Newer.")
    before = snapshot(root)
    with pytest.raises(CrosshookError, match=r"AGENTS\.md: the file changed"):
        apply(plan)
    assert snapshot(root) == before


RACER = """
import pathlib, sys, time
from crosshook.editing import Change, Item, apply, locked, locking, plan, read_bytes
root, name, how = pathlib.Path(sys.argv[1]), *sys.argv[2:]
if how == "file":
    locking._lock_folder = lambda *_: False
with locked(root):
    before = read_bytes(root / "names")
    names = [*(before or b"").decode().split(), name]
    claims = [Item(root / "settings.json", ("deny",), name) for name in names]
    change = Change(root / "names", before, " ".join(names).encode())
    made = plan(claims, root=root, ledger=root / ".crosshook" / "ledger.json", extra=[change])
    time.sleep(0.03)
    apply(made)
"""


@pytest.mark.parametrize("how", ["folder", "file"])
def test_eight_at_once_lose_nothing(tmp_path, how):
    root = project(tmp_path / "repo")
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, root, name, how], env=env) for name in "12345678"]
    assert [racer.wait() for racer in racers] == [0] * 8
    assert sorted(read_data(root / "settings.json")["deny"]) == list("12345678a")
    assert sorted(os.listdir(root)) == [".crosshook", "AGENTS.md", "names", "settings.json"]


def test_the_lock_nests_and_leaves_no_file(tmp_path):
    with locked(tmp_path), locked(tmp_path):
        assert os.listdir(tmp_path) == []
