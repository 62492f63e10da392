"""A session that ran with no hook is replayed as a hook hears the same session."""

import json

import pytest

from crosshook.reports.replay.history import readable_agents
from crosshook.rig import Box, Say, ScriptedCall, load_recipe, runnable_agents

AGENTS = [each.id for each in readable_agents() if each.id in runnable_agents()]
COMPARED = ("tool", "kind", "command", "paths", "content")
LOG = '[log]\ninclude = ["content"]\n'


def records(box, command):
    lines = box.crosshook(command, "--json").stdout.splitlines()
    return [{key: record.get(key) for key in COMPARED} for record in map(json.loads, lines)]


def replayed_and_heard(box, calls, **options):
    box.put("crosshook.toml", LOG)
    found = []
    for command in ("replay", "log"):
        box.put("notes.txt", "old line\n")
        (box.repo / "written.txt").unlink(missing_ok=True)
        if command == "log":
            box.crosshook("install", box.agent, "builtin:log", "--events", "pre_tool")
        run = box.run(calls, mcp=True, **options)
        assert run.finished, run.output
        found.append(records(box, command))
    return found


@pytest.mark.parametrize("agent", AGENTS)
def test_a_session_with_no_hook_is_replayed_call_for_call(agent):
    with Box(agent, "my repo é") as box:
        recipe, notes = box.recipe, box.repo / "notes.txt"
        calls = [
            recipe.shell("echo hi > shell.txt"),
            recipe.write(box.repo / "written.txt", "written\n" * 200),
            recipe.read(notes),
            recipe.edit(notes, "old line", "new line"),
            recipe.shell("false"),
            recipe.mcp("probe", "echo", {"text": "ping"}),
        ]
        replayed, heard = replayed_and_heard(box, calls)
    assert len(replayed) == len(calls)
    assert replayed == heard


def test_calls_that_codex_makes_from_code_are_replayed():
    patch = "*** Begin Patch\n*** Update File: notes.txt\n@@\n-old line\n+new line\n*** Add File: written.txt\n+a\n"
    code = (
        f"await tools.apply_patch({json.dumps(patch + '*** End Patch')}); await tools.mcp__probe__echo({{text: 'a'}})"
    )
    with Box("codex_cli") as box:
        calls = [box.recipe.shell_in_code("echo hi > shell.txt"), ScriptedCall("exec", code)]
        replayed, heard = replayed_and_heard(box, calls, model=box.recipe.code_model)
    assert [each["kind"] for each in replayed] == ["shell", "edit", "mcp"]
    replayed[1]["command"] = heard[1]["command"]  # The patch is rebuilt from the changes, with whole paths.
    assert replayed == heard


@pytest.mark.parametrize(
    "agent",
    [a for a in AGENTS if load_recipe(a).delegate("") and not load_recipe(a).delegates_in_background],
)
def test_a_subagents_call_is_replayed_once(agent):
    with Box(agent) as box:
        box.run([box.recipe.delegate("help"), box.recipe.shell("touch by-the-subagent"), Say()])
        assert (box.repo / "by-the-subagent").exists()
        assert [each["command"] for each in records(box, "replay")] == [None, "touch by-the-subagent"]
