import json
import os
import signal

import pytest

from crosshook import testing
from tests.support.project import KEY_HANDLER, edit_the_runtime, handler
from tests.support.windows import WINDOWS, has_its_own_python, has_signals

LS = testing.shell("ls")
KEY = testing.write("notes.md", "AKIA0000")


def test_each_python_handler_has_its_own_process_and_runs_from_the_root(project):
    for name in ("one", "two"):
        project.install("codex_cli", handler("print(os.getpid(), os.getcwd(), file=open('seen', 'a'))"), name=name)
    (project.root / "sub").mkdir()
    project.fire("codex_cli", LS, cwd="sub")
    first, second = project.read("seen").splitlines()
    assert first != second
    assert first.split()[1] == second.split()[1] == str(project.root)


def test_the_usual_call_imports_nothing_slow(project):
    project.install("claude_code", handler("event.content, event.paths\nreturn Decision.warn(' '.join(sys.modules))"))
    for event in (LS, KEY):
        loaded = set(project.fire("claude_code", event).reason.split())
        assert "crosshook.runtime.codec.tools" in loaded
        assert not loaded & {"json", "re", "typing", "dataclasses", "enum", "pathlib", "subprocess", "collections"}


def test_nothing_a_handler_prints_reaches_the_reply(project):
    noise = "print('a'); os.write(1, b'b'); sys.__stdout__.write('c'); os.system('echo d')"
    project.install(
        "gemini_cli", "print('top')\n" + handler(f"{noise}\nreturn Decision.deny('no \\U0001f6ab \\ud800')")
    )
    answer = project.fire("gemini_cli", LS, env={"LC_ALL": "C", "PYTHONIOENCODING": "cp1252"})
    reason = "no \U0001f6ab ?"
    assert json.loads(answer.out) == {"decision": "deny", "reason": reason, "systemMessage": reason}
    assert answer.out.isascii()
    assert WINDOWS or "top\na\n" in answer.err  # only a fork's is passed on


@pytest.mark.parametrize("start", ["subprocess.Popen([sys.executable, '-c', nap]).pid", "os.fork() or exec(nap)"])
@has_signals
def test_a_child_left_running_does_not_hold_the_agents_pipes(project, start):
    nap = "import os, time; time.sleep(60); os._exit(0)"
    project.install("claude_code", handler(f"import subprocess; nap = {nap!r}\nreturn Decision.warn({start})"))
    child = int(project.fire("claude_code", LS).reason)
    os.kill(child, signal.SIGKILL)  # raises if the reply had waited for it


def test_each_script_keeps_its_own_modules_and_arguments(project):
    for name in ("a", "b"):
        project.put(f"{name}/helper.py", f"WORD = '{name}'")
        project.put(f"{name}/{name}.py", "import helper\n" + handler("return Decision.warn(helper.WORD + sys.argv[1])"))
        project.cli("install", "claude_code", f"python3 {name}/{name}.py '{name} 1'")
    assert project.fire("claude_code", LS).reason == "aa 1\nbb 1"


def test_what_a_script_leaves_for_exit_is_done(project):
    source = "import atexit\nlog = open('log', 'w')\natexit.register(lambda: log.write('bye'))\n"
    project.install("claude_code", source + handler("log.write('seen ')"))
    project.fire("claude_code", LS)
    assert project.read("log") == "seen bye"


def test_one_handler_cannot_change_what_the_next_judges(project):
    project.install(
        "claude_code", handler("event.input['content'] = event.raw['tool_input']['content'] = ''"), name="a"
    )
    project.install("claude_code")
    assert project.fire("claude_code", KEY).outcome == "deny"


@pytest.mark.parametrize("order", [("rewriter", "gate"), ("gate", "rewriter")])
def test_the_others_judge_a_rewritten_call(project, order):
    sources = {
        "rewriter": handler("return Decision.transform(command=event.command.replace('a', 'b'))"),
        "gate": handler("return Decision.deny('no b') if event.command == 'b' else None"),
    }
    for name in order:
        project.install("claude_code", sources[name], name=name)
    assert project.fire("claude_code", testing.shell("a")).outcome == "deny"
    assert project.fire("claude_code", testing.shell("a x")).decision.updated_input == {"command": "b x"}


def test_the_launcher_checks_the_kind_of_tool_itself(project):
    project.install("codex_cli,vscode_copilot", handler("return Decision.deny('no')"), "--tools", "write")
    for agent in ("codex_cli", "vscode_copilot"):
        assert project.fire(agent, LS).out == ""
        assert project.fire(agent, KEY).outcome == "deny"


def test_an_edited_config_warns_and_the_compiled_list_rules(project):
    project.install("claude_code")
    toml = project.read("crosshook.toml")
    project.put("crosshook.toml", toml.replace("\n", "\r\n"))
    assert project.fire("claude_code", LS).out == ""
    project.put("crosshook.toml", "version = 1\n")
    assert "crosshook sync" in project.fire("claude_code", LS).reason
    assert project.fire("claude_code", KEY).outcome == "deny"


