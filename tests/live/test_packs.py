"""A pack, on the real agents."""

import shutil
import subprocess

import pytest

from crosshook.rig import Box, runnable_agents

POLICY = '[[rule]]\nshell = "touch {}*"\n\n[[hook]]\ncommand = "python3 gate.py"\n'
GATE = """from crosshook import Decision, run
run(lambda event: Decision.deny("the pack's handler") if "by-handler" in (event.command or "") else None)
"""


def git(folder, *words):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    env = {"PATH": "/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *who, *words], cwd=folder, env=env, check=True, capture_output=True)


def publish(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    for words in (["init"], ["add", "-A"], ["commit", "-m", "policy"]):
        git(folder, *words)


@pytest.mark.parametrize("agent", runnable_agents())
def test_a_pack_blocks_in_a_fresh_clone_without_its_source_and_update_moves_it(agent, tmp_path):
    source = tmp_path / "acme"
    publish(source, {"crosshook.toml": POLICY.format("first"), "gate.py": GATE})
    with Box(agent) as box:
        box.put(box.repo / "crosshook.toml", f'agents = ["{agent}"]\n')
        box.crosshook("add", source.as_uri())
        publish(box.repo, {})
        shutil.move(box.repo, tmp_path / "origin")
        git(tmp_path, "clone", "origin", str(box.repo))
        shutil.move(source, tmp_path / "gone")

        def made():
            box.crosshook("sync", "--bind")  # for the agents that read no project's hooks
            box.run([box.recipe.shell(f"touch {name}.made") for name in ("first", "second", "by-handler")])
            return [path.unlink() or path.stem for path in sorted(box.repo.glob("*.made"))]

        assert made() == ["second"]
        shutil.move(tmp_path / "gone", source)
        publish(source, {"crosshook.toml": POLICY.format("second")})
        box.crosshook("update")
        assert made() == ["first"]


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli"])
def test_a_packages_rule_holds_however_a_command_gets_into_it(agent):
    lines = [
        "cd packages/web && touch allowed.made",
        "for each in packages/*; do (cd $each && touch loop.made); done",
        'cd "$(head -1 where)" && touch computed.made',
    ]
    with Box(agent) as box:
        box.put(box.repo / "crosshook.toml", f'agents = ["{agent}"]\nfolders = ["packages/*"]\n')
        box.put(box.repo / "packages/api/crosshook.toml", '[[rule]]\nshell = "touch *"\n')
        box.put(box.repo / "packages/web/index.js", "")
        box.put(box.repo / "where", "packages/api\n")
        box.crosshook("sync")
        box.run([box.recipe.shell(line) for line in lines])
        assert [path.stem for path in box.repo.rglob("*.made")] == ["allowed"]
