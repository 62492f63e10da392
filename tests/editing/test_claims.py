"""What each kind of claim does to a file that the user edits too."""

import json
import os

import pytest

from crosshook.editing import BEGIN, END, Block, Change, Item, Member, OwnedFile, document, read_data
from crosshook.runtime.errors import CrosshookError
from tests.support.editing import HOOK_KEYS, MARKER, entry, hook, planned, snapshot, sync
from tests.support.windows import has_modes

THEIRS = {"type": "command", "command": "lint"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.json"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def test_new_entries_follow_the_files_layout(tmp_path):
    files = {
        "a.json": ('{\n\t"a": 1 // one\n}\n', '{\n\t"a": 1, // one\n\t"b": [\n\t\t{\n\t\t\t"c": "d"\n\t\t}\n\t]\n}\n'),
        "b.json": ('{"a":1}', '{"a":1,"b":[{"c":"d"}]}'),
        "a.toml": ("a = 1\n", 'a = 1\n\n[[b]]\nc = "d"\n'),
        "a.yaml": ("a:\n    x: 1\n", "a:\n    x: 1\nb:\n    - c: d\n"),
    }
    for name, (before, _) in files.items():
        (tmp_path / name).write_text(before)
    sync(tmp_path, [Item(tmp_path / name, ("b",), {"c": "d"}) for name in files])
    assert {name: (tmp_path / name).read_text() for name in files} == {name: both[1] for name, both in files.items()}


@pytest.mark.parametrize("suffix", ["json", "toml", "yaml"])
def test_a_marked_item_is_replaced_where_it_stands(tmp_path, suffix):
    path = tmp_path / f"settings.{suffix}"
    after = Item(path, HOOK_KEYS, {"hooks": [THEIRS]})
    sync(tmp_path, [hook(path), after])
    sync(tmp_path, [hook(path, timeout=60), after])
    assert read_data(path)["hooks"]["PreToolUse"] == [entry(60), after.value]


def test_marked_items_are_known_without_the_ledger_and_duplicates_go(tmp_path, path):
    path.write_text(json.dumps({"hooks": {"PreToolUse": [entry(1), {"hooks": [THEIRS]}, entry(2)]}}))
    sync(tmp_path, [hook(path)])
    assert read_data(path)["hooks"]["PreToolUse"] == [entry(), {"hooks": [THEIRS]}]


@pytest.mark.parametrize("resync", [True, False])
def test_removal_leaves_nothing_after_the_ledger_was_lost(tmp_path, path, resync):
    claims = [hook(path), Block(tmp_path / "A.md", "Hi."), OwnedFile(tmp_path / ".crosshook" / "lib" / "a.py", b"1")]
    sync(tmp_path, claims)
    (tmp_path / ".crosshook" / "ledger.json").unlink()
    if resync:
        sync(tmp_path, claims)
    sync(tmp_path, [], former=[] if resync else claims)
    assert snapshot(tmp_path) == {}


def test_a_hook_that_the_user_put_inside_our_element_survives(tmp_path, path):
    path.write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [THEIRS, *entry()["hooks"]]}]}}))
    before = path.read_bytes()
    sync(tmp_path, [hook(path)])
    assert path.read_bytes() == before
    sync(tmp_path, [hook(path, timeout=60)])
    assert read_data(path)["hooks"]["PreToolUse"] == [{"hooks": [THEIRS, *entry(60)["hooks"]]}]
    sync(tmp_path, [])
    assert read_data(path)["hooks"]["PreToolUse"] == [{"hooks": [THEIRS]}]


def test_our_new_matcher_does_not_narrow_the_users_hook(tmp_path, path):
    path.write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [*entry()["hooks"], THEIRS]}]}}))
    narrow = {"matcher": "Bash", **entry()}
    sync(tmp_path, [Item(path, HOOK_KEYS, narrow, MARKER)])
    assert read_data(path)["hooks"]["PreToolUse"] == [narrow, {"hooks": [THEIRS]}]


