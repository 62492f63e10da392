"""The log names every rule that matched, and prints the words that people write."""

import json

from crosshook import testing

LOGGED = 'agents = ["claude_code"]\n[[hook]]\ncommand = "builtin:log"\n'


def wired(project, text):
    project.put("crosshook.toml", LOGGED + text)
    project.cli("sync")


def finds(project, rule):
    return bool(project.cli("log", "--rule", rule, "--json").out)


def test_each_of_many_rules_is_named_though_few_are_explained(project):
    wired(project, "".join(f'[[rule]]\nname = "r{n}"\nwrite = "f{n}"\n' for n in range(121)))
    answer = project.fire("claude_code", testing.shell("touch " + " ".join(f"f{n}" for n in range(120))))
    assert answer.reason.count("crosshook rule") == 3
    assert [finds(project, name) for name in ("r0", "r3", "r119", "r120")] == [True, True, True, False]


def test_so_is_one_that_was_outranked_and_each_permission(project):
    rules = ["deny:shell:npm *", "ask:shell:npm publish"]
    wired(
        project,
        f'[[hook]]\ncommand = "builtin:permissions"\n[permissions]\nrules = {rules}\n'
        '[[rule]]\nname = "no"\nshell = "npm publish"\n[[rule]]\nname = "yes"\nshell = "npm *"\naction = "approve"\n'
        '[[rule]]\nname = "new"\nshell = "npm *"\nrewrite = "pnpm {args}"\n',
    )
    project.fire("claude_code", testing.shell("npm publish"))
    assert all(finds(project, name) for name in ("no", "yes", "new", *rules))


def test_a_rule_that_only_observes_runs_nothing_and_is_logged(project):
    rule = """[[rule]]\nname = "tidy"\nafter_write = "*.py"\nrun = "sh -c 'echo new > $0' {files}"\n"""
    written = testing.write(str(project.put("a.py", "old\n")), "old\n", event="post_tool")
    wired(project, rule + 'mode = "observe"')
    assert project.fire("claude_code", written).outcome == "allow"
    assert project.read("a.py") == "old\n" and "It would run `sh -c" in project.cli("log", "--rule", "tidy").out
    wired(project, rule)
    project.fire("claude_code", written)
    assert project.read("a.py") == "new\n" and len(project.cli("log", "--rule", "tidy", "--json").out.splitlines()) == 2


def test_people_read_ask_approve_and_rewrite_and_programs_read_what_they_did(project):
    tables = {"ask": 'action = "ask"', "approve": 'action = "approve"', "rewrite": 'rewrite = "other"'}
    wired(project, "".join(f'[[rule]]\nshell = "do-{word[:2]}"\n{table}\n' for word, table in tables.items()))
    for word, value in (("ask", "escalate"), ("approve", "vouch"), ("rewrite", "transform")):
        trial = ("try", "--shell", f"do-{word[:2]}", "--expect", word)
        assert project.cli(*trial).out.splitlines()[1].split()[1] == word
        assert json.loads(project.cli(*trial, "--json").out)[0]["outcome"] == value
        project.fire("claude_code", testing.shell(trial[2]))
        assert f" {word} " in project.cli("log", "--outcome", word).out
        assert json.loads(project.cli("log", "--outcome", word, "--json").out)["outcome"] == value
    project.cli("report", "--out", "page.html")
    assert not [value for value in ("escalate", "vouch", ">transform") if value in project.read("page.html")]
