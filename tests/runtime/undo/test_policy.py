"""`on_change`, and what the guard makes of undo."""

import json

import pytest

from tests.support.git import commit
from tests.support.undo import Desk

RULE = '[[rule]]\nwrite = "db/**"\non_change = "{}"\nreason = "Migrations are final."\n'


@pytest.fixture
def guarded(desk):
    desk.put("db/1.sql", "first")
    desk.configure(RULE.format("revert"))
    commit(desk.project)
    return desk


def test_a_revert_puts_back_only_what_is_protected_and_tells_both(guarded):
    reply = json.loads(guarded.script("rm -r db; mkdir -p db/new; touch db/new/2.sql a").out)
    assert guarded.sh("git status --short") == "?? a\n" and not (guarded.root / "db/new").exists()
    assert "put back" in reply["hookSpecificOutput"]["additionalContext"] and "are final" in str(reply)
    assert "crosshook undo 2" in reply["systemMessage"] and "undo 2" not in str(reply["hookSpecificOutput"])
    assert guarded.begin("crosshook undo 2")[1].outcome == "deny"
    guarded.cli("undo", "2")
    assert not (guarded.root / "db/1.sql").exists()


def test_the_key_alone_wires_undo_and_without_it_only_the_call_is_judged(project):
    desk = Desk(project)
    desk.put("crosshook.toml", 'agents = ["claude_code"]\n[[rule]]\nwrite = "a"\n' + RULE.format("warn"))
    desk.cli("sync")
    assert desk.script("touch a").outcome == "allow"
    assert "crosshook undo 2" in desk.script("mkdir db; touch db/a").reason and (desk.root / "db/a").exists()


def test_an_uncertain_step_is_only_reported(guarded):
    guarded.begin("make", session="other")
    assert "not certain" in guarded.script("rm db/1.sql").reason and not (guarded.root / "db/1.sql").exists()


@pytest.mark.parametrize(
    "line",
    [
        "git checkout -q side",
        "git merge -q side",
        "git pull -q . side",
        "git merge --squash side",
        "git checkout side -- .",
    ],
)
@pytest.mark.parametrize("in_a_script", [True, False])
def test_what_git_brought_is_not_reverted(guarded, line, in_a_script):
    guarded.sh("git checkout -qb side; git rm -q db/1.sql; mkdir -p db; echo x > db/2.sql; git add .; git commit -qm b")
    guarded.sh("git checkout -q -")
    call, _ = guarded.begin("make" if in_a_script else line)
    guarded.sh(line)
    assert "put back" not in guarded.end(call).out and guarded.read("db/2.sql") == "x\n"


def test_a_scripts_own_change_beside_a_checkout_is_reverted(guarded):
    guarded.sh("git checkout -qb side; echo x > db/2.sql; git add .; git commit -qm b; git checkout -q -")
    guarded.script("git checkout -q side; echo changed > db/1.sql")
    assert (guarded.read("db/1.sql"), guarded.read("db/2.sql")) == ("first", "x\n")


def test_a_database_is_never_reverted_unasked(guarded):
    guarded.put("db/app.sqlite", b"SQLite format 3\0one")
    assert "To take the step back" in guarded.script("echo two >> db/app.sqlite").reason
    assert guarded.read("db/app.sqlite").endswith("two\n")


def test_a_rules_conditions_hold_for_real_changes(desk):
    rule = '[[rule]]\nwrite = "{}"\n{}\non_change = "revert"\n'
    desk.put("old/a", "x")
    desk.configure(
        rule.format("old/**", "exists = true") + rule.format("*.py", 'content = "breakpoint"\nexcept = "t.py"')
    )
    desk.script("echo y > old/a; touch old/b; echo breakpoint | tee a.py t.py; echo fine > b.py")
    assert desk.read("old/a") == "x" and not (desk.root / "a.py").exists()
    assert all((desk.root / name).exists() for name in ("old/b", "t.py", "b.py"))


def test_a_model_that_cannot_be_told_at_once_is_told_at_its_next_call(project):
    desk = Desk(project, RULE.format("revert"), agents="goose")
    call = {"agent": "goose", "tool_name": "shell", "tool_input": {"command": "make"}}
    desk.send("PreToolUse", **call)
    desk.put("db/a", "x")
    desk.send("PostToolUse", **call)
    assert not (desk.root / "db/a").exists()
    first, second = (desk.send("PreToolUse", **call) for _ in range(2))
    assert (first.outcome, second.outcome) == ("deny", "allow") and "put back" in first.reason


