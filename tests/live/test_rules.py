"""The example policies on the real agents. The programs that they call are stand-ins, but for ruff and git."""

import shutil
import sys
from pathlib import Path

import pytest

from crosshook.rig import Box, runnable_agents
from crosshook.runtime.codec import dialect

EXAMPLE = Path(__file__).parents[2] / "examples/rules"
COMMIT = "git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m"


def session(box):
    shutil.copytree(EXAMPLE, box.repo, dirs_exist_ok=True)
    for program in ("npm", "pnpm", "uv"):
        box.put(f"bin/{program}", f'#!/bin/sh\necho {program} "$@" >> {box.repo}/ran\n').chmod(0o755)
    (box.repo / "bin/ruff").symlink_to(Path(sys.executable).with_name("ruff"))
    box.put("src/generated/api.ts", "old\n")
    box.env["PATH"] = f"{box.repo}/bin:{box.env['PATH']}"
    box.put(box.home / ".profile", f"PATH={box.env['PATH']}\n")  # VS Code's hooks get a login shell's
    box.execute(["git", "symbolic-ref", "HEAD", "refs/heads/main"], check=True)
    recipe, found = box.recipe, f"PATH={box.repo}/bin:$PATH"
    return [
        recipe.write(box.repo / "spaced.py", "x=1\n"),
        recipe.write(box.repo / "unused.py", "import os\n"),
        recipe.shell("sed -i s/old/new/ src/generated/api.ts"),
        recipe.shell("sed -i s/int/bigint/ db/migrations/*.sql"),
        recipe.write(box.repo / "db/migrations/002.sql", "select 1;\n"),
        recipe.shell(f"{found} npm test"),
        recipe.shell(f"{found} uv add requests"),
        # Codex's sandbox lets nothing write to .git, so a file tells which of these lines ran.
        recipe.shell(f"{COMMIT} a; echo on-main >> commits"),
        recipe.shell(f"git switch -c topic && {COMMIT} b; echo on-topic >> commits"),
    ]


def effects(box):
    ran = box.repo / "ran"
    return {
        "spaced.py": (box.repo / "spaced.py").read_text(),
        "generated": (box.repo / "src/generated/api.ts").read_text(),
        "migrations": ["bigint" in file.read_text() for file in sorted(box.repo.glob("db/migrations/*"))],
        "ran": ran.read_text().splitlines() if ran.exists() else [],
        "commits": (box.repo / "commits").read_text().split(),
    }


@pytest.mark.parametrize("agent", runnable_agents())
def test_the_seven_policies_hold(agent):
    spoken = dialect.load(agent)
    with Box(agent) as box:
        steps = session(box)
        config = box.repo / "crosshook.toml"  # an agent with home config only must be named
        config.write_text(config.read_text().replace("[[rule]]", f'[[rule]]\nagents = "{agent}"'))
        box.crosshook("sync", "--bind")
        run = box.run(steps)
        assert effects(box) == {
            "spaced.py": "x = 1\n",
            "generated": "old\n",
            "migrations": [False, False],
            "ran": ["pnpm test"] if spoken.honours("pre_tool", "transform") else [],
            "commits": ["on-topic"],
        }, run.output
        assert run.saw("Work on a branch")
        assert run.saw("F401") == (spoken.honours("post_tool", "deny") or spoken.honours("post_tool", "context"))


def test_without_the_rules_every_call_goes_through():
    with Box(runnable_agents()[0]) as box:
        box.run(session(box))
        assert effects(box) == {
            "spaced.py": "x=1\n",
            "generated": "new\n",
            "migrations": [True, False],
            "ran": ["npm test", "uv add requests"],
            "commits": ["on-main", "on-topic"],
        }


@pytest.mark.parametrize("agent", [a for a in runnable_agents() if dialect.load(a).data.get("vouches_rewritten")])
@pytest.mark.parametrize(("approved", "made"), [('"mkdir *", "touch *"', True), ('"mkdir *"', False)])
def test_a_rewritten_command_needs_no_prompt_if_both_forms_are_approved(agent, approved, made):
    with Box(agent) as box:
        rule = f'[[rule]]\nagents = "{agent}"\n'
        rewrite = f'{rule}shell = "mkdir *"\nrewrite = "touch {{args}}"\n'
        box.put("crosshook.toml", f'{rewrite}{rule}shell = [{approved}]\naction = "approve"\n')
        box.crosshook("sync", "--bind")
        run = box.run([box.recipe.needing_approval("mkdir made")], approve=False)
        assert [path.is_file() for path in box.repo.glob("made")] == [True] * made, run.output
