"""Each style of hook has the same effects in its own agent before and after `init`, and no weaker ones in another."""

import json
import shlex
from types import SimpleNamespace

import pytest

from crosshook.adapters.registry import agent as facts_of
from crosshook.rig import Box
from crosshook.rig.script import Say
from tests.support.native_hooks import SCRIPTS
from tests.support.releases import unpack


def prints(**reply):
    return f"echo {shlex.quote(json.dumps(reply))}"


def specific(event, **fields):
    return prints(hookSpecificOutput={"hookEventName": event, **fields})


def on(word, answer):
    return f'case "$(cat)" in *{word}*) {answer};; esac'


def once(answer):
    return f'cat >/dev/null; [ -e "$HOME/once" ] || {{ touch "$HOME/once"; {answer}; }}'


def script(name):
    return f'{"python3" if name.endswith(".py") else "sh"} "$CLAUDE_PROJECT_DIR"/hooks/{name}'


HALT = prints(**{"continue": False, "stopReason": "halt"})
SAFER = {"command": "touch made-safer"}
# Each is an event, a matcher and a command. The model makes a file for each word, and is told whatever is in capitals.
STYLES = {
    "claude_code": [
        ("PreToolUse", "Bash", script("exit_2.sh")),
        ("PreToolUse", "", script("json_decision.py")),
        ("PreToolUse", "Edit|Write", script("one_file.py")),
        ("PreToolUse", "Bash", script("rewrite.py")),
        ("PreToolUse", "Bash", on("older", prints(decision="block", reason="TOLD-OLDER"))),
        ("PreToolUse", "Bash", on("failing", specific("PreToolUse", permissionDecision="deny") + "; exit 1")),
        ("PreToolUse", "Bash", on("crashing", "exit 1")),
        ("PreToolUse", "Task", "exit 2"),
        ("PreToolUse", "Bash", on("halting", HALT)),
        ("PostToolUse", "Edit|MultiEdit|Write", script("track_edits.py")),
        (
            "PostToolUse",
            "mcp__.*",
            specific("PostToolUse", updatedMCPToolOutput=[{"type": "text", "text": "TOLD-MCP"}]),
        ),
        ("SessionStart", "startup|clear|compact", script("context.sh")),
    ],
    "gemini_cli": [
        ("BeforeTool", "run_shell_command", script("gemini_shell.py")),
        ("BeforeTool", "run_shell_command", on("older", "echo TOLD-OLDER >&2; exit 3")),
        ("BeforeTool", "run_shell_command", on("failing", prints(decision="deny", reason="TOLD-FAILING") + " >&2")),
        ("BeforeTool", "run_shell_command", on("crashing", "echo oops >&2; exit 1")),
        ("AfterTool", "", on("private-1", prints(decision="deny", reason="TOLD-HIDDEN"))),
        ("AfterTool", "", on("private-2", "echo TOLD-WITHHELD >&2; exit 2")),
        ("BeforeTool", "run_shell_command", on("halting", HALT)),
    ],
    "copilot_cli": [
        ("preToolUse", "", "python3 hooks/copilot_camel.py"),
        ("preToolUse", "", on("crashing", "exit 1")),
        ("preToolUse", "task", "exit 1"),
        ("agentStop", "", f"grep -q stopReason && {{ {once(prints(decision='block', reason='TOLD-STOP'))}; }}"),
    ],
    "qwen_code": [("PreToolUse", "Bash", on("forbidden", "echo TOLD-QWEN >&2; exit 2"))],
}
WORDS = ("fine", "forbidden", "original", "older", "failing", "crashing")
TOLD = ("OLDER", "FAILING", "MCP", "HIDDEN", "WITHHELD", "STOP", "QWEN")
SECOND = [("claude_code", "gemini_cli"), ("claude_code", "droid"), ("claude_code", "copilot_cli")]
SECOND += [(owner, "claude_code") for owner in ("gemini_cli", "copilot_cli", "qwen_code")]


def lay(box, owner, styles):
    facts, events = facts_of(owner), {}
    for event, matcher, command in styles:
        hook, matching = {"type": "command", "command": command}, {"matcher": matcher} if matcher else {}
        events.setdefault(event, []).append(
            {**matching, "hooks": [hook]} if facts.groups_hooks(event) else hook | matching
        )
    file = facts.data["project"]["file"].replace("crosshook", "own")
    box.put(file, json.dumps({**facts.entry.get("members", {}), "hooks": events}))
    for path in SCRIPTS.glob("*.*"):
        box.put(f"hooks/{path.name}", path.read_text())
    for number in (1, 2):
        box.put(f"private-{number}", f"SHOWN-{number}")


def effects(box, steps, **options):
    """What was let through, and what the model was told."""
    run = box.run(steps, **options)
    made = [*box.repo.glob("made-*"), *box.repo.glob("rewritten*")]
    through = {path.name for path in made} | {word for word in ("SHOWN-1", "SHOWN-2") if run.saw(word)}
    through |= (
        {"subagent"} if any("DELEGATED" in turn.text and "made-fine" not in turn.text for turn in run.turns) else set()
    )
    told = {word for word in ("HOUSE-RULES", *(f"TOLD-{each}" for each in TOLD)) if run.saw(word)}
    told |= {"tracked"} if (box.repo / "edited").exists() else set()
    for path in (*made, box.repo / "edited", box.home / "once"):
        path.unlink(missing_ok=True)
    return through, told, len(run.turns)


