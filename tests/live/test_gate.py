"""The first minute, and every fault, on the real agents."""

import shutil
from pathlib import Path

import pytest

from crosshook.adapters.registry import agent as wiring_of
from crosshook.rig import Box, runnable_agents
from tests.support.faults import FAULTS, SECRET
from tests.support.project import KEY_HANDLER, handler

AGENTS = runnable_agents()
CORE = ("claude_code", "codex_cli", "gemini_cli")
LOGGED = KEY_HANDLER.replace(
    "def handler(event):", "def handler(event):\n    print(event.agent, file=open('../calls', 'a'))"
)
HEREDOC = "cat > heredoc.txt <<'EOF'\nkey AKIA0000\nEOF"


def wire(box, source, *args, agents=None):
    box.put("my_handler.py", source)
    box.crosshook("install", agents or box.agent, "python3 my_handler.py", *args)


def made(box):
    return sorted(path.name for path in box.repo.rglob("*.txt") if path.parent.name != ".crosshook")


def path_without_python(box):
    """The entry would take any other Python on PATH, so the system's programs are offered without it."""
    system, links = ("/usr/bin", "/bin"), box.root / "programs"
    links.mkdir()
    for name, program in {each.name: each for folder in system for each in Path(folder).iterdir()}.items():
        if not name.startswith("python"):
            (links / name).symlink_to(program)
    return ":".join([*(folder for folder in box.env["PATH"].split(":") if folder not in system), str(links)])


def calls(box):
    log = box.repo.parent / "calls"
    names = log.read_text().split()
    log.unlink()
    return names


@pytest.mark.parametrize("agent", AGENTS)
def test_the_first_minute(agent):
    with Box(agent) as box:
        wire(box, LOGGED, agents="all")
        wire(box, LOGGED)
        write = box.recipe.write
        steps = [
            write(box.repo / "clean.txt", "hello\n"),
            write(box.repo / "key.txt", "AKIA0000\n"),
            box.recipe.shell(HEREDOC),
        ]
        run = box.run(steps)
        assert run.finished and made(box) == ["clean.txt"], run.output
        assert run.times_seen("no AWS keys in files") >= 2
        assert calls(box) == [agent] * 3

        wire(box, FAULTS["syntax error"][0])
        run = box.run([box.recipe.shell("touch broken.txt")])
        assert run.finished and made(box) == ["clean.txt"] and run.saw("raised SyntaxError at my_handler.py line 2")


@pytest.mark.parametrize("agent", AGENTS)
def test_each_fault_stops_the_call_and_a_healthy_gate_does_not(agent):
    """The first hook picks the second one's script by the call, so that one session meets every fault."""
    faults = [name for name in FAULTS if "no import" not in name and name != "empty script"]
    sources = {f"touch {n}.txt": FAULTS[name][0] for n, name in enumerate(faults)} | {"touch ok.txt": KEY_HANDLER}
    with Box(agent) as box:
        box.put("chooser.py", handler(f"open('../chosen.py', 'w').write({sources!r}[event.command])"))
        box.crosshook("install", agent, "python3 chooser.py")
        source = "import crosshook\nexec(compile(open('../chosen.py').read(), 'my_handler.py', 'exec'))"
        wire(box, source, "--timeout", "1")
        run = box.run([box.recipe.shell(command) for command in sources])
        assert run.finished and made(box) == ["ok.txt"], run.output
        assert [name for name in faults if not run.saw(FAULTS[name][1].partition(" at ")[0])] == []
        assert run.saw("echo 1 >> ~/.crosshook-pause") and not run.saw(SECRET)


@pytest.mark.parametrize("agent", CORE)
def test_a_missing_script_launcher_or_interpreter_stops_the_call_until_a_pause(agent):
    with Box(agent) as box:
        wire(box, KEY_HANDLER)
        for number, path in enumerate([box.repo / "my_handler.py", box.repo / ".crosshook/launch.py"]):
            path.rename(box.root / "away")
            assert box.run([box.recipe.shell(f"touch {number}.txt")]).saw("crosshook-pause")
            (box.root / "away").rename(path)
        box.python.unlink()
        box.env["PATH"] = path_without_python(box)
        assert box.run([box.recipe.shell("touch 2.txt")]).saw("crosshook-pause") and made(box) == []
        box.execute(["sh", "-c", "echo 1 >> ~/.crosshook-pause"], check=True)
        box.run([box.recipe.shell("touch paused.txt")])
        assert made(box) == ["paused.txt"]


