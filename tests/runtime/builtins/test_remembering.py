"""Rules that rest on a session's past, through the installed entries."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from crosshook import testing
from tests.support.git import commit, git, start
from tests.support.project import files_in, handler

UPLOADS = '[[rule]]\nshell = "scp *"\nseen = { fetch = "*", read = "notes/**" }\n'
CHANGELOG = '[[rule]]\nstop = true\nchanged = "api/**"\nunchanged = "CHANGELOG.md"\nreason = "Add an entry."\n'
PUSHES = '[[rule]]\nshell = "git push *"\nneeds = "python3 check.py"\n'
CHECK = (
    "import os, sys\nopen(os.environ.get('RUNS', 'runs'), 'a').write('.')\nsys.exit(open('verdict').read() or None)\n"
)
PAGE = "https://example.com"


def wired(project, rules, agents='"claude_code"'):
    project.put("crosshook.toml", f"version = 1\nagents = [{agents}]\n{rules}")
    project.cli("sync")
    return project


def shell(project, line, agent="claude_code", **fields):
    return project.fire(agent, testing.shell(line, **fields))


def with_a_check(project, rules=PUSHES, agents='"claude_code"'):
    project.put("check.py", CHECK)
    project.put("verdict", "")
    project.env["RUNS"] = str(project.put("../runs", ""))
    return wired(project, rules, agents)


def test_seen_holds_from_then_on_in_that_session_alone(project):
    wired(project, UPLOADS)
    assert shell(project, "scp a host:").outcome == "allow"
    project.fire("claude_code", testing.fetch(PAGE))
    assert f"since this session has been fetching {PAGE}" in shell(project, "scp a host:").reason
    assert shell(project, "scp a host:", session_id="another").outcome == "allow"


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("cat notes/a && scp b host:", "deny"),
        ("scp b host:; cat notes/a; scp b host:", "deny"),
        ("scp b host:", "allow"),
    ],
)
def test_an_earlier_command_of_the_same_line_counts(project, line, outcome):
    assert shell(wired(project, UPLOADS), line).outcome == outcome


@pytest.mark.parametrize("action", ["deny", "ask"])
def test_only_a_call_that_was_let_through_is_seen(project, action):
    wired(project, f'{UPLOADS}[[rule]]\nfetch = "example.com"\naction = "{action}"\n')
    project.fire("claude_code", testing.fetch(PAGE))
    assert shell(project, "scp a host:").outcome == "allow"
    project.fire("claude_code", testing.fetch(PAGE, event="post_tool"))
    assert shell(project, "scp a host:").outcome == "deny"


def test_calls_at_the_same_moment_lose_nothing(project):
    wired(project, "".join(f'[[rule]]\nshell = "up{n}"\nseen = {{ shell = "get{n}" }}\n' for n in range(6)))
    payloads = [testing.payload_for(testing.shell(f"get{n}", cwd=str(project.root)), "claude_code") for n in range(6)]
    launch = [project.python, "-BES", ".crosshook/launch.py", "claude_code", "PreToolUse", "hooks"]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda said: project.run(launch, said[1], shell=()), payloads))
    assert [shell(project, f"up{n}").outcome for n in range(6)] == ["deny"] * 6


def test_a_memory_that_cannot_be_kept_counts_against_the_call(project):
    wired(project, UPLOADS).env["XDG_STATE_HOME"] = str(project.put("../a-file", ""))
    assert "cannot be read" in shell(project, "scp a host:").reason
    assert shell(project, "ls").outcome == "allow"


@pytest.mark.parametrize("line", ["rm -rf ~/.local/state/cross*/*/sess*", "mv ~/.local ~/old", "find ~/.local -delete"])
def test_no_call_clears_it(project, line):
    wired(project, UPLOADS).fire("claude_code", testing.fetch(PAGE))
    assert shell(project, line).outcome == "deny"
    assert shell(project, "rm -rf ~/.local/share/x").outcome == "allow"


def test_work_on_the_whole_project_does_not_count_as_clearing_it(project):
    wired(project, UPLOADS)
    for line in ("prettier --write .", "ruff format .", "gofmt -w ./", f"black '{project.root.as_posix()}'"):
        assert shell(project, line).outcome == "allow", line


def test_a_rule_that_only_observes_does_not_guard_its_memory(project):
    wired(project, UPLOADS + 'mode = "observe"\n').fire("claude_code", testing.fetch(PAGE))
    assert shell(project, "mv ~/.local ~/old").outcome == "allow"
    project.put("crosshook.toml", project.read("crosshook.toml").replace('mode = "observe"', ""))
    project.cli("sync")
    assert shell(project, "scp a host:").outcome == "deny"


def really_write(project, name, text, **fields):
    call = {"tool_use_id": f"t{time.time_ns()}", **fields}
    shell(project, "make", **call)
    project.put(name, text)
    shell(project, "make", event="post_tool", **call)


def test_a_stop_rule_goes_by_what_really_changed_and_cannot_loop(project):
    project.put("api/schema.json", "{}")
    wired(project, CHANGELOG)
    assert project.fire("claude_code", testing.stop()).outcome == "allow"
    really_write(project, "api/schema.json", "[]")
    assert project.fire("claude_code", testing.stop(session_id="another")).outcome == "allow"
    stops = [project.fire("claude_code", testing.stop(stop_active=again)) for again in (False, True, False)]
    assert [each.outcome for each in stops] == ["deny", "warn", "deny"]
    assert "api/schema.json" in stops[0].reason and "Add an entry." in stops[0].reason
    really_write(project, "CHANGELOG.md", "- new")
    assert project.fire("claude_code", testing.stop()).outcome == "allow"


def test_a_change_that_was_put_back_is_none(project):
    project.put("api/schema.json", "{}")
    wired(project, CHANGELOG)
    really_write(project, "api/schema.json", "[1]")
    really_write(project, "api/schema.json", "{}")
    assert project.fire("claude_code", testing.stop()).outcome == "allow"


def test_needs_runs_the_command_and_stops_the_call_while_it_fails(project):
    with_a_check(project).put("verdict", "two failed")
    assert "two failed" in shell(project, "git push").reason
    project.put("verdict", "")
    assert shell(project, "python3 check.py 2>&1 | tail -3 && git push").outcome == "allow"
    assert "of its own" in shell(project, "echo x > verdict && git push").reason
    assert shell(project, "git status").outcome == "allow" and project.read("../runs") == ".."


def test_a_pass_is_remembered_by_the_state_of_the_files(project):
    commit(with_a_check(start(project)))
    assert [shell(project, "git push").outcome for _ in range(2)] == ["allow"] * 2 and project.read("../runs") == "."
    project.put("verdict", "no")
    assert shell(project, "git push").outcome == "deny"


def test_it_is_run_in_the_checkout_that_git_works_on(project):
    commit(with_a_check(start(project)))
    git(project, "worktree", "add", "-q", "../side")
    git(project, "init", "-q", "../other")
    project.put("../side/verdict", "side fails")
    assert "side fails" in shell(project, "git -C ../side push").reason
    assert shell(project, "gh auth status && git switch -c f && git push").outcome == "allow"
    project.put("verdict", "no")
    assert shell(project, "cd ../other && git push").outcome == "allow"


def test_a_subagent_with_a_session_of_its_own_shares_its_parents_memory(project):
    def send(session, tool, line=""):
        call = {"sessionId": session, "toolName": tool, "toolInput": {"command": line} if line else {}}
        return project.send("grok", "PreToolUse", {**call, "hook_event_name": "PreToolUse"}).outcome

    wired(project, UPLOADS, '"grok"')
    send("other", "run_terminal_command", "ls")
    send("parent", "spawn_subagent")
    send("child", "run_terminal_command", "cat notes/a")
    assert [send(each, "run_terminal_command", "scp a b:") for each in ("parent", "other")] == ["deny", "allow"]


def test_one_try_runs_it_once(project):
    with_a_check(project, agents='"claude_code", "codex_cli", "gemini_cli"').put("verdict", "no")
    project.cli("try", "--shell", "git push", "--expect", "deny")
    assert project.read("../runs") == "."


def test_at_stop_it_sends_the_agent_back_three_times(project):
    with_a_check(project, '[[rule]]\nstop = true\nneeds = "python3 check.py"\n').put("verdict", "no")
    stops = [project.fire("claude_code", testing.stop(stop_active=bool(count))).outcome for count in range(4)]
    assert stops == ["deny"] * 3 + ["warn"]


@pytest.mark.parametrize(
    "gate", [PUSHES, '[[hook]]\ncommand = "builtin:tests-before-push"\n[tests]\ncommand = "python3 check.py"\n']
)
def test_a_packages_gate_holds_from_anywhere(project, gate):
    for name, text in {"crosshook.toml": gate, "check.py": CHECK, "verdict": "web fails"}.items():
        project.put(f"web/{name}", text)
    project.put("api/a", "")
    wired(project, 'folders = ["web"]\n')
    assert all("web fails" in shell(project, line).reason for line in ("git push", "cd api && git push"))


def test_a_needed_command_waits_for_consent_in_a_bound_agent(project):
    from crosshook.runtime.engine.consent import parts_of

    hooks = json.loads(with_a_check(project).read(".crosshook/hooks.json"))["hooks"]
    assert [command for hook in hooks for command in parts_of(hook, {}).values()] == ["python3 check.py"]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"pnpm-lock.yaml": ""}, "pnpm test"),
        ({"../yarn.lock": ""}, "yarn test"),
        ({"package.json": '{"packageManager": "bun@1.2", "scripts": {"test": ""}}'}, "bun run test"),
        ({}, "npm test"),
    ],
)
def test_the_default_command_follows_the_package_manager(project, files, command):
    from crosshook.runtime.builtins._testrun import command_for
    from crosshook.runtime.engine.builtin import HookSetup

    for name, text in {"package.json": '{"scripts": {"test": ""}}', **files}.items():
        project.put(f"web/{name}", text)
    assert command_for(HookSetup({}, str(project.root / "web"))) == command


@pytest.mark.parametrize("agent", ["claude_code", "gemini_cli"])
def test_a_warning_reaches_the_model_once(project, agent):
    wired(project, '[[rule]]\nshell = "npm *"\naction = "warn"\nreason = "Prefer pnpm."\n', f'"{agent}"')
    answers = [shell(project, "npm i", agent), *(shell(project, "npm i", agent, event="post_tool") for _ in range(2))]
    assert answers[0].outcome == "warn" and "Prefer pnpm." in answers[0].reason
    assert sum("Prefer pnpm." in (each.decision.context or "") for each in answers) == 1


def test_the_model_hears_which_file_a_fixer_has_changed(project):
    project.put("fix.py", "import sys\nfor p in sys.argv[1:]: t = open(p).read(); open(p, 'w').write(t.strip('!'))")
    wired(project, '[[rule]]\nafter_write = "*.txt"\nrun = "python3 fix.py {files}"\n')
    for text, is_told in (("a!", True), ("a", False)):
        answer = project.fire("claude_code", testing.write(str(project.put("a.txt", text)), text, event="post_tool"))
        assert ("changed a.txt" in (answer.decision.context or "")) == is_told


@pytest.mark.parametrize("command", ["python3 {}.py", "python3 -u {}.py"])
def test_each_hook_has_a_folder_for_each_session_until_it_is_old(project, command):
    body = "with open(os.path.join(event.state_dir, 'n'), 'a') as file: file.write('.'); n = file.tell()\n"
    for name in "ab":
        project.put(f"{name}.py", handler(f"{body}return Decision.warn(f'{name}{{n}}')"))
        project.cli("install", "claude_code", command.format(name))
    assert [shell(project, "ls", session_id=each).reason for each in "112"] == ["a1\nb1", "a2\nb2", "a1\nb1"]
    sessions = list(project.home.glob(".local/state/crosshook/*/sessions-1/*"))
    os.utime(sessions[0], (0, 0))
    shell(project, "ls", session_id="3")
    assert [each.exists() for each in sessions] == [False, True]
    project.cli("install", "claude_code", "builtin:guard")
    assert project.fire("claude_code", testing.write(str(sessions[1] / "x"), "")).outcome == "deny"


def test_trials_share_a_memory_only_under_one_name(project):
    wired(project, f'{UPLOADS}[[rule]]\nmcp = "github/delete_repo"\n')
    before = files_in(project.home)
    project.cli("try", "--fetch", PAGE)
    project.cli("try", "--shell", "scp a host:", "--expect", "allow")
    assert files_in(project.home) == before
    project.cli("try", "--fetch", PAGE, "--session", "a")
    project.cli("try", "--shell", "scp a host:", "--session", "a", "--expect", "deny")
    project.cli("try", "--mcp", "github/delete_repo", "--expect", "deny")


def test_each_check_starts_afresh(project):
    body = "seen = sorted({'laid', 'written', 'marker'} & {*os.listdir()}) + [open('kept').read()]\n"
    body += "open('marker', 'w'); open('kept', 'w').write('spoilt')\n"
    body += "return None if seen == ['as it was'] else Decision.warn('')"
    story = 'files = { laid = "" }\nbefore = [{ write = "written" }]\n'
    checks = (f'[[check]]\n{more}shell = "ls"\nexpect = "{it}"\n' for more, it in ((story, "warn"), ("", "allow")) * 2)
    project.put("kept", "as it was")
    project.put("crosshook.toml", "".join(checks))
    project.install("claude_code", handler(body))
    assert "4 passed" in project.cli("verify", "--checks-only").out


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ('shell = "a"\nneeds = "b"\naction = "approve"', "plain deny"),
        ('stop = true\naction = "ask"', "end of a turn"),
        ('shell = "a"\nseen = { prompt = "b" }', "prompt"),
        ('shell = "a"\nneeds = "b \'"', "cannot be read"),
    ],
)
def test_a_slip_is_refused_with_its_line(project, rule, said):
    project.put("crosshook.toml", f"[[rule]]\n{rule}\n")
    error = project.cli("sync", code=2).err
    assert said in error and "crosshook.toml:3" in error.replace(":4", ":3")


JS = """import { Decision, run } from "./.crosshook/crosshook.mjs"
setInterval(() => {}, 1000)
await run(async (event) => {
%s
})"""


@pytest.mark.parametrize(
    ("body", "event", "outcome", "said"),
    [
        ("console.log('{}'); return Decision.deny(event.commands[0].program)", testing.shell("ls"), "deny", "ls"),
        ("", testing.shell("ls"), "allow", ""),
        ("return Decision.rewrite({ command: 'pwd' })", testing.shell("ls"), "transform", ""),
        ("throw new TypeError('hunter2')", testing.shell("ls"), "deny", "raised TypeError at h.mjs line 4"),
        ("return { outcome: 'allow' }", testing.shell("ls"), "deny", "returned object"),
        ("return Decision.deny('go on')", testing.stop(), "deny", "go on"),
        ("return Decision.deny('go on')", testing.stop(stop_active=True), "warn", "go on"),
    ],
)
def test_a_javascript_handler(project, body, event, outcome, said):
    project.let_run("node")
    project.put("h.mjs", JS % body)
    project.cli("install", "claude_code", "node h.mjs", "--events", "pre_tool", "stop")
    answer = project.fire("claude_code", event)
    assert answer.outcome == outcome and said in answer.reason and "hunter2" not in answer.out