def test_equal_entries_of_the_users_stay_theirs(tmp_path, path):
    path.write_text('{"deny": ["a"], "version": 1}')
    sync(tmp_path, [Item(path, ("deny",), "a"), Item(path, ("deny",), "b"), Member(path, ("version",), 1)])
    assert path.read_text() == '{"deny": ["a", "b"], "version": 1}'
    sync(tmp_path, [])
    assert path.read_text() == '{"deny": ["a"], "version": 1}'


def test_a_different_member_is_an_error_or_left_alone(tmp_path, path):
    path.write_text('{\n"version": true}')
    with pytest.raises(CrosshookError, match=r'settings.json:2: "version" must be 1'):
        planned(tmp_path, [Member(path, ("version",), 1)])
    assert planned(tmp_path, [Member(path, ("version",), 1, keep_theirs=True)]).changes == []


def test_a_member_that_the_users_new_hook_needs_stays(tmp_path, path):
    sync(tmp_path, [Member(path, ("version",), 1, keep_theirs=True), hook(path)])
    edit(path, '"hooks": {', '"hooks": {"Stop": [1],')
    sync(tmp_path, [])
    assert read_data(path) == {"version": 1, "hooks": {"Stop": [1]}}


def test_ordered_members_stay_last(tmp_path, path):
    deny, allow = (Member(path, ("bash", action), action, ordered=True) for action in ("deny", "allow"))
    sync(tmp_path, [deny])
    edit(path, '"deny": "deny"', '"deny": "deny", "*": "allow"')
    sync(tmp_path, [allow, deny])
    assert list(read_data(path)["bash"]) == ["*", "allow", "deny"]


@pytest.mark.parametrize(
    ("name", "text"), [("a.yml", "read: MY NOTES.md # x\n"), ("a.json", '{"read": "MY NOTES.md"}')]
)
def test_a_string_that_stands_for_a_container(tmp_path, name, text):
    path = tmp_path / name
    path.write_text(text)
    for claim, expected in [
        (Item(path, ("read",), "B.md", shorthand=True), ["MY NOTES.md", "B.md"]),
        (Member(path, ("read", "b"), 1, shorthand="*"), {"*": "MY NOTES.md", "b": 1}),
    ]:
        sync(tmp_path, [claim])
        assert read_data(path) == {"read": expected}
        sync(tmp_path, [])
        assert path.read_text() == text


@pytest.mark.parametrize(
    ("name", "old", "new", "left"),
    [
        ("a.json", "{", '{\n  "theme": 1,', '{\n  "theme": 1\n}\n'),
        ("a.json", '"timeout": 10', '"timeout": 10 // slow', "{\n  // slow\n}\n"),
        ("a.toml", "[[hooks", "theme = 1\n[[hooks", "theme = 1\n"),
        ("a.yaml", "hooks:", "# mine\ntheme: 1\nhooks:", "# mine\ntheme: 1\n"),
    ],
)
def test_an_edit_to_a_file_we_created_stays(tmp_path, name, old, new, left):
    path = tmp_path / name
    sync(tmp_path, [hook(path)])
    edit(path, old, new)
    sync(tmp_path, [])
    assert path.read_text() == left


def test_a_block_is_updated_in_place_between_the_users_text(tmp_path):
    path = tmp_path / "AGENTS.md"
    mention = f"Ours starts at `{BEGIN}`:\n```\n{BEGIN}\n```\nMine."
    path.write_text(mention)
    sync(tmp_path, [Block(path, "One.")])
    path.write_text(path.read_text() + "Later.\n")
    sync(tmp_path, [Block(path, "Two.")])
    assert path.read_text() == f"{mention}\n\n{BEGIN}\nTwo.\n{END}\nLater.\n"
    sync(tmp_path, [])
    assert path.read_text() == f"{mention}\nLater.\n"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_two_names_of_one_file_are_written_once(tmp_path, link):
    first, second = tmp_path / "AGENTS.md", tmp_path / "CLAUDE.md"
    first.write_text("Mine.\n")
    link(first, second)
    before = snapshot(tmp_path)
    sync(tmp_path, [Block(second, "Ours."), Block(first, "Ours.")])
    assert first.samefile(second)
    assert second.read_text().count("Ours.") == 1
    sync(tmp_path, [])
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("dangling", [False, True])
def test_a_link_into_a_dotfiles_folder_stays_a_link(tmp_path, dangling):
    root, target = tmp_path / "repo", tmp_path / "dotfiles.json"
    root.mkdir()
    if not dangling:
        target.write_text("{}")
    (root / "settings.json").symlink_to(target)
    before = snapshot(tmp_path)
    sync(root, [hook(root / "settings.json")])
    assert "PreToolUse" in target.read_text()
    sync(root, [])
    assert snapshot(tmp_path) == before


