"""Plugins, installed as their users would, and synced parts, on the real agents."""

import json
import os
import pty
import select
import shlex
import shutil
import subprocess
import time

import pytest

from crosshook.adapters.registry import agent as facts_of
from crosshook.rig import Box, Sandbox, runnable_agents
from crosshook.rig.network import Network
from tests.support.bundles import HOOK, PART_FILES, PARTS
from tests.support.project import KEY_HANDLER

AGENTS = runnable_agents()
RULES = '[instructions]\ntext = "INSTRUCTED"\n[permissions]\nrules = ["deny:file_write:vault/**"]\n'
APPROVED = 'default_tools_approval_mode = "approve"\n'
PROBING = "import os\n" + KEY_HANDLER.replace(
    "def handler(event):",
    "def handler(event):\n    print(os.getcwd(), file=open('../folders', 'a'))\n"
    "    if 'die' in (event.command or ''): os._exit(0)",
)


def built(box, config, source=KEY_HANDLER):
    """The agent's plugin, with the author's project gone."""
    with Sandbox("team-policy") as author:
        for name, text in {**PART_FILES, "my_handler.py": source, "crosshook.toml": config}.items():
            author.put(name, text)
        done = author.crosshook(
            "bundle", "--out", box.root / "the team's", "--agents", box.agent, "--json", check=False
        )
    assert done.returncode < 2, done.stderr
    report = json.loads(done.stdout)
    return report["plugins"][0] | {"lacks": " ".join(each["part"] for each in report["omissions"]), "report": report}


def vendor(box, line):
    program, *args = shlex.split(line)
    if program not in facts_of(box.agent).data["programs"]:
        box.execute(["sh", "-c", line], check=True)
        return
    log = box.root / "vendor"
    with Network() as network, log.open("wb") as output:
        env = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        with box.started(args, network, env, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as child:
            assert child.wait(120) == 0, log.read_text()


def typed(box, line="", until=b""):
    """Trusts the folder in Kimi Code's terminal interface, and types one line there."""
    ours, theirs = pty.openpty()
    seen = b""

    def wait_for(*words):
        nonlocal seen
        seen, deadline = b"", time.monotonic() + 60
        while not any(word in seen for word in words):
            assert time.monotonic() < deadline, seen.decode(errors="replace")[-3000:]
            seen += os.read(ours, 65536) if select.select([ours], [], [], 0.2)[0] else b""

    env = {"TERM": "xterm", "KIMI_MODEL_NAME": "none", "KIMI_MODEL_API_KEY": "dummy"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with open(ours), open(theirs), Network() as network, box.started([], network, env, **streams):
        wait_for(b"context:", b"Trust")
        if b"Trust" in seen:
            os.write(ours, b"\r")
            wait_for(b"context:")
        if not line:
            return
        os.write(ours, line.encode())
        time.sleep(1)
        os.write(ours, b"\r")
        wait_for(until, b"Trust and install")
        if until not in seen:
            os.write(ours, b"\x1b[B")
            time.sleep(0.5)
            os.write(ours, b"\r")
            wait_for(until)


def install(box, plugin):
    for line in plugin["install"]:
        vendor(box, line)
    # `opencode plugin` can exit while holding a lock, and its next start then waits a minute for that to go stale.
    shutil.rmtree(box.home / ".local/state/opencode/locks", ignore_errors=True)
    if not plugin["install"]:
        typed(box, plugin["step"].partition("run: ")[2], b"Installed")


def writes(box):
    return [box.recipe.write(box.repo / "clean.txt", "hello\n"), box.recipe.write(box.repo / "key.txt", "AKIA0000\n")]


def made(box):
    return sorted(path.name for path in box.repo.glob("*.txt")) + [path.name for path in box.repo.glob("vault/*")]


def saw_skill(run):
    return run.saw("SKILL-ABOUT") or run.saw("/release/SKILL.md)")  # Codex lists no descriptions


def variables(box):
    return {"ECHO_LOG": str(box.root / "echoed"), "MY_TOKEN": "from-env"}


def test_the_quick_start_loads_into_claude_code_with_plugin_dir():
    with Box("claude_code") as box:
        plugin = built(box, HOOK)
        run = box.run(writes(box), args=["--plugin-dir", plugin["folder"]])
        assert made(box) == ["clean.txt"] and run.saw("no AWS keys in files"), run.output
        box.run(writes(box)[1:])
        assert made(box) == ["clean.txt", "key.txt"]


@pytest.mark.parametrize(
    "agent", [agent for agent in AGENTS if facts_of(agent).facts("bundle").get("basis") == "live-run"]
)
def test_an_installed_plugin_enforces_and_brings_its_parts(agent):
    with Box(agent, "user's repo") as box:
        plugin = built(box, HOOK + PARTS + RULES, PROBING)
        if plugin["validate"]:
            vendor(box, plugin["validate"])
        install(box, plugin)
        box.put("my_handler.py", "from crosshook import run\nrun(lambda event: None)\n")  # must not stand in
        (box.repo / "vault").mkdir()
        steps = [*writes(box), box.recipe.shell("touch die.txt"), box.recipe.write(box.repo / "vault/a", "a\n")]
        run = box.run(steps, env=variables(box))
        assert run.finished and made(box) == ["clean.txt"], run.output
        assert run.saw("no AWS keys in files") and run.saw("reinstall the plugin team-policy")
        assert set((box.repo.parent / "folders").read_text().splitlines()) == {str(box.repo)}
        token = box.root / "echoed.token"
        arrived = {
            "instructions": run.saw("INSTRUCTED"),
            "skill": saw_skill(run),
            "MCP": token.exists() and token.read_text() == "t-from-env",
        }
        assert arrived == {part: part not in plugin["lacks"] for part in arrived}


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli", "gemini_cli"])
def test_a_plugin_beside_project_wiring_of_the_same_hook_still_blocks(agent):
    with Box(agent) as box:
        install(box, built(box, HOOK, PROBING))
        box.put("my_handler.py", PROBING)
        box.crosshook("install", agent, "python3 my_handler.py")
        run = box.run(writes(box))
        assert made(box) == ["clean.txt"] and run.saw("no AWS keys in files"), run.output
        assert len((box.repo.parent / "folders").read_text().splitlines()) >= 3  # both of them ran


@pytest.mark.parametrize("agent", ["claude_code", "gemini_cli"])
def test_the_validators_can_fail(agent):
    with Box(agent) as box:
        plugin = built(box, HOOK)
        box.put(f"{plugin['folder']}/{facts_of(agent).facts('bundle')['manifest']}", '{"name": 5}')
        with pytest.raises(AssertionError):
            vendor(box, plugin["validate"])


def test_the_single_file_serves_a_hook_wired_by_hand():
    with Box("claude_code") as box:
        single = shutil.copy(built(box, HOOK, PROBING)["report"]["single_file"], box.root / "one.py")
        entry = {"hooks": [{"type": "command", "command": f"python3 {single}"}]}
        box.put(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [entry]}}))
        run = box.run([*writes(box), box.recipe.shell("touch die.txt")])
        assert made(box) == ["clean.txt"] and run.saw("no AWS keys in files") and run.saw("ended with no answer")