def test_a_stop_hook_cannot_refuse_for_ever(project):
    project.install("codex_cli", handler("return Decision.deny('again')"), "--events", "stop")
    outcomes = [project.fire("codex_cli", testing.stop(stop_active=turn > 0)).outcome for turn in range(9)]
    assert outcomes == ["deny"] * 8 + ["warn"]
    assert project.fire("codex_cli", testing.stop()).outcome == "deny"


def test_an_agent_with_no_loop_flag_gets_one(project):
    source = "from crosshook import *\nhooks = Hooks()\nhooks.stop(lambda event: Decision.deny('more'))\nhooks.run()"
    project.install("antigravity", source, "--events", "stop")
    assert [project.fire("antigravity", testing.stop()).outcome for _ in range(3)] == ["deny", "allow", "deny"]


def test_an_agent_started_by_a_hook_keeps_its_gates_and_loses_its_stop_hooks(project):
    body = "return Decision.deny(os.environ['CROSSHOOK_NESTED'])"
    project.install("claude_code", handler(body), "--events", "pre_tool", "stop")
    nested = {"CROSSHOOK_NESTED": project.fire("claude_code", testing.stop()).reason}
    assert project.fire("claude_code", testing.stop(), env=nested).outcome == "allow"
    assert project.fire("claude_code", LS, env=nested).outcome == "deny"


ANSWERS = {
    """echo '{"outcome": "allow"}'""": ("allow", ""),
    """printf '{\\n "outcome": "ask", "reason": "sure?"\\n}'""": ("escalate", "sure?"),
    """echo '{"outcome": "transform", "command": "ls -l"}'""": ("transform", ""),
    "echo 'not here' >&2; exit 2": ("deny", "not here"),
    "true": ("deny", "ended with no answer"),
    "echo fine": ("deny", "other than one JSON object"),
    """echo '{"outcome": "deny"}'; echo '{"outcome": "allow"}'""": ("deny", "other than one JSON object"),
    """echo '{"outcome": "maybe"}'""": ("deny", "no valid"),
    """echo '{"outcome": "allow"}'; exit 1""": ("deny", "exited with status 1"),
    "set -u; echo $NOPE": ("deny", "exited with status 2"),
    "echo 'other.sh: line 3: syntax error' >&2; exit 2": ("deny", "other.sh: line 3"),
    "if then": ("deny", "exited with status 2"),
    "no-such-program": ("deny", "could not be started"),
    "while :; do :; done": ("deny", "passed its timeout"),
}


def test_a_handler_in_any_language_answers_with_one_object_or_exit_2(project):
    project.cli("install", "claude_code", "sh gate.sh", "--timeout", "1")
    for script, (outcome, said) in ANSWERS.items():
        project.put("gate.sh", script)
        answer = project.fire("claude_code", LS)
        assert (answer.outcome, said in answer.reason) == (outcome, True), script


def test_a_spawned_handler_reads_the_whole_event_on_stdin(project):
    project.put("plain.py", "import sys\nopen('event', 'w').write(sys.stdin.read())\nprint('{\"outcome\": \"allow\"}')")
    project.cli("install", "codex_cli", "python3 plain.py")
    assert project.fire("codex_cli", testing.write("/p/a", "x" * 200_000)).outcome == "allow"
    event = json.loads(project.read("event"))
    assert (event["v"], event["agent"], event["kind"], event["paths"]) == (1, "codex_cli", "edit", ["/p/a"])
    assert event["files"][0]["content"] == event["content"] == "x" * 200_000 + "\n"


def test_a_spawned_python_handler_imports_the_runtime(project):
    project.put("gate.py", "print('noise')\n" + KEY_HANDLER)
    project.cli("install", "claude_code", "python3 -u gate.py")
    assert [project.fire("claude_code", event).outcome for event in (LS, KEY)] == ["allow", "deny"]
    project.put("gate.py", handler("raise KeyError('hunter2')"))
    reason = project.fire("claude_code", LS).reason
    assert "raised KeyError at gate.py line 4" in reason and "hunter2" not in reason


def test_cached_code_never_outlives_its_source(project):
    project.install("claude_code", handler("return Decision.warn('aaa')"))
    assert [project.fire("claude_code", LS).reason for _ in range(2)] == ["aaa", "aaa"]
    script = project.root / "my_handler.py"
    saved = script.stat()
    project.put(script, handler("return Decision.deny('bbb')"))
    os.utime(script, ns=(saved.st_atime_ns, saved.st_mtime_ns))
    assert project.fire("claude_code", LS).outcome == "deny"
    edit_the_runtime(project.root, "def encode(", "def x(")
    assert "could not run" in project.fire("claude_code", LS).reason
    project.cli("sync")
    assert project.fire("claude_code", LS).reason == "bbb"