@has_modes
def test_owned_files(tmp_path):
    path = tmp_path / "plugin.js"
    path.write_text("mine")
    with pytest.raises(CrosshookError, match=r"plugin\.js: this file is in the way"):
        planned(tmp_path, [OwnedFile(path, b"a\nb\n")])
    claims = [OwnedFile(path, b"a\nb\n", adopt=True), OwnedFile(tmp_path / ".crosshook/lib/run", b"x", executable=True)]
    sync(tmp_path, claims)
    for file in (path, tmp_path / ".crosshook/ledger.json"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert planned(tmp_path, claims).changes == []
    claims[1].path.chmod(0o644)
    sync(tmp_path, claims)
    assert claims[1].path.stat().st_mode & 0o777 == 0o755
    (tmp_path / ".crosshook/lib/__pycache__").mkdir()
    (tmp_path / ".crosshook/lib/__pycache__/run.cpython-39.pyc").touch()
    sync(tmp_path, [])
    assert snapshot(tmp_path) == {}


def test_the_ledger_is_the_same_on_every_machine(tmp_path):
    ledgers = []
    for root in (tmp_path / "one", tmp_path / "two é"):
        root.mkdir()
        (root / "a.json").write_text('{"token": "s3cret"}')
        sync(root, [hook(root / "a.json"), hook(root / ".agent" / "b.json")])
        ledgers.append((root / ".crosshook/ledger.json").read_text())
    assert ledgers[0] == ledgers[1]
    assert "s3cret" not in ledgers[0]


def test_the_diff_has_true_line_numbers(tmp_path, path):
    path.write_text("{\n" + "".join(f'  "k{number}": 1,\n' for number in range(20)) + "}")
    config = Change(tmp_path / "crosshook.toml", None, b"version = 1\n")
    diff = planned(tmp_path, [Member(path, ("a",), 2)], extra=[config]).diff()
    assert diff.startswith(
        "--- /dev/null\n+++ b/crosshook.toml\n@@ -0,0 +1 @@\n+version = 1\n"
        "--- a/settings.json\n+++ b/settings.json\n@@ -19,4 +19,5 @@\n"
        '   "k17": 1,\n   "k18": 1,\n   "k19": 1,\n+  "a": 2,\n }\n\\ No newline at end of file\n'
    )


@pytest.mark.parametrize("suffix", ["json", "toml", "yaml"])
def test_a_file_is_parsed_as_often_for_many_entries_as_for_few(tmp_path, suffix, monkeypatch):
    parses, parse = [], document._parse
    monkeypatch.setattr(document, "_parse", lambda *given: parses.append(1) or parse(*given))
    path = tmp_path / f"settings.{suffix}"

    def count(size):
        parses.clear()
        for word in ("old", "new"):
            items = [Item(path, ("rules", "deny"), f"{word} {n}") for n in range(size)]
            servers = [Member(path, ("servers", f"s{n}"), {"command": word}) for n in range(size)]
            sync(tmp_path, [*items, *servers, *(Member(path, ("flags", f"{word}{n}"), n) for n in range(size))])
            assert read_data(path)["rules"]["deny"] == [item.value for item in items]
        sync(tmp_path, [])
        assert not path.exists()
        return len(parses)

    assert count(4) == count(30)
