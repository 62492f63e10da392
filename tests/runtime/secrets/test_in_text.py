import pytest

from crosshook.runtime.secrets.in_text import find, redact

# Joined here so that no scanner takes this file for a leak.
KEYS = [
    "AKIA" + "A1B2" * 4,
    "ghp_" + "a1" * 18,
    "github_pat_" + "a1_" * 20,
    "glpat-" + "x1" * 10,
    "sk-ant-" + "api03-" + "x" * 40,
    "sk-" + "a1" * 24,
    "sk_live_" + "a1" * 12,
    "xoxb-" + "12-ab" * 5,
    "AIza" + "b" * 35,
    "npm_" + "c" * 36,
    "eyJ" + "a" * 12 + ".eyJ" + "b" * 12 + "." + "c" * 12,
    "-----BEGIN RSA " + "PRIVATE KEY-----\nProc-Type: 4\nabc\n-----END RSA " + "PRIVATE KEY-----",
]


@pytest.mark.parametrize("key", KEYS)
def test_a_known_format_is_found_anywhere(key):
    assert [redact(f"x{edge}{key}") for edge in ("\\n", "%3D")] == ["x\\n[redacted]", "x%3D[redacted]"]
    assert redact(f"é İ ({key}) after") == "é İ ([redacted]) after"
    assert [secret.certain for secret in find(f"TOKEN={key}")] == [True]


@pytest.mark.parametrize(
    "form",
    [
        "psql postgres://me:{}@db/app",
        "curl -H 'Authorization: Bearer {}' x",
        "curl -u me:{} x",
        "tool --password {} x",
        "tool --db-password={} x",
        "mysql -u root -p{} app",
        "GITHUB_TOKEN={} gh pr list",
        "export AWS_SECRET_ACCESS_KEY='{}'",
        '{{"api_key": "{}"}}',
        "password: {}",
        "aws configure set aws_secret_access_key {}",
        "OPENAI_KEY={} run",
        "SECRET_KEY_BASE={} run",
        "PASS={} run",
        "curl 'https://example.com/?a=1&sig={}'",
        "echo {} | docker login --password-stdin",
        "gh secret set FOO --body {}",
        "redis-cli -a {} ping",
        "curl -H 'Cookie: {}' x",
    ],
)
def test_a_labelled_value_is_redacted_and_the_rest_kept(form):
    assert redact(form.format("hunter2")) == form.format("[redacted]")
    assert redact(form.format("[redacted]")) == form.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "pytest -q",
        "TOKEN=$GITHUB_TOKEN make",
        'curl -H "Authorization: Bearer ${TOKEN}" https://example.com:8080/a@b',
        "git checkout task-abcdefghijklmnopqrstuvwxyz",
        "if token == other: max_tokens=5",
        "git clone ssh://git@example.com/x",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
