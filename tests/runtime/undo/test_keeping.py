"""What is kept, and that it comes back to the byte."""

import os
import shutil
import sqlite3
from unittest import mock

import pytest

from crosshook.runtime.undo import forgetting, store
from tests.support.git import commit
from tests.support.project import files_in
from tests.support.undo import tree

HAVOC = """
echo two > src/app.py; rm notes.txt .env link; rm -r data empty nested; chmod 644 run.sh; echo new > made.txt
mkdir -p deep/er; echo x > deep/er/f; rm was-a-file; mkdir was-a-file; echo x > was-a-file/f
rm -r was-a-folder; ln -s src was-a-folder; rm odd*; exit 1
"""


def furnish(desk):
    desk.put("src/app.py", "unsaved\r\n")
    for name in ("notes.txt", ".env", "data/a/b.bin", "was-a-file", "was-a-folder/f", "nested/own.txt", "bin/tool"):
        desk.put(name, name.encode() + b"\0\xff")
    desk.put("run.sh", "true").chmod(0o750)
    desk.put(os.fsdecode(b"odd \xff\nname"), "")
    desk.sh(
        "ln -s nowhere link; mkdir -m 700 empty; chmod 600 .env; cd nested; git init -q; git add .; git commit -qm a"
    )


def test_a_scripts_work_is_undone_to_the_byte_and_redone(desk):
    furnish(desk)
    before = desk.tree()
    desk.script(HAVOC)
    after = desk.tree()
    assert desk.changed().items() >= {".env": "delete", "src/app.py": "edit", "made.txt": "write"}.items()
    assert desk.steps()[0]["certain"] and "would have restored .env" in desk.cli("undo", "--dry-run").out
    assert desk.tree() == after
    assert "To redo: crosshook undo 2" in desk.cli("undo").out and desk.tree() == before
    assert desk.sh("git -C nested log --format=%s") == "a\n"
    desk.cli("undo", "2")
    assert desk.tree() == after
    desk.cli("undo")
    assert desk.tree() == before


def test_emptying_a_file_is_seen_though_a_crash_has_emptied_its_copy(desk):
    desk.put("notes", "precious")
    desk.script("true")
    next(path for path in desk.store.glob("copies/*/*") if path.read_bytes() == b"precious").write_bytes(b"")
    desk.script(": > notes")
    assert desk.changed() == {"notes": "edit"}


def test_keeping_writes_nothing_in_the_project_and_its_store_is_private(desk):
    furnish(desk)
    before = tree(desk.root, without=())
    desk.script("true")
    assert tree(desk.root, without=()) == before and desk.steps() == []
    assert desk.store.stat().st_mode & 0o077 == 0


def test_a_command_that_plainly_writes_nothing_and_a_trial_take_no_snapshot(desk):
    desk.call("git status && cat src/app.py | grep -c one")
    desk.cli("try", "--shell", "make")
    desk.cli("try", "--shell", "make", "--after")
    assert not list(desk.project.home.rglob("steps.db"))


@pytest.mark.parametrize("line", ["cat src/app.py > b", "./cat", "find . -name app.py -delete", "git diff --output=b"])
def test_a_command_that_only_looks_plain_is_followed(desk, line):
    desk.put("cat", "#!/bin/sh\ntouch b").chmod(0o755)
    desk.call(line)
    assert len(desk.steps()) == 1


def test_committed_files_need_no_copy_and_outlive_git_and_the_whole_project(desk):
    desk.put(".gitattributes", "*.crlf text eol=crlf\n*.rot filter=rot\n")
    desk.sh("git config filter.rot.clean 'tr a-m n-z'; git config filter.rot.smudge 'tr n-z a-m'")
    for number in range(60):
        desk.put(f"lib/{number}.txt", f"{number} " * 3000)
    desk.put("a.crlf", "a\r\nb\r\n")
    desk.put("a.rot", "abc")
    commit(desk.project)
    desk.sh("git branch side; echo stashed >> lib/1.txt; git stash -q")
    desk.sh("echo staged > lib/2.txt; git add lib; echo x > lib/3.txt")
    desk.sh("sleep 0.05; git status")
    before, status = desk.tree(), desk.sh("git status --short; git log --all --format=%H")
    desk.begin("bash ../wipe.sh")
    assert len([path for path in (desk.store / "copies").rglob("*") if path.is_file()]) < 10
    shutil.rmtree(desk.root)
    with mock.patch("contextlib.chdir"):
        assert "uncertain" in desk.cli("undo", "--repo", desk.root).out
    assert desk.tree() == before and desk.sh("git status --short; git log --all --format=%H") == status
    desk.sh("git fsck --strict")


