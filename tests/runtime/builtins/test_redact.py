import json
from pathlib import Path

import pytest

from crosshook import Decision, handle, testing
from crosshook.runtime.builtins import redact
from crosshook.runtime.engine.builtin import HookSetup
from tests.support.project import handler

PAYLOADS = Path(__file__).parents[2] / "payloads"
KEY = "ghp_" + "a1" * 18
ENV = '\ufeffNODE_ENV=development\r\nexport DB_PASSWORD="hunter two"  # old\r\nURL=postgres://u:s3cretpw@db/x\r\nPORT=5432\r\n'


def shown(tmp_path, output, **table):
    decision = redact.handle(testing.shell("x", event="post_tool", output=output), HookSetup(table, str(tmp_path)))
    return decision and decision.output


def test_keys_and_the_projects_own_values_are_hidden_and_ordinary_words_are_not(tmp_path):
    (tmp_path / "api").mkdir()
    (tmp_path / "api/.env.local").write_text(ENV, "utf-8")
    (tmp_path / ".env.example").write_text("API_KEY=changeme")
    assert shown(tmp_path, f"development 5432 changeme {KEY}; hunter two; s3cretpw") == (
        "development 5432 changeme [redacted]; [redacted]; [redacted]"
    )
    assert shown(tmp_path, 'password = "in source code"') is None


@pytest.mark.parametrize("name", ["MNEMONIC", "SEED_PHRASE", "ADMIN_JWT", "COOKIE", "DB_PW", "SLACK_WEBHOOK_URL"])
def test_a_value_in_plain_words_is_hidden_by_its_name(tmp_path, name):
    (tmp_path / ".env").write_text(f"{name}=open sesame\nCOOKIE_DOMAIN=localhost\nSESSION_STORE=database\n")
    assert shown(tmp_path, "open sesame localhost database") == "[redacted] localhost database"


def test_secret_paths_count_too(tmp_path):
    (tmp_path / "vault.json").write_text('{\n  "token": "opensesame",\n  "name": "production"\n}')
    assert shown(tmp_path, "opensesame production") is None
    assert shown(tmp_path, "opensesame production", secret_paths=["vault.json"]) == "[redacted] production"


@pytest.mark.parametrize("sample", sorted((PAYLOADS / "claude_code").glob("PostToolUse.*")), ids=lambda path: path.stem)
def test_claude_gets_the_new_output_in_the_old_ones_shape(sample):
    old = json.loads(sample.read_text())["tool_response"]
    reply = handle(sample.read_bytes(), lambda event: Decision.transform(output="NEW"))
    new = json.loads(reply.stdout)["hookSpecificOutput"]["updatedToolOutput"]
    assert type(new) is type(old) and "NEW" in json.dumps(new)
    assert not isinstance(old, dict) or new.keys() >= old.keys()


def test_an_agent_that_cannot_replace_output_says_so(project):
    assert "builtin:redact hides nothing" in project.cli("install", "droid", "builtin:redact").out
    answer = project.fire("droid", testing.shell("env", event="post_tool", output=KEY))
    assert "cannot replace this output" in answer.out + answer.err
    assert KEY not in answer.out + answer.err


def test_feedback_from_another_hook_does_not_undo_a_redaction(project):
    project.cli("install", "codex_cli", "builtin:redact")
    project.install("codex_cli", handler("return Decision.deny('lint failed')"), "--events", "post_tool")
    answer = project.fire("codex_cli", testing.shell("env", event="post_tool", output=f"a {KEY}"))
    assert json.loads(answer.out)["reason"] == "a [redacted]\n\nlint failed"


def test_a_redaction_that_breaks_withholds_the_output(project):
    project.cli("install", "claude_code", "builtin:redact")
    runtime = project.read(".crosshook/crosshook.py")
    project.put(".crosshook/crosshook.py", runtime.replace("#     shown = output\n", "#     shown = 1 / 0\n"))
    answer = project.fire("claude_code", testing.shell("env", event="post_tool", output="anything"))
    assert "withheld this output" in answer.decision.output


def test_install_says_where_a_failed_calls_output_gets_through(project):
    assert "cannot hide a failed call's output" in project.cli("install", "claude_code", "builtin:redact").out


def test_each_of_several_keys_is_cut_out_whole(tmp_path):
    assert shown(tmp_path, f"one {KEY} two {KEY[:-1]}b three") == "one [redacted] two [redacted] three"


def test_a_value_that_holds_another_is_hidden_whole(tmp_path):
    (tmp_path / ".env").write_text("DB_PASSWORD=opensesame\nADMIN_PASSWORD=opensesame-and-more\n")
    assert shown(tmp_path, "opensesame-and-more, opensesame") == "[redacted], [redacted]"


def test_a_line_of_a_key_file_is_hidden_without_its_heading(tmp_path):
    line = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAAB"
    (tmp_path / "id_ed25519").write_text(f"-----BEGIN OPENSSH PRIVATE KEY-----\n{line}\n")
    assert shown(tmp_path, f"2: {line}") == "2: [redacted]"
