"""A call's scripts run one after another."""

from crosshook import testing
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
    names = [f"s{number}" for number in range(21)]
    install_all(project, {**{name: noting(name) for name in names}, "last": handler("return Decision.deny('last')")})
    assert project.fire("claude_code", LS, shell=("sh", "-c", 'ulimit -n 80; eval "$0"')).reason.startswith("last")
    assert project.read("ran").split() == names


def test_a_later_script_judges_a_command_as_rewritten_and_as_given(project):
    rewriter = handler("return Decision.transform(command='ls -l')")
    install_all(project, {"first": rewriter, "second": handler("print(event.command, file=open('saw', 'a'))")})
    project.fire("claude_code", LS)
    assert project.read("saw") == "ls -l\nls\n"


def test_a_scripts_time_starts_with_its_turn(project):
    install_all(project, {name: noting(name, "time.sleep(1.5)") for name in "abcd"}, timeout=5)
    assert project.fire("claude_code", LS).outcome == "allow"


def test_a_script_that_does_not_compile_fails_alone(project):
    install_all(project, {"a": noting("a"), "b": noting("b"), "c": noting("c")})
    project.put("b.py", "def")
    answer = project.fire("claude_code", LS)
    assert (answer.outcome, project.read("ran")) == ("deny", "a c ")
    assert 'hook "b" (b.py) raised SyntaxError at b.py line 1' in answer.reason


def with_rules(project, script, rules):
    install_all(project, {"first": handler(script)})
    project.put("crosshook.toml", project.read("crosshook.toml") + rules)
    project.cli("sync")


def test_rules_still_judge_what_a_script_rewrites(project):
    with_rules(project, "return Decision.transform(command='npm publish')", '[[rule]]\nshell = "npm publish"\n')
    assert project.fire("claude_code", LS).outcome == "deny"
