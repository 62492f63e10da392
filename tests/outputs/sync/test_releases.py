import json

import pytest

from crosshook import __version__
from crosshook.editing.ledger import rank
from crosshook.runtime.checksum import source_checksum
from tests.support.project import files_in
from tests.support.releases import RELEASED, THEIRS, unpack


def test_releases_are_ranked_by_number():
    ordered = ["0.1.0", "0.2.0rc1", "0.2.0", "0.2.1", "0.10.0", "1.0.0"]
    assert sorted(ordered[1::2] + ordered[::2], key=rank) == ordered


@pytest.mark.parametrize("kept", ["hooks.json", "ledger.json"])
def test_a_newer_releases_wiring_is_refused_with_both_versions(project, kept):
    project.install("claude_code")
    source = project.put("crosshook.toml", project.read("crosshook.toml") + "[[novelty]]\n").read_bytes()
    newer = {**json.loads(project.read(f".crosshook/{kept}")), "release": "9.1.0", "source": source_checksum(source)}
    project.put(f".crosshook/{kept}", json.dumps(newer))
    before = files_in(project.root)
    for words in (["sync"], ["sync", "--check"], ["uninstall", "all"]):
        assert (
            f"crosshook 9.1.0 wrote this wiring, and this is crosshook {__version__}" in project.cli(*words, code=2).err
        )
    assert files_in(project.root) == before


@pytest.mark.parametrize("scene", ["project", "user"])
@pytest.mark.parametrize("release", RELEASED)
def test_an_upgrade_says_so_and_keeps_what_the_ledger_knew(project, scene, release):
    unpack(project, scene, release)
    top, flags = (project.home / ".config/crosshook", ["--user"]) if scene == "user" else (project.root, [])
    said = project.cli("sync", *flags, code=None).out
    assert f"Upgrading the wiring from crosshook {release} to {__version__}" in said
    assert "was edited" not in said
    # 0.1.0 stops at a ledger of any later version.
    assert json.loads((top / ".crosshook/ledger.json").read_text())["version"] > 1
    (top / "crosshook.toml").unlink()
    project.cli("sync", *flags)
    left = {name: data.decode() for name, (data, _, _) in files_in(project.root).items() if data is not None}
    assert left == THEIRS
    assert [path.name for path in project.home.rglob("*") if path.is_file() and path.suffix != ".lock"] == [
        "my_handler.py"
    ] * len(flags)
