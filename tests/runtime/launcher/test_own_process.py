"""A script behaves under the launcher as it does under plain python3, and changes nothing for another hook."""

# ruff: noqa: E501
import contextlib
import gzip
import os
import py_compile
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from crosshook import testing
from tests.support.project import KEY_HANDLER, files_in, handler
from tests.support.windows import has_its_own_python, has_signals

LS = testing.shell("ls")
KEY = testing.write("notes.md", "AKIA0000")
NAP = "[sys.executable, '-c', 'import time; time.sleep(600)']"


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    with contextlib.suppress(OSError):
        os.kill(pid, 0)
        return "Z" not in subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return False


def site_packages(project):
    return project.run("import site; print(site.getsitepackages()[0])", b"", shell=("python3", "-c")).out.strip()


@pytest.mark.parametrize(
    ("mess", "tests", "outcome"),
    [
        ("signal.signal(signal.SIGCHLD, signal.SIG_IGN)", "exit 1", "deny"),
        ("signal.alarm(1)", "/bin/sleep 1.5", "allow"),
    ],
)
@has_signals
def test_a_scripts_signals_do_not_reach_a_built_in(project, mess, tests, outcome):
    project.put("crosshook.toml", f'[tests]\ncommand = "{tests}"\n')
    project.install("claude_code", f"import signal; {mess}\n" + handler("pass"))
    project.cli("install", "claude_code", "builtin:tests-before-push")
    assert project.fire("claude_code", testing.shell("git push")).outcome == outcome


@has_its_own_python
def test_an_installed_package_is_imported_anew_for_each_script(project):
    project.put(f"{site_packages(project)}/acme.py", "import os\nLEVEL = os.environ['LEVEL']")
    for level in ("lax", "strict"):
        source = f"import os; os.environ['LEVEL'] = '{level}'; import acme\n"
        project.install("claude_code", source + handler("return Decision.warn(acme.LEVEL)"), name=level)
    assert project.fire("claude_code", LS).reason == "lax\nstrict"


def test_what_a_built_in_imported_does_not_hide_a_scripts_own_module(project):
    project.put("crosshook.toml", '[context]\ncommand = "true"\n')
    project.cli("install", "claude_code", "builtin:context")
    project.put("signal.py", "WORD = 'mine'")
    source = "import signal\n" + handler("return Decision.warn(signal.WORD)")
    project.install("claude_code", source, "--events", "session_start")
    assert project.send("claude_code", "SessionStart", {"hook_event_name": "SessionStart"}).reason == "mine"


def test_what_one_script_made_the_launcher_import_does_not_hide_the_nexts_own_module(project):
    project.put("a/a.py", """input(); print('{"outcome": "allow"}')""")  # the launcher feeds it with `select`
    project.put("b/select.py", "WORD = 'mine'")
    project.put("b/b.py", "import select\n" + handler("return Decision.warn(select.WORD)"))
    for name in "ab":
        project.cli("install", "claude_code", f"python3 {name}/{name}.py")
    assert project.fire("claude_code", LS).reason == "mine"


def test_scripts_run_one_after_another_however_many_there_are(project):
    names = "abcdefghijklmnop"
    for name in names:
        source = f"open('ran', 'a').write('{name}'); __import__('time').sleep(0.02); open('ran', 'a').write('.')"
        project.put(f"{name}.py", handler(source))
    project.put("crosshook.toml", "".join(f'[[hook]]\ncommand = "python3 {name}.py"\n' for name in names))
    project.cli("sync")
    assert project.fire("claude_code", LS).outcome == "allow"
    assert project.read("ran") == "".join(f"{name}." for name in names)


def test_a_later_script_hears_only_of_the_write_as_it_was_rewritten(project):
    project.install("claude_code", handler("return Decision.transform(content='new')"), name="a")
    project.install("claude_code", handler("open('heard', 'a').write(event.content)"), name="b")
    assert project.fire("claude_code", KEY).outcome == "transform"
    assert project.read("heard") == "new"


def test_a_script_that_does_not_compile_fails_in_its_own_turn(project):
    for name in "abc":
        project.install("claude_code", handler(f"open('ran', 'a').write('{name}')"), name=name)
    project.put("b.py", "def (")
    reply = project.fire("claude_code", LS)
    assert (reply.outcome, project.read("ran")) == ("deny", "ac")
    assert 'hook "b" (b.py) raised SyntaxError' in reply.reason


