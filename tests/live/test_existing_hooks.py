"""Hooks in each agent's own protocol, on the real agents."""

import pytest

from crosshook import can_transform
from crosshook.adapters.registry import agent as facts_of
from crosshook.rig import Box, runnable_agents
from tests.support.native_hooks import install_arguments

# Each blocks on a word of its own, so that one session meets them all.
BLOCKERS = ("exit_2.sh", "json_decision.py", "cursor_shell.py", "gemini_shell.py", "copilot_camel.py")


def wire(box, name, word="forbidden"):
    arguments = install_arguments(box.repo, name)
    script = box.repo / "hooks" / name
    script.write_text(script.read_text().replace("forbidden", word))
    box.crosshook("install", box.agent, *arguments, check=False)


@pytest.mark.parametrize("agent", runnable_agents())
def test_each_style_blocks_asks_rewrites_and_gives_context(agent):
    spoken = facts_of(agent).dialect
    with Box(agent) as box:
        for number, name in enumerate(BLOCKERS):
            wire(box, name, f"stopped{number}")
        for name in ("one_file.py", "rewrite.py", "context.sh", "track_edits.py"):
            wire(box, name)
        shell, write = box.recipe.shell, box.recipe.write
        steps = [shell(f"touch stopped{number}.txt") for number in range(len(BLOCKERS))]
        steps += [write(box.repo / "a.forbidden", "x\n"), shell("cat > b.forbidden <<E\nx\nE")]
        steps += [write(box.repo / "fine.txt", "x\n"), shell("touch original.txt")]  # Kimi Code kills a last hook
        run = box.run(steps)
        made = {path.name for pattern in ("*.txt", "*.forbidden") for path in box.repo.glob(pattern)}
        assert run.finished, run.output
        assert made == {"fine.txt", *(["rewritten.txt"] if can_transform(agent, "pre_tool") else [])}
        assert run.saw("that word is not for commands") and run.saw("that file is not for writing")
        assert f"Write {box.repo}/fine.txt" in (box.repo / "edited").read_text()
        hears = any(spoken.honours(event, "context") for event in ("session_start", "prompt_submit"))
        assert run.saw("HOUSE-RULES") == hears
        box.run([shell("touch doubtful.txt")], approve=False)
        assert not (box.repo / "doubtful.txt").exists()


@pytest.mark.parametrize("name", ["keep_going.py", "cursor_stop.py"])
@pytest.mark.parametrize("agent", ["claude_code", "codex_cli", "gemini_cli"])
def test_a_stop_hook_keeps_the_agent_working(agent, name):
    with Box(agent) as box:
        wire(box, name)
        run = box.run()
        assert run.saw("KEEP-GOING") and len(run.turns) == 2