@pytest.mark.parametrize("harm", ["rm -rf .git", "rm -rf .git; git init -q", "rm -rf .git/objects"])
def test_a_git_folder_comes_back(desk, harm):
    desk.call("git commit -q --allow-empty -m later")
    log = desk.sh("git log --format=%H")
    assert desk.steps() == []
    desk.script(harm)
    assert list(desk.changed()) == [".git"]
    desk.cli("undo")
    assert desk.sh("git log --format=%H") == log and desk.sh("git status --short") == ""


def test_a_committed_file_outlives_the_rewriting_of_history_and_our_own_tidying(desk):
    for number in range(40):
        desk.put(f"lib/{number}.txt", f"text {number}")
    commit(desk.project)
    desk.sh("sleep 0.05; git status")
    before = desk.tree()
    desk.script("git reset -q --hard HEAD~; git reflog expire --expire=now --all; git gc -q --prune=now")
    with desk.project.entered(), store.Store(str(desk.root)) as held:
        forgetting.collect(held)
    desk.cli("undo")
    assert desk.tree() == before


def test_dependency_and_build_folders_are_left_out_unless_they_hold_source(desk):
    desk.configure('[undo]\nskip = ["*.tmp", "/scratch"]\nkeep = ["dist/notes/**"]\n')
    names = ("node_modules/a", "dist/a", "dist/notes/a", "bin/tool", "a.tmp", "scratch/a", "venv2/pyvenv.cfg")
    for name in names:
        desk.put(name, "x")
    desk.script(f"rm {' '.join(names)}")
    assert sorted(desk.changed()) == ["bin/tool", "dist/notes/a"]
    assert "It leaves out" in desk.cli("status", code=None).out


def test_a_folder_that_is_no_longer_left_out_is_not_taken_for_new(desk):
    desk.put("dist/a", "x")
    desk.script("rm .gitignore")
    desk.script("touch b")
    assert [list(desk.changed(step)) for step in (0, 1)] == [[".gitignore"], ["b"]]
    desk.script("rm dist/a")
    assert desk.changed() == {"dist/a": "delete"}


def test_an_edit_that_keeps_size_and_time_is_seen(desk):
    desk.script("cp -p src/app.py ../ref; echo two > src/app.py; touch -r ../ref src/app.py")
    assert desk.changed() == {"src/app.py": "edit"}
    desk.script("touch src/app.py")
    assert len(desk.steps()) == 1


def test_a_file_too_large_is_listed_and_never_removed_without_a_copy(desk):
    desk.configure("[undo]\nmax_file_megabytes = 0.01\n")
    desk.put("old.bin", "x" * 20_000)
    desk.script("rm old.bin; head -c 20000 /dev/zero > new.bin; echo two > src/app.py")
    said = desk.cli("undo", code=1).out
    assert "left old.bin: there is no copy" in said and (desk.root / "new.bin").exists()
    assert desk.read("src/app.py") == "one\n" and "new.bin" in desk.cli("status", code=None).out
    desk.cli("undo", "1", "--force", "--path", "new.bin")
    assert not (desk.root / "new.bin").exists()
    desk.cli("undo", "3")
    assert (desk.root / "new.bin").read_bytes() == bytes(20_000)


def database(desk):
    """Its table is only in its journal, while this connection stays open."""
    connection = sqlite3.connect(desk.project.base / "app.db", isolation_level=None)
    connection.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (a); INSERT INTO t VALUES (zeroblob(30000))")
    desk.sh("cp ../app.db ../app.db-wal .")
    connection.close()


