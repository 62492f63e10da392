"""The box, with a short script standing in for the agent's program."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crosshook.rig import Box, Options, find_program, install_agent, load_recipe, network
from crosshook.runtime.errors import CrosshookError
from tests.support.windows import runs_the_rig

pytestmark = runs_the_rig

AGENT = "claude_code"
ASKS_THE_MODEL = """
import json, os, sys, urllib.request
if sys.argv[1:] == ["--version"]:
    sys.exit(print("9.8.7 (Stand-in)"))
body = json.dumps({"tools": [{}], "messages": [sys.argv[2]]}).encode()
print(urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body).read().decode())
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSHOOK_AGENTS", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    def put(source, name="claude", folder="bin"):
        path = tmp_path / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!{sys.executable} -S\n{source}")
        path.chmod(0o755)
        return path

    return put


@pytest.fixture(params=["as this machine allows", "no namespace"])
def either_network(request, monkeypatch):
    if request.param == "no namespace":
        monkeypatch.setattr(network, "isolation_fault", lambda: "refused")


def test_boxes_in_several_threads_each_talk_to_their_own_model(program, either_network):
    program(ASKS_THE_MODEL)

    def converse(word):
        with Box(AGENT) as box:
            run = box.run([box.recipe.shell(f"echo {word}")], prompt=word)
        return run.finished, run.turns[0].text, f"echo {word}" in run.output, box.root.exists()

    words = ["one", "two", "three"]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(converse, words)) == [(True, word, True, False) for word in words]


def test_another_server_of_ours_is_out_of_reach_or_the_run_says_it_is_not(program, either_network):
    with socket.create_server(("127.0.0.1", 0)) as outside:
        program(
            "import os, socket\n"
            f"print(socket.socket().connect_ex({outside.getsockname()}) == 0, 'https_proxy' in os.environ)"
        )
        with Box(AGENT) as box:
            run = box.run()
    assert run.isolated == (network.isolation_fault() is None)
    assert run.output == ("False False\n" if run.isolated else "True True\n")


def test_nothing_of_the_caller_gets_in(program, monkeypatch):
    monkeypatch.setenv("A_REAL_KEY", "secret")
    program("import os; print(dict(os.environ))")
    with Box(AGENT) as box:
        output = box.run().output
        assert "secret" not in output and f"'HOME': '{box.home}'" in output
        assert "No module named 'crosshook'" in box.execute(["python3", "-c", "import crosshook"]).stderr


def test_a_hung_agent_is_stopped(program):
    program("import time; time.sleep(60)")
    with Box(AGENT) as box:
        run = box.run(timeout=0.1)
    assert run.code is None and not run.finished


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
@pytest.mark.parametrize("hangs", [False, True])
def test_a_daemon_that_the_agent_started_ends_with_the_run(program, either_network, hangs):
    program(
        "import os, time\n"
        "told, tell = os.pipe()\n"
        "if not os.fork():\n"
        "    os.setsid()\n"
        "    if not os.fork():\n"
        "        os.write(tell, b'%d' % os.getpid())\n"
        "        os.execve('/bin/sleep', ['sleep', '60'], {})\n"
        "    os._exit(0)\n"
        "print(os.read(told, 20).decode(), flush=True)\n"
        f"time.sleep({60 * hangs})\n"
        "raise SystemExit(7)"
    )
    with Box(AGENT) as box:
        run = box.run(timeout=2 if hangs else 60)
    assert run.code == (None if hangs else 7)
    assert not Path(f"/proc/{int(run.output)}").exists()


def test_an_installer_gets_the_users_registry_settings_and_not_their_home(program, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    (home / ".npmrc").write_text("registry=theirs")
    for name in ("NPM_CONFIG_USERCONFIG", "npm_config_userconfig"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "XDG_CONFIG_HOME", "CODEX_HOME"):
        monkeypatch.setenv(name, str(home))
    program(
        "import os\n"
        "for name in ('HOME', 'XDG_CONFIG_HOME', 'CODEX_HOME'):\n"
        "    open(os.environ.get(name, os.environ['HOME']) + '/litter', 'w')\n"
        "raise SystemExit(open(os.environ['NPM_CONFIG_USERCONFIG']).read())",
        name="npm",
    )
    with pytest.raises(CrosshookError, match="registry=theirs"):
        install_agent(AGENT)
    assert [path.name for path in home.iterdir()] == [".npmrc"]


def test_the_version_is_the_programs_own(program):
    program(ASKS_THE_MODEL)
    with Box(AGENT) as box:
        assert box.version() == "9.8.7"
        program("raise SystemExit('needs node 24.1.0')")
        assert box.version() is None


def test_the_pinned_program_comes_first_unless_the_users_is_preferred(program, tmp_path):
    with pytest.raises(CrosshookError, match="not installed"):
        Box(AGENT)
    users, pinned = program(""), program("", folder=f"cache/{AGENT}/node_modules/.bin")
    stamp = tmp_path / "cache" / AGENT / ".installed"
    stamp.write_text("an-older-pin@1")
    assert find_program(AGENT).path == users
    stamp.write_text(load_recipe(AGENT).requirement)
    assert find_program(AGENT).path == pinned
    assert find_program(AGENT, prefer_user=True).path == users


def test_a_failed_install_is_an_error_and_leaves_no_stamp(program, tmp_path):
    program("raise SystemExit('no such package')", name="npm")
    with pytest.raises(CrosshookError, match="no such package"):
        install_agent(AGENT)
    assert not list(tmp_path.rglob(".installed"))


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("codex_cli", ".codex/config.toml", '[[hooks.Stop]]\nhooks = [{command = "theirs"}]\n'),
        ("droid", ".factory/settings.json", json.dumps({"hooks": {"Stop": "theirs"}})),
        ("gemini_cli", ".gemini/settings.json", json.dumps({"hooks": {"AfterAgent": "theirs"}})),
        ("hermes", ".hermes/config.yaml", "hooks:\n  pre_tool_call:\n  - command: theirs\n"),
    ],
)
def test_hooks_already_in_the_home_are_kept(program, agent, file, text):
    program("", name=load_recipe(agent).executables[0])
    with Box(agent) as box:
        path = box.put(box.home / file, text)
        box.recipe.prepare(box, Options("http://127.0.0.1:1", "go", box.repo, True, False, "model", ["server"]))
        assert "theirs" in path.read_text() and path.read_text() != text
