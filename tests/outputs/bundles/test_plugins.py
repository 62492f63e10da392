"""A plugin's entries, run as its agent would run them, in a project that has no wiring."""

import json
import re
import runpy
import shutil
from types import SimpleNamespace

import pytest

from crosshook import bundles, testing
from crosshook.adapters.registry import every_agent
from tests.support.bundles import HOOK
from tests.support.project import handler
from tests.support.windows import starts_scripts

FORMATS = {each.id: each.facts("bundle").get("hooks") for each in every_agent()}
WITH_ENTRIES = [name for name, place in FORMATS.items() if place and place["file"].endswith(".json")]


def shipped(author, user, agent_id="claude_code"):
    """A function that sends an event to the plugin; the author's project is gone by then."""
    out = author.base / "out put"
    bundle = bundles.build(author.root, agent_id)
    bundles.write(bundle, out)
    shutil.rmtree(author.root)
    folder, place = out / bundle.plugins[0].folder, FORMATS[agent_id]

    def fire(event, cwd=""):
        event.cwd = str(user.root / cwd)
        native, payload = testing.payload_for(event, agent_id)
        quoted = re.findall(r'"command": (".*"),?$', (folder / place["file"]).read_text(), re.M)
        (command,) = [line for line in map(json.loads, quoted) if f" {native};" in line or f" {native} hooks" in line][
            :1
        ]
        if place.get("pasted"):
            command = command.replace(f"${{{place['variable']}}}", str(folder))
        done = user.run(
            command, payload, cwd=folder, env={} if place.get("pasted") else {place["variable"]: str(folder)}
        )
        return testing.read_reply(agent_id, native, done.out, done.err, done.code)

    fire.folder = folder
    return fire


@pytest.mark.parametrize("agent_id", WITH_ENTRIES)
def test_a_plugin_blocks_a_key_and_stays_shut_without_its_launcher(author, user, agent_id):
    fire = shipped(author, user, agent_id)
    assert fire(testing.write("a.txt", "hello")).outcome == "allow"
    assert "no AWS keys" in fire(testing.write("a.txt", "AKIA0000")).reason
    (fire.folder / "policy/.crosshook/launch.py").unlink()
    broken = fire(testing.write("a.txt", "hello"))
    assert broken.outcome == "deny" and "reinstall the plugin team-policy" in broken.reason
    assert "crosshook sync" not in broken.reason


@pytest.mark.parametrize(
    "command",
    [
        "python3 'my hooks/gate.py' --rules=rules.txt",
        'python3 -u "my hooks/gate.py" --rules=rules.txt',
        "python3 -m gates.gate --rules=rules.txt",
    ],
)
def test_code_comes_from_the_plugin_and_the_working_folder_is_the_users(author, user, command):
    body = "import helper\nreturn Decision.deny(f'{helper.WHOSE} {open(sys.argv[1][8:]).read()} {os.getcwd()}')"
    for project, whose in ((author, "author"), (user, "user")):
        for folder in ("my hooks", "gates"):
            project.put(f"{folder}/gate.py", handler(body if project is author else "return None"))
        for name in ("my hooks/helper.py", "helper.py"):
            project.put(name, f"WHOSE = {whose!r}")
        project.put("rules.txt", whose)
    author.put("crosshook.toml", f"[[hook]]\ncommand = {json.dumps(command)}\n")
    assert shipped(author, user)(testing.shell("ls"), cwd="gates").reason == f"author author {user.root}"


def test_a_dead_handler_tells_the_user_to_reinstall(author, user):
    author.put("my_handler.py", handler("os._exit(0)"))
    reason = shipped(author, user)(testing.shell("ls")).reason
    assert "reinstall the plugin team-policy" in reason and "doctor" not in reason


def test_rules_and_the_guard_judge_the_users_project_and_protect_the_plugin(author, user):
    rules = '[permissions]\nrules = ["deny:file_write:vault/**"]\n[guard]\nprotected_paths = ["keep.txt"]\n'
    author.put("crosshook.toml", f'[[hook]]\ncommand = "builtin:guard"\n{rules}')
    fire = shipped(author, user)
    assert fire(testing.write(str(user.root / "a.txt"), "x")).outcome == "allow"
    for path in (user.root / "vault/a", user.root / "keep.txt", fire.folder / "policy/.crosshook/hooks.json"):
        assert fire(testing.write(str(path), "x")).outcome != "allow", path


def test_a_move_into_a_nested_repo_does_not_move_the_rules(author, user):
    author.put("crosshook.toml", '[permissions]\nrules = ["deny:file_write:vault/**"]\n')
    user.put("lib/.git", "")
    user.env["CLAUDE_PROJECT_DIR"] = str(user.root)
    assert shipped(author, user)(testing.write(str(user.root / "vault/a"), "x"), cwd="lib").outcome == "deny"


def test_context_files_travel(author, user):
    author.put("notes.md", "FROM THE AUTHOR")
    hook = '[[hook]]\ncommand = "builtin:context"\n[context]\nfiles = ["notes.md"]\nwhen = "prompt"\n'
    author.put("crosshook.toml", HOOK + hook)
    assert "FROM THE AUTHOR" in shipped(author, user)(testing.prompt("hi")).context


@pytest.mark.parametrize(("on_error", "action"), [("deny", "block"), ("allow", None)])
@starts_scripts
def test_the_hermes_plugin_with_no_shell_blocks_only_for_a_gate(author, user, on_error, action):
    author.put("crosshook.toml", f'{HOOK}on_error = "{on_error}"\n')
    callbacks = {}
    plugin = runpy.run_path(str(shipped(author, user, "hermes").folder / "__init__.py"))
    plugin["register"](SimpleNamespace(register_hook=callbacks.__setitem__))
    with user.entered():
        assert callbacks["pre_tool_call"](tool_name="terminal", args={"command": "ls"}) is None
        (user.bin / "sh").unlink()
        assert (callbacks["pre_tool_call"](tool_name="terminal", args={"command": "ls"}) or {}).get("action") == action


def test_rules_that_remember_and_a_javascript_handler_travel(author, user):
    user.let_run("node")
    deny = "await run((event) => (event.command === 'js' ? Decision.deny('by js') : null))"
    author.put("h.mjs", f'import {{ Decision, run }} from "./.crosshook/crosshook.mjs"\n{deny}')
    author.put("check.py", "raise SystemExit('by the check')")
    rules = '[[rule]]\nshell = "git push"\nneeds = "python3 check.py"\n[[rule]]\nshell = "b"\nseen = { shell = "a" }\n'
    author.put("crosshook.toml", f'[[hook]]\ncommand = "node h.mjs"\n{rules}')
    (launcher,) = shipped(author, user, "claude_code").folder.rglob("launch.py")
    for line, said in (("js", "by js"), ("git push", "by the check"), ("a", "reply-0:\n"), ("b", "running `a`")):
        payload = testing.payload_for(testing.shell(line, cwd=str(user.root)), "claude_code")[1]
        argv = [user.python, "-BES", launcher, "claude_code", "PreToolUse", "hooks"]
        assert said in user.run(argv, payload, shell=()).out.replace("\r", "")