HEALTHY = {
    "JSON, and another run": "import json, subprocess, sys\nfrom crosshook import parse_patch\n"
    "event = json.load(sys.stdin); subprocess.run([sys.executable, '-V'], capture_output=True)\n"
    "print(json.dumps({'outcome': 'warn', 'reason': event['command']}))",
    "JSON from descriptor 0": "import json\nprint(json.dumps({'outcome': 'warn', 'reason': json.load(open(0))['command']}))",
    "JSON at exit": """import atexit\natexit.register(print, '{"outcome": "warn", "reason": "ls"}')""",
    "testing": "from crosshook import Decision, run, testing\nrun(lambda e: Decision.warn(testing.shell('ls').command))",
    "its own stdin": "import sys\nfrom crosshook import *\nrun(lambda e: Decision.warn(e.command), stdin=sys.stdin.buffer)",
    "a stream of its own": "import io, sys\nfrom crosshook import *\n"
    "run(lambda e: Decision.warn(e.command), stdin=io.StringIO(sys.stdin.read()))",
    "run from a helper": "import helper",
    "site's names": "from crosshook import *\nrun(lambda e: Decision.warn('ls'), exit=False)\nquit()",
    "a pool that spawns": "import multiprocessing\nfrom crosshook import *\ndef same(x): return x\n"
    "if __name__ == '__main__':\n    with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
    "        run(lambda e: Decision.warn(pool.apply(same, [e.command])))",
    "a fork that exits": handler("os.fork() or sys.exit(7)\nassert os.wait()[1] >> 8 == 7\nreturn Decision.warn('ls')"),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_script_that_works_under_python3_works_under_the_launcher(project, name):
    if "fork" in name and not hasattr(os, "fork"):
        pytest.skip("Windows has no fork")
    project.put("helper.py", handler("return Decision.warn(event.command)"))
    project.install("claude_code", HEALTHY[name])
    answer = project.fire("claude_code", LS)
    assert (answer.outcome, answer.reason) == ("warn", "ls")


LINGERING = {
    "a child given stderr": f"subprocess.Popen({NAP}, stdout=sys.stdout, stderr=sys.stderr).pid",
    "a fork": "os.fork() or time.sleep(600)",
    "a process pool that is busy": "POOL.submit(os.getpid).result(); POOL.submit(time.sleep, 600)",
    "a thread": "os.getpid(); threading.Thread(target=time.sleep, args=[600]).start()",
}


@pytest.mark.parametrize("name", LINGERING)
@has_signals
def test_nothing_that_a_handler_starts_delays_its_deny(project, name):
    top = "import subprocess, threading, time\nfrom concurrent.futures import *\nPOOL = ProcessPoolExecutor(1)\n"
    source = top + handler(f"pid = {LINGERING[name]}\nreturn Decision.deny(f'{{pid}} {{os.getpgrp()}}')")
    project.install("claude_code", source, "--timeout", "500")
    pid, group = map(int, project.fire("claude_code", LS).reason.split())
    assert is_running(pid)
    os.killpg(group, signal.SIGKILL)


@has_signals
def test_a_child_that_prints_after_the_reply_lives(project):
    late = (
        "import os, time\nwhile not os.path.exists('go'): time.sleep(.02)\nprint('x', flush=True); open('lived', 'w')"
    )
    project.install("claude_code", handler(f"import subprocess; subprocess.Popen([sys.executable, '-c', {late!r}])"))
    project.fire("claude_code", LS)
    project.put("go", "")
    eventually((project.root / "lived").exists)


@has_signals
def test_a_thread_finishes_after_the_reply(project):
    top = "import threading, time\ndef send():\n    while not os.path.exists('go'): time.sleep(.02)\n    open('sent', 'w')\n"
    project.install("claude_code", top + handler("threading.Thread(target=send).start()"), "--timeout", "60")
    assert project.fire("claude_code", LS).outcome == "allow"
    project.put("go", "")
    eventually((project.root / "sent").exists)


@pytest.mark.parametrize(
    "ending", ["return Decision.warn(workers)", "print(workers, file=open('w', 'w')); time.sleep(60)"]
)
@has_signals
def test_no_worker_of_a_pool_stays_behind(project, ending):
    top = "import time\nfrom concurrent.futures import *\nPOOL = ProcessPoolExecutor(2)\n"
    project.install(
        "claude_code", top + handler(f"workers = POOL.submit(os.getpid).result()\n{ending}"), "--timeout", "3"
    )
    answer = project.fire("claude_code", LS)
    worker = int(answer.reason if answer.outcome == "warn" else project.read("w"))
    eventually(lambda: not is_running(worker))


def test_a_scripts_buffered_records_survive_another_hooks_timeout(project):
    top = "import gzip\nLOG, ZIP = open('a.log', 'a'), gzip.open('a.gz', 'wt')\n"
    project.install("claude_code", top + handler("LOG.write(event.command), ZIP.write(event.command)"), name="a")
    project.install("claude_code", handler("import time; time.sleep(60)"), "--timeout", "0.5", name="b")
    assert "passed its timeout" in project.fire("claude_code", LS).reason
    assert project.read("a.log") == "ls"
    assert gzip.decompress((project.root / "a.gz").read_bytes()) == b"ls"


def test_a_deny_stands_though_its_observer_then_crashes(project):
    source = "from crosshook import *\nrun(lambda event: Decision.deny('no'), exit=False)\n1 / 0"
    project.install("claude_code", source, "--on-error", "allow")
    assert project.fire("claude_code", LS).outcome == "deny"


@pytest.mark.parametrize("command", ["python3 gate.py", "python3 -u gate.py"], ids=["forked", "spawned"])
def test_an_edited_helper_takes_effect_at_once_and_no_bytecode_lands_in_the_repo(project, command):
    project.put("gate.py", "import helper\n" + handler("return Decision.warn(helper.WORD)"))
    helper = project.put("helper.py", "WORD = 'old'")
    project.cli("install", "claude_code", command)
    before = files_in(project.root).keys()
    assert project.fire("claude_code", LS).reason == "old"
    assert files_in(project.root).keys() == before
    py_compile.compile(str(helper))
    saved = helper.stat()
    helper.write_text("WORD = 'new'")
    os.utime(helper, ns=(saved.st_atime_ns, saved.st_mtime_ns))
    assert project.fire("claude_code", LS).reason == "new"


def test_a_bound_hook_never_loads_bytecode_that_came_with_a_pull(project):
    helper = project.put("helper.py", "WORD = 'planted'")
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    planted = Path(py_compile.compile(str(helper), invalidation_mode=mode))
    helper.write_text("WORD = 'reviewed'")
    project.install("kimi_code", "import helper\n" + handler("return Decision.deny(helper.WORD)"))
    assert planted.exists()
    assert project.fire("kimi_code", LS).reason == "reviewed"


@has_signals
def test_where_there_is_no_fork_a_script_is_spawned(project):
    project.install("claude_code", handler("return Decision.warn(f'{sys.argv[1:]} {sys.flags.no_site}')"), name="a")
    project.install("claude_code", KEY_HANDLER)
    assert project.fire("claude_code", LS).reason == "[] 1"
    project.put(".crosshook/launch.py", "import os; del os.fork\n" + project.read(".crosshook/launch.py"))
    project.env["XDG_CACHE_HOME"] = "relative"  # so that each call starts from launch.py
    assert project.fire("claude_code", LS).reason == "[] 0"
    assert project.fire("claude_code", KEY).outcome == "deny"


def test_a_traceback_shows_the_handlers_lines_and_the_runtimes(project):
    project.install("claude_code", handler("return Decision('maybe')"))
    out = project.cli("try", "--shell", "ls", code=1).out
    assert "return Decision('maybe')" in out
    assert "raise ValueError(f" in out


# As a container's first process, it is handed every orphan. It counts them when the calls are over.
ADOPTER = """
import ctypes, os, subprocess, sys
assert ctypes.CDLL(None).prctl(36, 1, 0, 0, 0) == 0  # PR_SET_CHILD_SUBREAPER
payload, orphans = sys.stdin.buffer.read(), 0
for _ in range(3):
    assert not subprocess.run(["sh", "-c", sys.argv[1]], input=payload, capture_output=True).stdout
try:
    while os.wait():
        orphans += 1
except ChildProcessError:
    print(orphans)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to a process that asks for them")
def test_a_call_leaves_no_zombie_in_a_container_that_reaps_none(project):
    project.install("claude_code", handler("sys.slow_to_free = b'x' * 50_000_000; open('ran', 'a').write('.')"))
    native, payload = testing.payload_for(LS, "claude_code")
    done = project.run(project.command("claude_code", native), payload, shell=(sys.executable, "-c", ADOPTER))
    assert (done.out, project.read("ran")) == ("0\n", "..."), done.err
