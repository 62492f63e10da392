"""Machines on which `python3` is missing, too old, a part of Python, or Apple's stub."""

import os
import sys

import pytest

from crosshook import testing
from tests.support.project import KEY_HANDLER, handler
from tests.support.windows import WINDOWS

pytestmark = pytest.mark.skipif(WINDOWS, reason="hook.ps1 has its tests in tests/windows")

LS = testing.shell("ls")
KEY = testing.write("notes.md", "AKIA0000")
STARTING = testing.stop(event="session_start")
COUNTING_STUB = '#!/bin/sh\necho >>"${0%/*}/starts"; exit 1\n'


def only_on_path(project, script):
    """Gives the Python that was there."""
    real = (project.bin / "python3").resolve()
    (project.bin / "python3").unlink()
    if script:
        project.put(project.bin / "python3", script.replace("@PYTHON@", str(real))).chmod(0o755)
    return real


def install_at(project, place, real):
    (project.base / place).parent.mkdir(parents=True, exist_ok=True)
    (project.base / place).symlink_to(real)


def pretending(change):
    """A Python that runs this first."""
    code = f"import sys; {change}; a = sys.argv; del a[:2]; sys.path[0] = a[0].rpartition('/')[0]; "
    code += "exec(a[0] if 'import' in a[0] else open(a[0]).read())"
    return f'#!/bin/sh\nexec @PYTHON@ -BESc "{code}" "$@"\n'


@pytest.mark.parametrize(
    "place",
    [
        "python/bin/python",
        "home/.local/bin/python3.12",
        "brew/bin/python3",
        "home/.local/share/uv/python/cpython-3.12.4/bin/python3",
        "home/.pyenv/versions/3.12.4/bin/python3",
    ],
)
def test_it_is_found_where_it_usually_is_and_the_stub_is_not_started_again(project, place):
    project.put("h.py", KEY_HANDLER)
    project.cli("install", "claude_code", "python3 -u h.py")
    install_at(project, place, only_on_path(project, COUNTING_STUB))
    assert project.fire("claude_code", KEY, env={}).reason == "no AWS keys in files"
    starts = project.read(project.bin / "starts")
    assert project.fire("claude_code", LS, env={}).outcome == "allow"
    assert project.read(project.bin / "starts") == starts


def test_one_that_was_remembered_gives_way_to_a_python_on_path(project):
    project.install("claude_code", handler("return Decision.deny(sys.executable)"))
    real = only_on_path(project, COUNTING_STUB)
    install_at(project, "home/.local/bin/python3", real)
    install_at(project, "venv/bin/python3", real)
    assert "/.local/" in project.fire("claude_code", LS, env={}).reason
    assert "/venv/" in project.fire("claude_code", LS, env={"PATH": f"{project.base}/venv/bin:{project.bin}"}).reason
    (project.home / ".local/bin/python3").rename(project.home / ".local/bin/python3.13")
    assert project.fire("claude_code", LS, env={}).reason.endswith("python3.13")


def test_a_stub_that_exits_0_is_passed_over_too(project):
    project.install("claude_code")
    install_at(project, "python/bin/python3.11", only_on_path(project, "#!/bin/sh\n"))
    assert project.fire("claude_code", LS, env={}).outcome == "allow"


def test_apples_stub_is_never_started(project):
    project.install("claude_code")
    only_on_path(project, COUNTING_STUB)
    project.put(project.bin / "xcode-select", "#!/bin/sh\nexit 2\n").chmod(0o755)
    if os.path.isdir("/Library/Developer/CommandLineTools") or os.path.isdir("/Applications/Xcode.app"):
        pytest.skip("this Mac has the developer tools")
    answer = project.fire("claude_code", LS, env={})
    assert answer.outcome == "deny" and "xcode-select --install" in answer.reason
    assert not (project.bin / "starts").exists()


@pytest.mark.parametrize("agent", ["claude_code", "cursor", "codex_cli", "windsurf"])
@pytest.mark.parametrize(
    ("change", "said"),
    [("sys.version_info = (3, 7)", "is version 3.7"), ("sys.modules['json'] = None", "is only a part of Python")],
)
def test_one_that_will_not_do_is_named_and_leaves_the_payload_to_another(project, agent, change, said):
    project.install(agent)
    real = only_on_path(project, pretending(change))
    answer = project.fire(agent, LS, env={})
    assert answer.outcome == "deny" and f"python3 {said}, and the hooks need Python 3.9" in answer.reason
    install_at(project, "home/.local/bin/python3", real)
    assert project.fire(agent, KEY, env={}).reason == "no AWS keys in files"


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli", "gemini_cli", "pi", "copilot_cli", "droid"])
def test_with_none_that_is_said_at_the_start_and_in_a_pause(project, agent):
    project.cli("install", agent, "builtin:guard")
    only_on_path(project, None)
    answer = project.fire(agent, STARTING, env={})
    assert "To get it: " in f"{answer.reason}{answer.decision.context}"
    assert project.fire(agent, LS, env={}).outcome == "deny"
    (project.home / ".crosshook-pause").touch()
    answer = project.fire(agent, LS, env={})
    assert answer.outcome != "deny" and "no hook has judged this" in answer.out + answer.err


def test_on_macos_a_handler_is_not_forked_once_a_thread_has_run(project):
    project.put("first.sh", 'echo \'{"outcome": "allow"}\'')
    project.cli("install", "claude_code", "sh first.sh")
    project.install("claude_code", handler("return Decision.deny(sys.platform)"), "--paths", "**")
    only_on_path(project, pretending("sys.platform = 'darwin'"))
    assert project.fire("claude_code", KEY, env={}).reason == sys.platform  # a fork would pretend too


def test_a_script_that_was_committed_with_no_executable_bit_runs(project):
    project.put("hooks/h.py", f"#!/usr/bin/env python3\n{KEY_HANDLER}")
    project.cli("install", "claude_code", "./hooks/h.py")
    assert project.fire("claude_code", KEY).reason == "no AWS keys in files"
