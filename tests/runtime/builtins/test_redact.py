import json
import os
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

import pytest

from crosshook import Decision, handle, testing
from crosshook.runtime.builtins import redact
from crosshook.runtime.engine.builtin import HookSetup
from tests.support.project import edit_the_runtime, handler

PAYLOADS = Path(__file__).parents[2] / "payloads"
KEY = "ghp_" + "a1" * 18
ENV = '\ufeffNODE_ENV=development\r\nexport DB_PASSWORD="hunter two"  # old\r\nURL=postgres://u:s3cretpw@db/x\r\nPORT=5432\r\n'


def shown(tmp_path, output, **table):
    setup = HookSetup(table, str(tmp_path), trial=True)
    decision = redact.handle(testing.shell("x", event="post_tool", output=output), setup)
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
    edit_the_runtime(project.root, "shown = hidden(output, setup.secrets)", "shown = 1 / 0")
    answer = project.fire("claude_code", testing.shell("env", event="post_tool", output="anything"))
    assert "withheld this output" in answer.decision.output


def test_each_of_several_keys_is_cut_out_whole(tmp_path):
    assert shown(tmp_path, f"one {KEY} two {KEY[:-1]}b three") == "one [redacted] two [redacted] three"


def test_a_value_that_holds_another_is_hidden_whole(tmp_path):
    (tmp_path / ".env").write_text("DB_PASSWORD=opensesame\nADMIN_PASSWORD=opensesame-and-more\n")
    assert shown(tmp_path, "opensesame-and-more, opensesame") == "[redacted], [redacted]"


def test_a_line_of_a_key_file_is_hidden_without_its_heading(tmp_path):
    line = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAAB"
    (tmp_path / "id_ed25519").write_text(f"-----BEGIN OPENSSH PRIVATE KEY-----\n{line}\n")
    assert shown(tmp_path, f"2: {line}") == "2: [redacted]"


RANDOM = "Hn4Rw8Tz1Kc6Yb3Pq9Vd"
LABELLED = """
DB_PASSWORD=§
export STRIPE_KEY="§"
./api/.env:3:ADMIN_TOKEN=§
aws_secret_access_key = §
  "clientSecret": "§",
    password: §
Authorization: Bearer §
cannot connect to postgres://app:§@db:5432/x
Server=db;User Id=sa;Password=§;Encrypt=true
GET /v1?api_key=§&page=2
TOKEN_GITHUB=§
""".strip().splitlines()
ORDINARY = """
image: postgres:16
from google.cloud import storage
export default function secretSanta() {}
POSTGRES_PASSWORD=postgres
API_KEY=your-api-key-here
TOKEN=${GITHUB_TOKEN}
SECRET_KEY=os.environ["SECRET_KEY"]
password = request.form.get("password2")
const token = await getAccessToken2FA(user)
token: OAuth2AccessTokenResponse
k1_key: zkvm.Secp256k1Pubkey,
--- PASS: TestNewConnSkipTLSVerify (0.00s)
const TOKEN_ADDRESS = "0x6B175474E89094C44Da98b954EedeAC495271d0F";
MAX_TOKENS=100000000
"cache_key": "3f8a9b2c1d4e5f60718293a4b5c6d7e8"
NEXT_PUBLIC_MAP_KEY=Pq9VdHn4Rw8Tz1Kc6Yb3
GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/app-3f8a9b2c.json
postgres://user:password@localhost/db
AKIAIOSFODNN7EXAMPLE ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
model claude-sonnet-4-5-20250929 in the inventory_app database, under the sunshine
"""


@pytest.mark.parametrize("line", LABELLED)
def test_a_label_gives_a_value_away(tmp_path, line):
    assert shown(tmp_path, line.replace("§", RANDOM)) == line.replace("§", "[redacted]")


def test_code_placeholders_and_words_stay_whatever_the_env_file_holds(tmp_path):
    (tmp_path / ".env").write_text(
        "POSTGRES_PASSWORD=postgres\nSECRET_KEY=secret\nAUTH_PROVIDER=google\nCACHE_KEY_PREFIX=default\n"
        "MODEL=claude-sonnet-4-5-20250929\nDB_USER=inventory_app\nDB_PASS=inventory_app\nSMTP_PASS=sunshine\n"
    )
    (tmp_path / "account.json").write_text('{"password": "under the sunshine"}')
    assert shown(tmp_path, ORDINARY) is None
    assert shown(tmp_path, "SMTP_PASS: sunshine") == "SMTP_PASS: [redacted]"


