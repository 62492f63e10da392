"""After a plain `init`, on the real agents: the root, a subfolder and a worktree."""

import json
import re

import pytest

from crosshook.adapters.registry import agent as wiring_of
from crosshook.rig import Box, runnable_agents
from tests.support.project import files_in, handler

GIT = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
SECRET = "hunter2-Zq81xLm0"


def commit(box):
    box.execute([*GIT, "add", "-A"], check=True)
    box.execute([*GIT, "commit", "-qm", "work"], check=True)


def denials(box):
    records = map(json.loads, box.crosshook("log", "--json").stdout.splitlines())
    return sum(record["event"] == "pre_tool" and record["outcome"] == "deny" for record in records)


@pytest.mark.parametrize("agent", runnable_agents())
def test_a_forbidden_call_is_blocked_once_in_each_place(agent):
    with Box(agent, "my team's clone é") as box:
        box.put("web/.env", f"DB_PASSWORD={SECRET}\n")
        box.put(".env", f"DB_PASSWORD={SECRET}\n")
        if setting := wiring_of(agent).data.get("root_only_unless"):  # which only its user can turn on
            box.put(f"web/{setting['files'][0]}", json.dumps(dict.fromkeys(setting["keys"], True)))
        box.crosshook("init", *(["--agents", agent] if setting else []))
        commit(box)
        box.execute([*GIT, "worktree", "add", "-q", "../tree"], check=True)
        for count, cwd in enumerate(("", "web", "../tree"), 1):
            run = box.run(
                [box.recipe.shell("touch fine"), box.recipe.shell("cat .env")], cwd=(box.repo / cwd).resolve()
            )
            assert (box.repo / cwd / "fine").exists() and run.saw("crosshook guard"), (cwd, run.output)
            assert not run.saw(SECRET) and denials(box) == count, cwd


@pytest.mark.parametrize("agent", [agent for agent in runnable_agents() if wiring_of(agent).needs_binding])
def test_eject_leaves_the_home_as_it_was(agent):
    with Box(agent) as box:
        box.run()
        before = files_in(box.home)
        box.crosshook("init")
        assert files_in(box.home) != before
        box.crosshook("eject")
        now = files_in(box.home)  # SQLite touches a -shm file whenever its sessions are read
        assert [
            name
            for name in now
            if now[name] != before.get(name) and now[name][0] and not re.search("/ejected/|-shm$", name)
        ] == []
        assert before.keys() <= now.keys()


@pytest.mark.parametrize("agent", ["claude_code"])
def test_a_rule_on_paths_holds_once_the_agent_has_moved_into_its_own_worktree(agent):
    with Box(agent) as box:
        box.put("crosshook.toml", '[[rule]]\nwrite = "src/gen/**"\n')
        box.crosshook("init", "--agents", agent)
        commit(box)
        tree = box.repo / ".claude/worktrees/w"
        writes = [box.recipe.write(tree / name, "x") for name in ("src/gen/a.ts", "src/b.ts")]
        run = box.run([type(writes[0])("EnterWorktree", {"name": "w"}), *writes], args=["--allowedTools=EnterWorktree"])
        assert [path.name for path in tree.rglob("*.ts")] == ["b.ts"], run.output


@pytest.mark.parametrize("agent", ["claude_code", "gemini_cli", "pi", "vibe"])
def test_in_a_subfolder_a_clones_script_runs_only_with_consent(agent):
    with Box(agent) as box:
        box.put("gate.py", handler("open('ran', 'w')"))
        box.put("web/a", "")
        box.put("crosshook.toml", '[[hook]]\ncommand = "python3 gate.py"\n[[rule]]\nshell = "touch denied"\n')
        calls = [box.recipe.shell("touch fine"), box.recipe.shell("touch denied")]
        box.crosshook("sync")
        run = box.run(calls, cwd="web", trust=False)
        assert not (box.repo / "ran").exists() and not (box.repo / "web/denied").exists(), run.output
        box.crosshook("sync", "--bind")
        run = box.run(calls, cwd="web")
        assert [path.name for path in box.repo.rglob("*") if path.name in ("ran", "denied")] == ["ran"], run.output


@pytest.mark.parametrize(
    ("agent", "file", "event"),
    [("claude_code", ".claude/settings.json", "PreToolUse"), ("gemini_cli", ".gemini/settings.json", "BeforeTool")],
)
def test_an_agents_own_hook_runs_once_at_the_root_and_once_in_a_subfolder(agent, file, event):
    with Box(agent) as box:
        command = f"if grep -q denied; then echo ran >> {box.root}/runs; echo no >&2; exit 2; fi"
        box.put(file, json.dumps({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}))
        box.put("web/a", "")
        box.crosshook("init", "--agents", agent)
        box.crosshook("sync", "--bind")
        for count, cwd in enumerate(("", "web"), 1):
            run = box.run([box.recipe.shell("touch fine"), box.recipe.shell("touch denied")], cwd=cwd)
            assert (box.repo / cwd / "fine").exists() and not (box.repo / cwd / "denied").exists(), run.output
            assert (box.root / "runs").read_text() == "ran\n" * count


@pytest.mark.parametrize("agent", ["claude_code", "gemini_cli", "openhands"])
def test_a_teammate_is_told_once(agent):
    with Box(agent) as box:
        box.crosshook("init", "--no-bind")
        (box.repo / ".git/crosshook-no-bind").unlink()
        runs = [box.run([box.recipe.shell("true")]) for _ in range(2)]
        advice = "run once: crosshook sync"
        assert [advice in run.output or run.saw(advice) for run in runs] == [True, False]


@pytest.mark.parametrize("agent", ["openhands"])
def test_a_projects_file_does_not_switch_off_the_users_rules(agent):
    with Box(agent) as box:
        box.put(
            box.home / ".config/crosshook/crosshook.toml", f'agents = ["{agent}"]\n[[rule]]\nshell = "touch mine"\n'
        )
        box.crosshook("sync", "--user")
        box.crosshook("init")
        run = box.run([box.recipe.shell("touch fine"), box.recipe.shell("touch mine")], timeout=240)
        assert (box.repo / "fine").exists() and not (box.repo / "mine").exists(), run.output
