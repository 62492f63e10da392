"""A call's scripts are forked together, and still run one after another."""

import shutil

from crosshook import testing
from crosshook.runtime.launcher.lineup import MOST_WAITING
from tests.runtime.launcher.test_own_process import eventually, is_running
from tests.support.project import handler

LS = testing.shell("ls")


def noting(name, before="pass"):
    """A script that writes its name down as soon as it runs."""
    return f"import time\n{before}\nprint({name!r}, end=' ', file=open('ran', 'a'), flush=True)\n" + handler("pass")


def install_all(project, sources, timeout=30):
    for name, source in sources.items():
        project.put(f"{name}.py", source)
    tables = (f'[[hook]]\ncommand = "python3 {name}.py"\ntimeout = {timeout}\n' for name in sources)
    project.put("crosshook.toml", 'agents = ["claude_code"]\n' + "".join(tables))
    project.cli("sync")


def test_scripts_run_in_the_order_of_the_config(project):
    install_all(project, {name: noting(name, f"time.sleep({nap})") for name, nap in (("a", 0.3), ("b", 0.1), ("c", 0))})
    assert project.fire("claude_code", LS).outcome == "allow"
    assert project.read("ran") == "a b c "


def test_many_scripts_fit_in_few_descriptors(project):
    names = [f"s{number}" for number in range(3 * MOST_WAITING)]
    install_all(project, {**{name: noting(name) for name in names}, "last": handler("return Decision.deny('last')")})
    assert project.fire("claude_code", LS, shell=("sh", "-c", 'ulimit -n 80; eval "$0"')).reason.startswith("last")
    assert project.read("ran").split() == names


def test_a_script_that_was_waiting_never_sees_the_call_from_before_a_rewrite(project):
    rewriter = handler("return Decision.transform(command='ls -l')")
    install_all(project, {"first": rewriter, "second": handler("print(event.command, file=open('saw', 'a'))")})
    project.fire("claude_code", LS)
    assert project.read("saw") == "ls -l\n"


def test_a_scripts_time_starts_with_its_turn(project):
    install_all(project, {name: noting(name, "time.sleep(1.5)") for name in "abcd"}, timeout=5)
    assert project.fire("claude_code", LS).outcome == "allow"


def test_a_script_that_does_not_compile_fails_alone(project):
    install_all(project, {"a": noting("a"), "b": noting("b"), "c": noting("c")})
    project.put("b.py", "def")
    answer = project.fire("claude_code", LS)
    assert (answer.outcome, project.read("ran")) == ("deny", "a c ")
    assert 'hook "b" (b.py) raised SyntaxError at b.py line 1' in answer.reason


def test_waiting_forks_leave_without_running_when_the_launcher_dies(project):
    ps = shutil.which("ps")
    kill = f"""import os
launcher = os.getppid()
assert "{project.base}" in os.popen(f"{ps} -ww -o args= -p {{launcher}}").read()  # no other process is ours to kill
os.system("{ps} -A -o pid= -o ppid= > processes")
print(launcher, file=open("launcher", "w"), flush=True)
os.kill(launcher, 9)"""
    install_all(project, {"a": noting("a", kill), "b": noting("b")})
    assert project.fire("claude_code", LS).outcome == "deny"
    pairs = map(str.split, project.read("processes").splitlines())
    forks = [int(pid) for pid, parent in pairs if parent == project.read("launcher").strip()]
    assert len(forks) == 2
    eventually(lambda: not any(map(is_running, forks)))
    assert project.read("ran") == "a "


def with_rules(project, script, rules):
    install_all(project, {"first": handler(script)})
    project.put("crosshook.toml", project.read("crosshook.toml") + rules)
    project.cli("sync")


def test_rules_judge_the_repo_as_it_was_before_any_script(project):
    with_rules(project, "import os; os.remove('old.sql')", '[[rule]]\nwrite = "*.sql"\nexists = true\n')
    project.put("old.sql", "")
    assert project.fire("claude_code", testing.write(str(project.root / "old.sql"), "x")).outcome == "deny"


def test_rules_still_judge_what_a_script_rewrites(project):
    with_rules(project, "return Decision.transform(command='npm publish')", '[[rule]]\nshell = "npm publish"\n')
    assert project.fire("claude_code", LS).outcome == "deny"