@pytest.mark.parametrize("value", ["correcthorse", "$uperS3cret99", "/JalrXUtnFEMIK7MDENGbPxRfiCYzq81", 'a"b@c d9#zq'])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_real_value_is_hidden_in_each_usual_form(tmp_path, value, encoding):
    (tmp_path / "a/b/c/d").mkdir(parents=True)
    (tmp_path / "a/b/c/d/.ENV").write_text(f"SENTRY_DSN=\n\nDB_PASSWORD='{value}'\n", encoding)
    forms = [value, json.dumps(value)[1:-1], quote(value, safe=""), b64encode(value.encode()).decode()]
    assert shown(tmp_path, " | ".join(forms)) == " | ".join(["[redacted]"] * 4)


def test_the_environment_counts_by_name(tmp_path, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", RANDOM)
    monkeypatch.setenv("TERM_SESSION_ID", RANDOM[::-1])
    assert shown(tmp_path, f"{RANDOM} {RANDOM[::-1]}") == f"[redacted] {RANDOM[::-1]}"


def test_a_secret_file_that_comes_later_is_found(project):
    project.cli("install", "claude_code", "builtin:redact")
    project.put("api/app.py", "")
    os.utime(project.root / "api", (1, 1))
    event = testing.shell("x", event="post_tool", output=RANDOM)
    assert project.fire("claude_code", event).outcome == "allow"
    project.put("api/.env", f"API_KEY={RANDOM}\n")
    assert project.fire("claude_code", event).decision.output == "[redacted]"


def test_the_marker_is_not_written_back_in_place_of_a_value(project):
    def outcome(tool, **arguments):
        call = {"tool_name": tool, "tool_input": {"file_path": str(project.root / "tool.json"), **arguments}}
        return project.send("claude_code", "PreToolUse", {"hook_event_name": "PreToolUse", **call}).outcome

    project.cli("install", "claude_code", "builtin:redact")
    project.put("tool.json", f'{{"model": "small", "apiKey": "{RANDOM}"}}')
    seen = '{"model": "large", "apiKey": "[redacted]"}'
    assert outcome("Write", content=seen) == "deny"
    assert outcome("Edit", old_string='"apiKey": "[redacted]"', new_string="") == "deny"
    assert outcome("Bash", command=f"cat > {project.root.as_posix()}/tool.json <<'E'\n{seen}\nE") == "deny"
    assert outcome("Write", file_path=str(project.root / ".env.local"), content="API_KEY=[redacted]") == "deny"
    assert outcome("Edit", old_string="small", new_string="large") == "allow"
    assert outcome("Edit", old_string="small", new_string="[redacted]") == "allow"
    assert outcome("Write", file_path=str(project.root / "notes.md"), content=seen) == "allow"
    moved = {"file_path": str(project.root / "new.js"), "content": 'const apiKey = "[redacted]"'}
    assert outcome("Write", **moved) == "allow"
    shows = {
        "tool_name": "Bash",
        "tool_input": {"command": "x"},
        "tool_response": {"stdout": project.read("tool.json")},
    }
    project.send("claude_code", "PostToolUse", {"hook_event_name": "PostToolUse", **shows})
    assert outcome("Write", **moved) == "deny"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("secrets.yaml", "api_keys:\n  - §\nregion: eu-west-1\n"),
        ("credentials.toml", "[live]\nstripe = '§'\nregion = 'eu-west-1'\n"),
        (".env", "MYSQL_DSN=app:§@tcp(localhost:3306)/app"),
        (".env", "APP_KEY=base64:§"),
        (".env", "# OLD_PASSWORD=§"),
        (".netrc", "machine a login b password §"),
    ],
)
def test_a_value_is_found_wherever_its_file_has_it(tmp_path, name, text):
    (tmp_path / name).write_text(text.replace("§", "hunter2Blue"), "utf-8")
    assert shown(tmp_path, "hunter2Blue eu-west-1") == "[redacted] eu-west-1"