@pytest.mark.parametrize(("setting", "stays"), [("", True), ('on_change = "revert"', False)])
def test_the_guard_minds_its_paths_and_the_wiring(desk, setting, stays):
    desk.put("legal/terms", "x")
    desk.configure(f'[guard]\nprotected_paths = ["legal/"]\n{setting}\n')
    said = desk.script("rm legal/terms; echo '# x' >> crosshook.toml").reason
    assert "legal/terms" in said and "crosshook.toml" in said
    assert ((desk.root / "legal/terms").exists(), desk.read("crosshook.toml").endswith("# x\n")) == (not stays, stays)
    call, _ = desk.begin("crosshook sync")
    desk.configure("[log]\nkeep_files = 3\n")
    assert desk.end(call).out == ""


def test_an_agent_may_delete_what_its_own_session_made(desk):
    desk.put("theirs.txt", "work")
    desk.script("mkdir out2; echo x > out2/a; echo y > b; echo z > c; echo K=1 > .env; mv theirs.txt moved.txt")
    desk.sh("echo mine >> c")
    asked = {line: desk.begin(line)[1].outcome for line in ("rm -r out2", "rm b", "rm .env", "rm c", "rm moved.txt")}
    assert list(asked.values()) == ["allow"] * 3 + ["escalate"] * 2
    answer = desk.begin("rm b", session="s2")[1]
    assert answer.outcome == "escalate" and "`crosshook undo` can bring back" in answer.reason


def test_an_overwrite_is_asked_about_only_where_undo_works_and_cannot_keep_the_file(desk):
    desk.configure("[undo]\nmax_file_megabytes = 0.01\n")
    desk.put("saved.csv", "x" * 20_000)
    commit(desk.project)
    desk.put("large.csv", "x" * 20_000)
    desk.put("small.csv", "x")
    assert [desk.begin(f"echo > {name}.csv")[1].outcome for name in ("large", "small", "saved")] == [
        "escalate",
        "allow",
        "allow",
    ]
    desk.cli("uninstall", "all", "--name", "undo")
    assert desk.begin("echo > large.csv")[1].outcome == "allow"


def test_an_agents_undo_is_judged_by_its_paths_and_the_store_is_out_of_reach(desk):
    desk.configure('[[rule]]\nwrite = "a"\n[[rule]]\nread = "b"\n')
    desk.script("touch a")
    desk.script("touch b c")
    lines = {
        "crosshook undo": "allow",
        "crosshook undo --turn --path c": "allow",
        "crosshook undo 1": "deny",
        "python3 -m crosshook undo --turn": "deny",
        "crosshook undo; crosshook undo": "deny",
        "crosshook undo $(cat n)": "deny",
        "crosshook undo 1 --dry-run": "allow",
        "crosshook undo 2 --force": "escalate",
        "crosshook changes 1 --diff": "allow",
        "crosshook changes --diff": "deny",
        f"grep -r KEY {desk.store}": "deny",
        f"rm {desk.store}/steps.db": "deny",
    }
    outcomes = {}
    for line in lines:
        call, answer = desk.begin(line)
        outcomes[line] = answer.outcome
        desk.end(call)
    assert outcomes == lines


def test_a_change_that_the_call_commits_or_stages_is_still_told_of(guarded):
    assert "in a new commit" in guarded.script("echo more >> db/1.sql; git commit -qam more").reason
    assert guarded.sh("git status --short") == ""
    assert "stays staged" in guarded.script("echo again >> db/1.sql; git add -A").reason
    assert guarded.read("db/1.sql") == "firstmore\n"


def test_a_revert_never_writes_what_another_branch_had(guarded):
    guarded.sh("git checkout -qb feat; echo feat >> db/1.sql; git commit -qam feat; git checkout -q -")
    assert "To take the step back" in guarded.script("git checkout -q feat; echo more >> db/1.sql").reason
    assert guarded.read("db/1.sql") == "firstfeat\nmore\n"


def test_a_script_that_has_git_discard_unsaved_work_is_told_of(guarded):
    guarded.put("db/1.sql", "by hand")
    assert "crosshook undo 1" in guarded.script("git checkout -- .").reason
    guarded.cli("undo")
    assert guarded.read("db/1.sql") == "by hand"
    assert guarded.script("git stash -q").outcome == "allow"


def test_a_question_that_was_refused_does_not_stand_in_the_way_of_a_revert(guarded):
    guarded.put("unsaved", "x")
    assert guarded.begin("rm unsaved")[1].outcome == "escalate"
    guarded.script("rm db/1.sql")
    assert guarded.read("db/1.sql") == "first"


def test_undo_is_not_offered_for_another_worktree(desk):
    desk.sh("git worktree add -q wt -b w; echo wip > wt/wip; echo wip > wip")
    assert "crosshook undo" in desk.begin("rm wip")[1].reason
    answer = desk.begin("rm -rf wt")[1]
    assert answer.outcome == "escalate" and "crosshook undo" not in answer.reason
