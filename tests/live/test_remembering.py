"""The examples that remember, on real agents, and the exit code of a shell call on all."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from crosshook.rig import Box, load_recipe, runnable_agents
from crosshook.rig.script import Say
from crosshook.runtime import grades
from tests.support.project import handler

EXAMPLES = Path(__file__).parents[2] / "examples"
THREE = ["claude_code", "codex_cli", "gemini_cli"]
NODE = Path(os.environ.get("CROSSHOOK_AGENTS") or Path.home() / ".cache/crosshook/agents", "node/node_modules/.bin")
SAYS_NO_EXIT_CODE = {"cline", "goose", "pi", "vscode_copilot"}


def delegating(agent):
    """One in which hooks are known to run."""
    heard = grades.evidence(agent)["witnessed"]["pre_tool"].get("routes", {})
    return next(
        (each for each in load_recipe(agent).routes() if each.delegated and heard[each.name] == "blocked"), None
    )


def with_example(box, name):
    shutil.copytree(EXAMPLES / name, box.repo, dirs_exist_ok=True)
    box.env["PATH"] = f"{box.root}/bin:{NODE}:{box.env['PATH']}:{Path(shutil.which('npm')).parent}"
    box.put(box.home / ".profile", f"PATH={box.env['PATH']}\n")
    config = box.repo / "crosshook.toml"
    config.write_text(config.read_text().replace("version = 1", f"version = 1\nagents = {json.dumps(THREE)}"))
    box.crosshook("sync")


@pytest.mark.parametrize("agent", THREE)
def test_the_four_policies_hold(agent):
    with Box(agent) as box:
        with_example(box, "memory")
        for program in ("scp", "curl"):
            box.put(box.root / f"bin/{program}", "#!/bin/sh\n").chmod(0o755)
        shell, write = box.recipe.shell, box.recipe.write
        steps = [
            write(box.repo / "sum.test.mjs", "throw new Error('sum-is-broken')\n"),
            shell("git push; echo failing >> pushed"),
            shell("echo > sum.test.mjs"),
            shell("git push; echo passing >> pushed"),
            shell("scp a host:; echo before >> sent"),
            shell("curl http://127.0.0.1:9/page"),
            shell("scp a host:; echo after >> sent"),
            box.recipe.mcp("probe", "echo", {"text": "hi"}),
            shell("mkdir api && node -e 'fs.writeFileSync(`api/${1}.json`, ``)'"),
            Say(),
            shell("echo entry > CHANGELOG.md"),
        ]
        run = box.run(steps, mcp=True)
        made = {name: (box.repo / name).read_text().split() for name in ("pushed", "sent", "CHANGELOG.md")}
        assert made == {"pushed": ["passing"], "sent": ["before"], "CHANGELOG.md": ["entry"]}, run.output
        assert box.echoed() == [] and run.saw("Only the github") and run.saw("Add a changelog entry")


@pytest.mark.parametrize("agent", THREE)
def test_the_typescript_handler_keeps_its_state(agent):
    with Box(agent) as box:
        with_example(box, "typescript")
        again = box.recipe.shell("echo x >> count")
        run = box.run([again, again, again, box.recipe.write(box.repo / "a.txt", "a"), again])
        assert (box.repo / "count").read_text() == "x\n" * 3 and run.saw("Change something first"), run.output


@pytest.mark.parametrize(("name", "count"), [("memory", 8), ("typescript", 2)])
def test_the_examples_pass_their_checks(name, count):
    with Box("claude_code") as box:
        with_example(box, name)
        assert f"{count} passed, 0 failed" in box.crosshook("verify", "--checks-only").stdout


def test_the_types_are_strict_and_the_unit_test_passes(tmp_path):
    tools = ["npm", "install", "--silent", "--prefix", tmp_path, "typescript@5.9", "@types/node@22"]
    subprocess.run(tools, check=True)
    with Box("claude_code") as box:
        with_example(box, "typescript")
        options = "--strict --noEmit --module nodenext --target es2022 --allowImportingTsExtensions --types node"
        tsc = [tmp_path / "node_modules/.bin/tsc", *options.split(), "--typeRoots", tmp_path / "node_modules/@types"]
        box.execute([*tsc, *box.repo.glob("*.mts")], check=True)
        box.execute(["node", "--test", "repeats.test.mts"], check=True)
        box.put(
            "slip.mts", 'import { run } from "./.crosshook/crosshook.mjs"\nawait run((event) => void event.comand)\n'
        )
        assert "comand" in box.execute([*tsc, "slip.mts"]).stdout


@pytest.mark.parametrize("agent", runnable_agents())
def test_a_handler_is_told_the_exit_code_or_nothing(agent):
    with Box(agent) as box:
        box.put("h.py", handler("if event.kind == 'shell': print(event.exit_code, file=open('codes', 'a'))"))
        box.crosshook("install", agent, "python3 h.py", "--events", "post_tool", "tool_failure")
        box.run([box.recipe.shell(f"sh -c 'echo Exit code 7; exit {code}'") for code in (0, 3)])
        codes = (box.repo / "codes").read_text().split()
        failed = ["3"] * (agent != "droid")  # which runs no hook after a command that fails
        assert codes == ["0", *failed] or (agent in SAYS_NO_EXIT_CODE and set(codes) == {"None"})


@pytest.mark.parametrize("agent", [each for each in runnable_agents() if delegating(each)])
def test_what_a_subagent_has_seen_counts(agent):
    with Box(agent) as box:
        box.put(
            "crosshook.toml", f'[[rule]]\nagents = "{agent}"\nshell = "touch after"\nseen = {{ shell = "touch in" }}\n'
        )
        box.crosshook("sync", "--bind")
        route = delegating(agent)
        inner = iter([route.run("touch in")])

        def as_the_subagent(request):
            is_its = request.is_turn and "the-subagents-task" in request.text and "the-main-task" not in request.text
            return next(inner, Say()) if is_its else None

        waiting = box.recipe.shell("for n in $(seq 60); do [ -e in ] || sleep 0.3; done")
        steps = [*route.start("the-subagents-task"), waiting, box.recipe.shell("touch after")]
        run = box.run(steps, "the-main-task", model=route.model, aside=as_the_subagent)
        assert [(box.repo / name).exists() for name in ("in", "after")] == [True, False], run.output
