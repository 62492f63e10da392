"""From the second call on, the runtime does without the real `os`. No script can tell."""

import subprocess
import sys

import pytest

from crosshook import testing
from crosshook.runtime import launcher
from tests.support.project import handler

COMMAND = testing.shell("git status && pytest -q tests")
# With no import of its own, since any would bring in `site` and so `os`.
LOOKS = """from crosshook import Decision, run
modules = run.__globals__["sys"].modules
run(lambda event: Decision.warn(f"{modules['sys'].version_info >= (3, 11)} {'os' in modules}"))
"""


def test_the_guard_the_log_and_rules_need_no_more_than_it_has(project):
    project.put("crosshook.toml", 'agents = ["claude_code"]\n[[rule]]\nshell = "make *"\n')
    for builtin in ("builtin:guard", "builtin:log"):
        project.cli("install", "claude_code", builtin)
    project.install("claude_code", LOOKS)
    project.fire("claude_code", COMMAND)
    assert project.fire("claude_code", COMMAND).reason in ("True False", "False True")


@pytest.mark.parametrize("first", ["pass", "from crosshook import Hooks", "run.__globals__['hints'].Callable"])
def test_a_script_gets_the_real_one_with_the_launchers_variables(project, first):
    body = """import collections.abc, posixpath, stat, subprocess
assert isinstance(os.environ, collections.abc.MutableMapping) and os.path is posixpath and posixpath.os is os
assert stat.filemode(0o40755) == "drwxr-xr-x"
child = subprocess.check_output("echo $CROSSHOOK_AGENT $GIVEN", shell=True, text=True)
return Decision.warn(f"{os.environ['CROSSHOOK_AGENT']} {os.environ['GIVEN']} {child.strip()}")"""
    project.install("claude_code", f"from crosshook import run\n{first}\n{handler(body)}")
    for _ in range(2):
        answer = project.fire("claude_code", COMMAND, env={"GIVEN": "é"})
        assert answer.reason == "claude_code é claude_code é"


def test_a_built_in_that_needs_more_gets_it(project):
    project.put("crosshook.toml", '[tests]\ncommand = "test $CROSSHOOK_AGENT = none"\n')
    project.cli("install", "claude_code", "builtin:tests-before-push")
    reasons = {project.fire("claude_code", testing.shell("git push")).reason for _ in range(2)}
    assert len(reasons) == 1
    assert "test $CROSSHOOK_AGENT = none" in reasons.pop()


def test_a_rule_runs_its_command_with_the_launchers_variables(project):
    run = "echo $CROSSHOOK_AGENT $GIVEN {files}; exit 1"
    project.put("crosshook.toml", f'agents = ["claude_code"]\n[[rule]]\nafter_write = "*.py"\nrun = "{run}"\n')
    project.cli("sync")
    written = testing.write(str(project.put("a.py", "")), "")
    written.event = "post_tool"
    project.env["GIVEN"] = "given"
    assert "claude_code given a.py" in project.fire("claude_code", written).reason


USES = (
    *("e | {'B': 'b'}", "{'B': 'b'} | e", "len(e), bool(e)", "sorted(e)", "{**e}", "dict(e)", "e == dict(e)"),
    *("repr(e)", "e.copy()", "e.pop('A')", "e.pop('B', 1)", "e.pop('B')", "e['B']", "e.setdefault('B', 'b')"),
    *("exec('del e[\"A\"]')", "exec('e |= dict(B=\"b\")')", "e.update({'B': 'é'})", "list(e.items())"),
)


@pytest.mark.parametrize("use", USES)
def test_its_environment_does_what_the_real_one_does(use):
    def outcome(making):
        code = f"{making}\ntry: print({use})\nexcept KeyError: print('no key')\nprint(dict(e))"
        return subprocess.check_output([sys.executable, "-ES", "-c", code], env={"A": "a", "LC_ALL": "C.UTF-8"})

    light = f"exec(open({launcher.__path__[0] + '/light_os.py'!r}, 'rb').read()); e = OS.environ"
    assert outcome(light) == outcome("from os import environ as e")
