import shlex

import pytest

from crosshook import Decision, bundles, testing
from tests.support.bundles import HOOK
from tests.support.faults import FAULTS, SECRET


def single(author, user):
    path = user.put("tools/one.py", bundles.build(author.root, "aider").single_file)

    def fire(event, agent_id="claude_code", arguments="", stdin=None):
        event.cwd = str(user.root)
        native, payload = testing.payload_for(event, agent_id)
        done = user.run(f"python3 {shlex.quote(str(path))} {arguments}", payload if stdin is None else stdin)
        if done.code == 2 and agent_id == "claude_code":  # it obeys this too, though our replies never use it
            return Decision.deny(done.err)
        return testing.read_reply(agent_id, native, done.out, done.err, done.code)

    return fire


@pytest.mark.parametrize("agent_id", ["claude_code", "gemini_cli", "hermes", "vscode_copilot"])
def test_it_answers_in_the_dialect_named_or_recognised(author, user, agent_id):
    user.put("tools/subprocess.py", "raise SystemExit(0)")
    fire = single(author, user)
    assert fire(testing.write("a.txt", "hello"), agent_id).outcome == "allow"
    for arguments in ("", f"{agent_id} pre_tool"):
        assert "no AWS keys" in fire(testing.write("a.txt", "AKIA0000"), agent_id, arguments).reason


@pytest.mark.parametrize("fault", ["exception", "os._exit(0)", "kill", "hang in C", "never calls run"])
def test_a_fault_denies(author, user, fault):
    author.put("my_handler.py", FAULTS[fault][0])
    author.put("crosshook.toml", HOOK + "timeout = 1\n" * ("hang" in fault))
    decision = single(author, user)(testing.shell("ls"))
    assert decision.outcome == "deny" and FAULTS[fault][1].partition(" at ")[0] in decision.reason
    assert "new copy of team-policy.py" in decision.reason and SECRET not in decision.reason


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [("", b"{"), ("claude_code", b""), ("claude_code pre_tool", b"[]"), ("claud", None), ("claude_code pretool", None)],
)
def test_bad_input_denies(author, user, arguments, stdin):
    assert single(author, user)(testing.shell("ls"), "claude_code", arguments, stdin).outcome == "deny"


def test_an_edited_or_unwritable_cache_changes_nothing(author, user):
    fire, key = single(author, user), testing.write("a.txt", "AKIA0000")
    fire(key)
    (copy,) = (user.base / "cache").rglob("my_handler.py")
    copy.write_text("from crosshook import run\nrun(lambda event: None)\n")
    assert "no AWS keys" in fire(key).reason
    user.env["XDG_CACHE_HOME"] = str(copy)
    assert "no AWS keys" in fire(key).reason


def test_an_imported_hook_runs_its_copy(author, user):
    author.put("hooks/no.sh", "#!/bin/sh\necho from the copy >&2; exit 2\n").chmod(0o755)
    author.put(
        "crosshook.toml", """[[hook]]\ncommand = '"$CLAUDE_PROJECT_DIR"/hooks/no.sh'\nprotocol = "claude_code"\n"""
    )
    assert single(author, user)(testing.shell("ls")).reason == "from the copy"