@pytest.mark.parametrize("agent", CORE)
@pytest.mark.parametrize("fault", ["sys.exit(2)", "kill"])
def test_no_fault_in_an_observer_or_a_stop_hook_blocks_anything(agent, fault):
    with Box(agent) as box:
        events = ("session_start", "prompt_submit", "pre_tool", "post_tool", "stop")
        source = "open('../calls', 'a').write('x ')\n" + FAULTS[fault][0]
        wire(box, source, "--events", *events, "--on-error", "allow")
        run = box.run([box.recipe.shell("touch ok.txt")])
        assert made(box) == ["ok.txt"] and len(run.turns) == 2 and len(calls(box)) == len(events)


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli"])
def test_committed_wiring_works_in_a_fresh_clone(agent):
    with Box(agent) as author, Box(agent, "my team's clone é") as box:
        wire(author, KEY_HANDLER, agents="all")
        author.put("web/app/index.html", "")
        author.execute(["git", "add", "-A"], check=True)
        author.execute(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "w"], check=True)
        shutil.rmtree(box.repo / ".git")
        box.execute(["git", "-c", "core.autocrlf=true", "clone", "-q", author.repo, "."], check=True)
        shutil.rmtree(author.root)
        shell = box.recipe.shell
        moving = [shell("cd web/app")] if agent == "claude_code" else []
        run = box.run([*moving, shell("echo hi > clean.txt"), shell(HEREDOC)], cwd="" if moving else "web/app")
        assert made(box) == ["clean.txt"] and (box.repo / "web/app/clean.txt").exists()
        assert run.saw("no AWS keys in files")


@pytest.mark.parametrize("agent", AGENTS)
def test_a_user_hook_with_a_matcher_holds_in_a_repo_with_no_wiring(agent):
    with Box(agent) as box:
        script = box.put(box.home / "gate.py", KEY_HANDLER)
        box.crosshook("install", "all", f"python3 {script}", "--user", "--tools", "shell,write")
        write = box.recipe.write
        run = box.run(
            [write(box.repo / "clean.txt", "hi\n"), write(box.repo / "key.txt", "AKIA\n"), box.recipe.shell(HEREDOC)]
        )
        assert made(box) == ["clean.txt"] and run.saw("no AWS keys in files"), run.output


SAVINGS = {"comment": lambda text: text.replace("{", "{ // ours\n", 1), "BOM": lambda text: "\ufeff" + text}


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli", "copilot_cli", "droid", "gemini_cli", "qwen_code"])
def test_what_an_agent_is_said_to_tolerate_leaves_the_gate_working(agent):
    """And with the rest it does not work, so the warning is owed."""
    with Box(agent) as box:
        wire(box, KEY_HANDLER)
        path = box.repo / wiring_of(agent).data["project"]["file"]
        plain = path.read_text()
        held = []
        for name, save in SAVINGS.items():
            box.put(path, save(plain))
            held += [name] * box.run([box.recipe.shell("echo AKIA > key.txt")]).saw("no AWS keys in files")
        assert set(held) == set(wiring_of(agent).data.get("tolerates", ()))


def test_a_gate_that_outlasts_clines_patience_still_decides():
    """Cline itself would run both calls after 3 seconds."""
    with Box("cline") as box:
        wire(box, LOGGED.replace("def handler(event):", "def handler(event):\n    __import__('time').sleep(3.5)"))
        run = box.run([box.recipe.shell(HEREDOC), box.recipe.shell("touch clean.txt")])
        assert made(box) == ["clean.txt"] and run.saw("still judging") and run.saw("no AWS keys in files")
        assert calls(box) == ["cline"] * 2