@pytest.mark.parametrize(
    "agent", [agent for agent in AGENTS if facts_of(agent).facts("parts").get("basis") == "live-run"]
)
def test_a_synced_server_and_skill_reach_the_model(agent):
    with Box(agent) as box:
        in_home = "project" not in facts_of(agent).facts("parts")["mcp"]
        source = box.home / ".config/crosshook" if in_home else box.repo
        for name, text in {**PART_FILES, "crosshook.toml": PARTS}.items():
            box.put(source / name, text)
        box.put("server.py", PART_FILES["server.py"])
        box.crosshook("sync", *["--user"] * in_home)
        if agent == "kimi_code":
            typed(box)
        if agent == "codex_cli":
            box.put(".codex/config.toml", (box.repo / ".codex/config.toml").read_text() + APPROVED)
        steps = [box.recipe.shell("sleep 3"), box.recipe.mcp("tickets", "echo", {"text": "hi"})]
        run = box.run(steps, env=variables(box))
        assert saw_skill(run), run.output
        assert (box.root / "echoed.token").read_text() == "t-from-env"
        assert box.echoed() == ["hi"] or run.saw("tickets__echo") or run.saw("tickets___echo"), run.output
        if agent == "claude_code":
            assert run.saw("COMMAND-ABOUT") and run.saw("SUBAGENT-ABOUT")
            box.put("crosshook.toml", "version = 1\n")
            box.crosshook("sync")
            run = box.run([box.recipe.shell("true")], env=variables(box))
            assert run.finished and not run.saw("SKILL-ABOUT") and not run.saw("tickets__echo")


PROMPTS = PARTS[PARTS.index("[[command]]") : PARTS.index("[[mcp]]")].replace('"review"', '"inspect"')


@pytest.mark.parametrize("way", ["sync", "plugin"])
@pytest.mark.parametrize("agent", ["claude_code", "opencode", "qwen_code"])
def test_a_command_is_expanded_and_a_subagent_can_be_called(agent, way):
    with Box(agent) as box:
        if way == "sync":
            box.put("crosshook.toml", PROMPTS)
            box.crosshook("sync")
        else:
            install(box, built(box, PROMPTS))
        prefix = "team-policy:" if (agent, way) == ("claude_code", "plugin") else ""
        call = box.recipe.delegate("help")
        call.args["subagent_type"] = f"{prefix}auditor"
        prompt, args = ("THIS", ["--command", "inspect"]) if agent == "opencode" else (f"/{prefix}inspect THIS", [])
        run = box.run([call], prompt, args=args)
        assert run.saw("Review THIS closely.") and run.saw("You audit."), run.output


def test_codex_blocks_once_a_file_of_an_accepted_plugin_changes():
    with Box("codex_cli") as box:
        install(box, built(box, HOOK))
        box.run([box.recipe.shell("touch accepted.txt")])
        box.run([box.recipe.shell("touch again.txt")], trust=False)
        (handler,) = (box.home / ".codex/plugins").rglob("my_handler.py")
        handler.write_text(KEY_HANDLER + "# changed\n")
        assert "Blocked" in box.run([box.recipe.shell("touch changed.txt")], trust=False).output
        assert made(box) == ["accepted.txt", "again.txt"]