def test_a_database_is_kept_and_restored_with_its_journal_or_not_at_all(desk):
    database(desk)
    before = desk.tree()
    desk.script("rm app.db app.db-wal")
    desk.put("app.db-wal", "another's")
    assert (
        "with its journal" in desk.cli("undo", "--path", "app.db", code=1).out and not (desk.root / "app.db").exists()
    )
    desk.cli("undo", "--force")
    assert desk.tree() == before
    desk.configure("[undo]\nmax_file_megabytes = 0.02\n")
    desk.sh("echo >> app.db-wal")
    desk.script("rm app.db")
    assert [(each["path"], each["kept"]) for each in desk.steps()[-1]["files"]] == [("app.db", False)]


def test_a_file_outside_is_kept_when_a_call_names_it_and_restored_only_at_a_terminal(desk):
    outside = desk.project.base / "elsewhere/notes.txt"
    desk.put(outside, "mine")
    desk.call(f"echo gone > {outside}; echo new > {outside}.2")
    assert desk.changed() == {str(outside): "edit"}
    assert "needs a terminal" in desk.cli("undo", code=1).out and outside.read_text() == "gone\n"
    with mock.patch("sys.stdin.isatty", return_value=True):
        desk.cli("undo")
    assert outside.read_text() == "mine"


def test_a_restore_does_not_write_through_a_link_that_has_come_since(desk):
    desk.script("rm src/app.py; touch src/other")
    desk.sh("mv src ../moved; ln -s ../moved src")
    desk.cli("undo", "--force", code=1)
    assert os.listdir(desk.project.base / "moved") == ["other"]


def test_secret_and_binary_files_get_no_diff(desk):
    desk.configure('[guard]\nsecret_paths = ["private/"]\n')
    desk.script(
        "echo K=hunter2 > .env; mkdir private; echo hunter2 > private/a; printf 'hunter2\\0' > b; echo two > src/app.py"
    )
    said = desk.cli("changes", "--diff").out
    assert "-one\n+two" in said and "hunter2" not in said + desk.cli("changes", "--diff", "--json").out


@pytest.mark.parametrize("damage", ["a copy", "a row", "the database"])
def test_a_damaged_store_restores_nothing_wrong_and_blocks_nothing(desk, damage):
    desk.put("notes", "precious")
    desk.script("echo lost > notes")
    database = desk.store / "steps.db"
    if damage == "a copy":
        next(path for path in desk.store.glob("copies/*/*") if path.read_bytes() == b"precious").write_text("precioux")
    else:
        data = database.read_bytes()
        database.write_bytes(data.replace(b'["100644 ', b'["100777 ') if damage == "a row" else b"x" * len(data))
    before = files_in(desk.root)
    assert "damaged" in str(desk.cli("undo", code=1 if damage == "a copy" else 2))
    assert files_in(desk.root) == before
    desk.script("echo again > notes")
    desk.cli("undo")
    assert desk.read("notes") == "lost\n"


def test_a_snapshot_that_fails_warns_once_and_blocks_nothing(desk):
    desk.script("true")
    shutil.rmtree(desk.store / "copies")
    (desk.store / "copies").write_text("in the way")
    desk.put("new", "x")
    assert [desk.begin("make")[1].outcome for _ in range(2)] == ["warn", "allow"]
    assert "Undo is keeping nothing" in desk.cli("status", code=None).out


def test_a_home_folder_is_no_project(project):
    project.cli("init", "--user", "--agents", "claude_code")
    call = {
        "hook_event_name": "PreToolUse",
        "cwd": str(project.home),
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    }
    assert "is a home folder" in project.send("claude_code", "PreToolUse", call, user=True).reason
    assert not list(project.home.rglob("steps.db"))


def test_eject_names_the_store_and_undo_still_works(desk):
    desk.script("rm src/app.py")
    assert f"rm -r {desk.store}" in desk.cli("eject").out
    desk.cli("undo")
    assert desk.read("src/app.py") == "one\n"