def zeroed(data, start, end):
    start, end = int(start * len(data)), int(end * len(data))
    return data[:start] + bytes(end - start) + data[end:]


@pytest.mark.parametrize(("end", "first"), [(1, "allow"), (0.6, "deny")])
def test_zeros_in_an_agents_cached_dialect_lock_nobody_out(project, end, first):
    project.install("claude_code")
    project.fire("claude_code", LS)
    for path in (project.base / "cache").rglob("adapters.claude_code.dialect.json"):
        path.write_bytes(zeroed(path.read_bytes(), 0.4, end))
    assert [project.fire("claude_code", LS).outcome for _ in range(2)] == [first, "allow"]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"damaged"])
def test_cut_bytecode_heals_at_the_next_call(project, damage):
    project.install("claude_code")
    project.cli("install", "claude_code", "builtin:guard")
    project.fire("claude_code", KEY)
    whole = {path: path.stat().st_size for path in (project.base / "cache").rglob("*") if path.is_file()}
    assert len(whole) > 20
    for path in whole:
        path.write_bytes(damage(path.read_bytes()))
    assert project.fire("claude_code", KEY).reason.startswith("no AWS keys in files")
    assert project.fire("claude_code", LS).outcome == "allow"
    # A script that was slow to start was also fed its Event, which takes modules that the later calls may not load.
    healed = {path.name for path, size in whole.items() if path.stat().st_size > 0.9 * size}
    assert {"start", "names", "crosshook.runtime.builtins.guard"} <= healed


def test_a_script_leaves_nothing_in_the_process_for_the_next(project):
    for name in ("a", "b"):
        project.put(f"{name}/lib/rules.py", f"WORD = '{name}'")
        setup = f"""import io, logging, os, sys
sys.stdout = io.TextIOWrapper(sys.stdout.buffer)
sys.path.insert(0, '{name}/lib')
import rules
os.environ.setdefault('WORD', '{name}')
logging.basicConfig(filename='{name}.log', format='%(message)s')
"""
        body = "print('x'); logging.error(rules.WORD)\nreturn Decision.warn(rules.WORD + os.environ['WORD'])"
        project.install("claude_code", setup + handler(body), name=name)
    assert project.fire("claude_code", LS).reason == "aa\nbb"
    assert (project.read("a.log"), project.read("b.log")) == ("a\n", "b\n")


def test_a_folder_that_lacks_the_entrys_hooks_is_no_allow(project):
    project.put("pkg/gate.py", handler("pass"))
    project.cli("install", "gemini_cli", "python3 gate.py", "--repo", "pkg")
    project.install("codex_cli")
    assert project.fire("codex_cli", KEY, cwd="pkg").outcome == "deny"


def test_the_gate_is_found_from_a_link_to_a_subfolder(project):
    project.install("codex_cli")
    (project.root / "sub").mkdir()
    (project.base / "link").symlink_to(project.root / "sub")
    assert project.fire("codex_cli", LS, cwd="../link", env={"PWD": str(project.base / "link")}).outcome == "allow"


@has_its_own_python
def test_a_handler_has_its_interpreters_packages(project):
    project.install("claude_code")
    project.install("claude_code", "import theirs\n" + handler("return Decision.warn(theirs.WORD)"), name="second")
    packages = project.run("import site; print(site.getsitepackages()[0])", b"", shell=("python3", "-c")).out.strip()
    project.put(f"{packages}/editable.pth", f"{project.base}/source")
    project.put("../source/theirs.py", "WORD = 'found'")
    assert project.fire("claude_code", LS).reason == "found"


def test_a_script_and_its_children_get_the_launchers_variables(project):
    body = """import subprocess
code = "import os; print(os.getenv('CROSSHOOK_AGENT'), os.getenv('GIVEN'))"
child = subprocess.check_output([sys.executable, "-c", code], text=True)
return Decision.warn(f"{os.environ['CROSSHOOK_AGENT']} {os.environ['GIVEN']} {child.strip()}")"""
    project.install("claude_code", handler(body))
    answer = project.fire("claude_code", testing.shell("ls"), env={"GIVEN": "é"})
    assert answer.reason == "claude_code é claude_code é"


def test_a_rule_runs_its_command_with_the_launchers_variables(project):
    run = "echo $CROSSHOOK_AGENT $GIVEN {files}; exit 1"
    project.put("crosshook.toml", f'agents = ["claude_code"]\n[[rule]]\nafter_write = "*.py"\nrun = "{run}"\n')
    project.cli("sync")
    written = testing.write(str(project.put("a.py", "")), "")
    written.event = "post_tool"
    project.env["GIVEN"] = "given"
    assert "claude_code given a.py" in project.fire("claude_code", written).reason
