"""Whose step a change is, how sure that is, and which steps an undo takes."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from crosshook.commands.undoing import undo
from tests.support.project import Project, handler
from tests.support.undo import Desk


def write(desk, name, text, **fields):
    call = {"tool_name": "Write", "tool_input": {"file_path": str(desk.root / name), "content": text}}
    call, _ = desk.begin("", **call, **fields)
    desk.put(name, text)
    return desk.end(call)


def certain(desk):
    return [step["certain"] for step in desk.steps()]


def test_a_persons_edits_are_nobodys_and_survive(desk):
    desk.script("echo a > a")
    desk.put("src/app.py", "mine")
    desk.put("own", "mine")
    write(desk, "src/app.py", "theirs")
    assert [list(desk.changed(step)) for step in (0, 1)] == [["a"], ["src/app.py"]]
    desk.cli("undo")
    assert (desk.read("src/app.py"), desk.read("a")) == ("mine", "a\n")
    desk.cli("undo")
    assert not (desk.root / "a").exists() and desk.read("own") == "mine"
    assert "no such change" in desk.cli("undo", code=2).err


def test_a_file_that_has_changed_since_is_left_unless_forced_and_then_kept(desk):
    desk.script("echo two > src/app.py")
    desk.put("src/app.py", "mine")
    for _ in range(2):
        assert "has changed since" in desk.cli("undo", code=1).out and desk.read("src/app.py") == "mine"
    desk.cli("undo", "--force")
    assert desk.read("src/app.py") == "one\n"
    desk.cli("undo", "2")
    assert desk.read("src/app.py") == "mine"


def test_a_turn_a_session_and_a_path(desk):
    for turn in "ab":
        desk.send("UserPromptSubmit", prompt="go")
        desk.script(f"echo {turn}1 >> log; touch {turn}")
        desk.script(f"echo {turn}2 >> log; mkdir -p sub; touch sub/{turn}")
    desk.script("touch other", session="s2")
    assert len(desk.steps("--session", "s2")) == 1 and desk.steps("--since", "2099-01-01") == []
    desk.cli("undo", "--path", "b", cwd="sub")
    assert not (desk.root / "sub/b").exists() and (desk.root / "b").exists()
    desk.cli("undo", "--session", "s2")
    desk.cli("undo", "--turn")
    assert desk.read("log") == "a1\na2\n"
    desk.cli("undo", "--session", "s1")
    assert desk.sh("git status --short") == "" and not (desk.root / "sub").exists()


def test_a_persons_edit_between_two_steps_ends_the_way_back(desk):
    desk.script("echo first >> src/app.py")
    desk.sh("echo mine >> src/app.py")
    desk.script("echo second >> src/app.py")
    assert "between two steps" in desk.cli("undo", "--turn", code=1).out
    assert desk.read("src/app.py") == "one\nfirst\nmine\n"


@pytest.mark.parametrize(
    ("closer", "is_certain"), [("call", True), ("UserPromptSubmit", False), ("Stop", False), (None, False)]
)
def test_a_call_whose_end_is_never_heard(desk, closer, is_certain):
    desk.begin("make")
    desk.put("a", "x")
    if closer:
        desk.call("ls") if closer == "call" else desk.send(closer, prompt="go")
        desk.put("mine", "x")
    assert (desk.changed(), certain(desk)) == ({"a": "write"}, [is_certain])


@pytest.mark.parametrize("other", [{"session": "s2"}, {"agent_id": "helper"}, {}])
@pytest.mark.parametrize("first_ends_first", [True, False])
def test_calls_that_overlap_are_uncertain(desk, other, first_ends_first):
    calls = [desk.begin("make a")[0], desk.begin("make b", **other)[0]]
    for call, name in zip(calls if first_ends_first else reversed(calls), "ab", strict=True):
        desk.put(name, "x")
        desk.end(call)
    assert certain(desk) == [False, False]
    desk.script("touch c")
    assert certain(desk)[2]


def test_two_write_tools_side_by_side_do_not_overlap(desk):
    calls = [
        desk.begin("", tool_name="Write", tool_input={"file_path": name, "content": ""}, session=name)[0]
        for name in "ab"
    ]
    desk.sh("touch a b")
    for call in calls:
        desk.end(call)
    assert {(s["session"], s["files"][0]["path"], s["certain"]) for s in desk.steps()} == {(n, n, True) for n in "ab"}


@pytest.mark.parametrize(
    "started", [{"command": "make &"}, {"command": "nohup true"}, {"command": "make", "run_in_background": True}]
)
def test_what_follows_a_background_command_is_uncertain_and_is_not_lost(desk, started):
    desk.end(desk.begin("", tool_input=started)[0])
    desk.sh("rm src/app.py")
    desk.script("touch a")
    assert certain(desk) == [False, False]
    desk.cli("undo", "--turn")
    assert desk.sh("git status --short") == ""


def test_a_call_that_waited_on_a_person_is_uncertain_and_a_denied_one_is_none(desk):
    assert desk.begin("rm -rf ~")[1].outcome == "deny"
    desk.put("mine", "x")
    call, _ = desk.begin("make")
    desk.send("PermissionRequest", **call)
    desk.put("a", "x")
    desk.end(call)
    assert (desk.changed(), certain(desk)) == ({"a": "write"}, [False])


def test_handlers_hear_what_really_changed(project):
    listed = "event.changes and [(os.path.basename(c.path), c.action) for c in event.changes]"
    told = f"print({listed}, file=open('../heard', 'a'))"
    project.install("claude_code", handler(told), "--events", "post_tool,stop")
    project.send("claude_code", "Stop", {})
    desk = Desk(project)
    desk.script("touch a b; rm src/app.py")
    desk.call("rm b")
    desk.call("ls")
    desk.send("Stop")
    assert list(map(eval, desk.read("../heard").splitlines())) == [
        None,
        [("a", "write"), ("b", "write"), ("app.py", "delete")],
        [("b", "delete")],
        [],
        [("a", "write"), ("app.py", "delete")],
    ]


def test_what_a_formatter_then_does_is_part_of_the_step(desk):
    desk.configure('[[rule]]\nafter_write = "*.py"\nrun = "sed -i s/x/y/ {files}"\n')
    write(desk, "src/app.py", "x")
    assert desk.read("src/app.py") == "y"
    desk.cli("undo")
    assert desk.read("src/app.py") == "one\n"


def test_the_same_hook_in_two_layers_makes_one_certain_step(desk):
    desk.cli("init", "--user", "--agents", "claude_code")
    call, _ = desk.begin("make")
    payload = {**call, "session_id": "s1", "cwd": str(desk.root)}
    desk.project.send("claude_code", "PreToolUse", payload, user=True)
    desk.put("a", "x")
    desk.project.send("claude_code", "PostToolUse", payload, user=True)
    desk.end(call)
    assert certain(desk) == [True]


def test_in_a_large_project_a_call_covers_what_it_names_and_the_turn_the_rest(desk):
    desk.configure('[[rule]]\nwrite = ["db/**", "*.lock"]\non_change = "revert"\n')
    for name in ("db/a", "pkg/deep/x.lock", "docs/a", "docs/b"):
        desk.put(name, "x")
    desk.sh("mkdir many; cd many; seq 20001 | xargs touch")
    desk.send("UserPromptSubmit", prompt="go")
    desk.call("echo two > src/app.py")
    desk.script("rm db/a pkg/deep/x.lock docs/a")
    assert (desk.read("db/a"), desk.read("pkg/deep/x.lock")) == ("x", "x")
    desk.send("Stop")
    desk.put("docs/b", "mine")
    desk.send("UserPromptSubmit", prompt="go")
    assert [(list(desk.changed(n)), certain(desk)[n]) for n in (0, -1)] == [(["src/app.py"], True), (["docs/a"], False)]
    assert "The project is large" in desk.cli("status", code=None).out
    desk.cli("undo")
    assert (desk.read("docs/a"), desk.read("docs/b")) == ("x", "mine")


def limit(desk, megabytes):
    desk.put(desk.project.home / ".config/crosshook/crosshook.toml", f"[undo]\nmax_gigabytes = {megabytes / 1024}\n")
    desk.cli("sync", "--user")


def taken(store):
    return sum(path.stat().st_size for path in store.rglob("*") if path.is_file() and path.stat().st_nlink == 1)


def test_the_oldest_steps_make_room_but_never_those_of_this_turn(desk):
    limit(desk, 4)
    fill = "head -c 400000 /dev/urandom > big"
    for _ in range(10):
        desk.send("UserPromptSubmit", prompt="go")
        desk.script(fill)
        assert taken(desk.store) < 4 << 20
    assert 1 < desk.steps()[0]["step"] <= 5  # no more has gone than had to
    desk.send("UserPromptSubmit", prompt="go")
    first = (desk.root / "big").read_bytes()
    said = [desk.script(fill).reason for _ in range(10)]
    assert taken(desk.store) < 4 << 20 and sum("no room for big" in each for each in said) == 1
    desk.cli("undo", "11", "--force")
    assert (desk.root / "big").read_bytes() == first


def test_another_projects_oldest_steps_make_room_and_its_latest_stay(desk):
    limit(desk, 4)
    other = Desk(Project(desk.project.base, "other"))
    for each in (*[other] * 5, *[desk] * 3):
        each.send("UserPromptSubmit", prompt="go")
        before = each.tree()
        assert not each.script("head -c 400000 /dev/urandom > big").reason
        assert taken(each.store.parents[1]) < 4 << 20
    assert 1 < other.steps()[0]["step"] < 5 and len(desk.steps()) == 3
    other.cli("undo")
    desk.cli("undo")
    assert desk.tree() == before


@pytest.mark.parametrize("has_ended", [True, False])
def test_another_projects_latest_turn_makes_room_once_it_has_ended(desk, has_ended):
    limit(desk, 4)
    other = Desk(Project(desk.project.base, "other"))
    other.send("UserPromptSubmit", prompt="go")
    for _ in range(4):
        other.script("head -c 800000 /dev/urandom > big")
    other.send("Stop" if has_ended else "Notification")
    desk.put("work", os.urandom(400_000))
    desk.send("UserPromptSubmit", prompt="go")
    desk.script("rm work")
    desk.cli("undo", code=0 if has_ended else 1)
    assert ((desk.root / "work").exists(), len(other.steps()) < 4) == (has_ended, has_ended)


def test_a_file_that_a_call_overwrites_in_a_nested_worktree_comes_back(desk):
    desk.sh("git worktree add -q .claude/worktrees/in")
    notes = desk.put(".claude/worktrees/in/notes", "mine")
    desk.call("cd .claude/worktrees/in && echo lost > notes")
    with desk.project.entered():
        undo(str(desk.root), paths=[str(notes)], at_a_terminal=True)
    assert notes.read_text() == "mine"


def undo_as_a_user(desk):
    """Root may write in any folder, until it gives that up."""
    if os.name == "nt":
        pytest.skip("a folder has no mode on Windows")
    start = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    if start and not (shutil.which("setpriv") and subprocess.run([*start, "true"]).returncode == 0):
        pytest.skip("root cannot give up its right to write anywhere")
    return subprocess.run([*start, sys.executable, "-m", "crosshook", "undo"], cwd=desk.root, env=desk.project.env)


def test_a_step_that_made_its_folder_read_only_is_taken_back(desk):
    desk.put("d/x", "old")
    before = desk.tree()
    desk.script("echo new > d/x; touch d/y; chmod 555 d")
    assert undo_as_a_user(desk).returncode == 0 and desk.tree() == before


def test_a_step_that_could_not_be_written_is_tried_again_before_an_older_one(desk):
    desk.put("d/x", "old")
    desk.script("echo kept > a")
    desk.script("echo new > d/x")
    (desk.root / "d").chmod(0o555)
    assert undo_as_a_user(desk).returncode == 1
    (desk.root / "d").chmod(0o755)
    desk.cli("undo")
    assert (desk.read("d/x"), desk.read("a")) == ("old", "kept\n")


def test_old_steps_and_their_copies_are_forgotten(desk):
    desk.configure("[undo]\nkeep_days = 0.000005\n")
    desk.put("notes", "precious")
    desk.script("rm notes")
    desk.send("UserPromptSubmit", prompt="go")
    time.sleep(0.5)
    desk.script("touch a")
    assert len(desk.steps()) == 1 and b"precious" not in [path.read_bytes() for path in desk.store.glob("copies/*/*")]


def test_the_machines_limit_is_refused_in_a_project(desk):
    desk.put("crosshook.toml", desk.read("crosshook.toml") + "[undo]\nmax_gigabytes = 9\n")
    assert "whole machine" in desk.cli("sync", code=2).err


def test_a_secret_file_gets_no_diff_under_another_name(desk):
    desk.put(".env", "K=sekret\n")
    desk.script("cp .env copy.txt; echo plain > other.txt")
    desk.script("mv .env old.txt")
    shown = desk.cli("changes", "--diff").out
    assert "+plain" in shown and "sekret" not in shown


def test_a_submodules_git_folder_comes_back(desk):
    desk.sh("git init -q ../lib; git -C ../lib commit -qm first --allow-empty")
    desk.sh("git -c protocol.file.allow=always submodule add -q ../lib vendored/lib; git commit -qm lib")
    desk.sh("cd vendored/lib; touch a; git add a; git commit -qm unpushed")
    for script in ("rm -rf vendored .git/modules/vendored/lib", "rm -rf vendored .git"):
        desk.script(script)
        desk.cli("undo")
        assert desk.sh("git status >&2; git -C vendored/lib log -1 --format=%s") == "unpushed\n"


def test_a_forced_undo_moves_a_large_file_back(desk):
    desk.configure("[undo]\nmax_file_megabytes = 0.01\n")
    desk.put("big", "x" * 20_000)
    desk.call("mv big moved")
    desk.cli("undo", "--force")
    assert desk.read("big") == "x" * 20_000 and not (desk.root / "moved").exists()


def test_the_log_names_a_commands_paths_at_its_end_though_it_was_rewritten(desk):
    desk.call("echo two > src/app.py")
    call, _ = desk.begin("echo two > one.txt")
    desk.end({**call, "tool_input": {"command": "echo two > other.txt"}})
    ends = map(json.loads, desk.cli("log", "--json", "--event", "post_tool").out.splitlines())
    assert [[os.path.basename(path) for path in each["paths"]] for each in ends] == [["app.py"], ["other.txt"]]