def usual_steps(box):
    shell, write = box.recipe.shell, box.recipe.write
    steps = [shell(f"touch made-{word}") for word in WORDS]
    steps += [write(box.repo / name, "x\n") for name in ("made-file.forbidden", "made-file")]
    steps += [shell("cat private-1"), shell("cat private-2"), box.recipe.mcp("probe", "echo", {"text": "hi"})]
    steps += filter(None, [box.agent in ("claude_code", "copilot_cli") and box.recipe.delegate("DELEGATED")])
    return [*steps, shell("touch made-halting")]


@pytest.mark.parametrize(("owner", "agent"), SECOND)
def test_each_style_in_its_own_agent_and_in_another(owner, agent):
    with Box(owner) as box:
        lay(box, owner, STYLES[owner])
        before = effects(box, usual_steps(box), mcp=True)
        box.crosshook("init", "--agents", f"{owner},{agent}")
        assert effects(box, usual_steps(box), mcp=True) == before
    assert "made-fine" in before[0] and "made-forbidden" not in before[0] and before[1]
    with Box(agent) as box:
        lay(box, owner, STYLES[owner])
        box.crosshook("init", "--agents", f"{owner},{agent}")
        through, told, _ = effects(box, usual_steps(box), mcp=True)
    # Copilot CLI runs Claude Code's file by itself too, and denies a write over which a hook in it crashes.
    assert {"made-fine", "made-fine" if agent == "copilot_cli" else "made-file"} <= through <= before[0]
    assert told >= before[1] - (set() if facts_of(agent).dialect.honours("post_tool", "transform") else {"TOLD-MCP"})


LOOP = 'n=$(cat "$HOME/n" 2>/dev/null || echo 0); echo $((n + 1)) > "$HOME/n"; [ $n -ge 11 ] || '
SESSIONS = {  # each with its hook, what the model does, and whether tools are approved beforehand
    "a halt": (("PostToolUse", "Bash", HALT), ["touch made-one", "touch made-two"], True),
    "a deferral": (
        ("PreToolUse", "Bash", specific("PreToolUse", permissionDecision="defer")),
        ["touch made-one"],
        True,
    ),
    "an ask": (
        ("PreToolUse", "Bash", specific("PreToolUse", permissionDecision="ask") + "; exit 1"),
        ["touch made-one"],
        False,
    ),
    "an approved rewrite": (
        ("PreToolUse", "Bash", specific("PreToolUse", permissionDecision="allow", updatedInput=SAFER)),
        ["touch made-one"],
        False,
    ),
    "an approval of a safer command": (
        (
            "PermissionRequest",
            "Bash",
            specific("PermissionRequest", decision={"behavior": "allow", "updatedInput": SAFER}),
        ),
        ["touch made-one"],
        False,
    ),
    "context at a stop": (("Stop", "", once(specific("Stop", additionalContext="TOLD-STOP"))), [], True),
    "a loop": (
        ("Stop", "", LOOP + prints(decision="block", reason="TOLD-STOP")),
        [step for number in range(12) for step in (f"touch made-{number}", None)],
        True,
    ),
}


@pytest.mark.parametrize("style", SESSIONS)
@pytest.mark.parametrize("agent", ["gemini_cli"])
def test_each_of_claude_codes_answers_that_shapes_a_session(agent, style):
    hook, commands, approve = SESSIONS[style]

    def session(box):
        (box.home / "n").unlink(missing_ok=True)
        return effects(box, [box.recipe.shell(each) if each else Say() for each in commands], approve=approve)

    with Box("claude_code") as box:
        bare = session(box)
        lay(box, "claude_code", [hook])
        before = session(box)
        box.crosshook("init", "--agents", f"claude_code,{agent}")
        assert session(box) == before and (before != bare or style == "an ask")
    with Box(agent) as box:
        lay(box, "claude_code", [hook])
        box.crosshook("init", "--agents", f"claude_code,{agent}")
        through, told, _ = session(box)
    assert (through == before[0] if approve else through <= before[0]) and told == before[1]


@pytest.mark.parametrize("agent", ["copilot_cli"])
def test_copilots_own_permission_request_and_prompt_hooks_wired_by_hand(agent):
    with Box(agent) as box:
        box.put("gate.sh", on("forbidden", prints(behavior="deny", message="TOLD-STOP")) + "\n")
        box.put("yes.sh", on("fine", prints(behavior="allow")) + "\n")
        box.put("clean.sh", prints(modifiedPrompt="TOLD-HIDDEN"))
        for name, event in (
            ("gate", "permissionRequest"),
            ("yes", "permissionRequest"),
            ("clean", "userPromptSubmitted"),
        ):
            box.crosshook("install", agent, f"sh {name}.sh", "--protocol", agent, "--events", event)
        steps = [box.recipe.shell(f"touch made-{word}") for word in ("fine", "forbidden", "other")]
        assert effects(box, steps, approve=False)[:2] == ({"made-fine"}, {"TOLD-STOP", "TOLD-HIDDEN"})


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli"])
def test_a_hook_that_0_2_0_took_blocks_all_the_way_back_and_then_runs_once(agent):
    word = {"claude_code": "push", "codex_cli": "erase"}[agent]

    def runs(**options):
        (box.home / "ran").unlink(missing_ok=True)
        assert not effects(box, [box.recipe.shell(f"touch made-{word}")], **options)[0]
        return (box.home / "ran").read_text().split().count(word)

    with Box(agent) as box:
        unpack(SimpleNamespace(root=box.repo, home=box.home), "imported", "0.2.0")
        assert runs() == 1
        box.crosshook("sync")
        assert runs(trust=False) == 1  # in Codex, only our entry has been accepted
        assert runs() == (2 if agent == "codex_cli" else 1)
        box.crosshook("sync")
        assert runs() == 1
