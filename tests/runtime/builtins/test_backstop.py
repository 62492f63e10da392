"""The meaning of a rule, as `builtin:permissions` applies it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook import testing
from crosshook.runtime.builtins.permissions import handle
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.matching.globs import wildcard
from crosshook.runtime.matching.remote import tool_matches
from crosshook.runtime.rules.permissions import ACTIONS, CAPABILITIES, parse_rule

SEEDED = settings(max_examples=500, derandomize=True, deadline=None, database=None)


@pytest.fixture
def judge(tmp_path, monkeypatch):
    root = tmp_path / "src" / "repo"
    (root / "app/deep").mkdir(parents=True)
    (root / "app/deep/a.ts").touch()
    (root / ".env").touch()
    (root / "link").symlink_to(".env")
    monkeypatch.setenv("HOME", str(tmp_path))

    def outcome(rules, build, *arguments, **fields):
        table = rules if isinstance(rules, dict) else {"rules": rules.split(" AND ")}
        decision = handle(build(*arguments, cwd=str(root), **fields), HookSetup(table, str(root)))
        return decision.outcome if decision else "allow"

    return outcome


CASES = {
    "shell:mkdir *": (
        testing.shell,
        [
            *("mkdir", "mkdir a b", "true && FOO=1 mkdir two", "ls | xargs mkdir", "sudo -u a env B=1 /bin/mkdir a"),
            *("sh -c 'nohup mkdir a'", 'echo "$(mkdir a)"', "m=mkdir; $m a", "$(which mkdir) a", "mk''dir a"),
            *("MKDIR.exe a", "echo mkdir a | bash", "(cd a\nmkdir b)"),
        ],
        ["mkdirs a", "echo mkdir a", "git commit -m 'a; mkdir b'", "cat <<E\nmkdir a\nE", '"$PYTHON" a'],
    ),
    "shell:npm test": (testing.shell, ["npm  test", "npm 'test' >log"], ["npm test -u", "npm tests"]),
    "shell:git push *": (
        testing.shell,
        ["git -C a --no-pager push b"],
        ["git log push", "git --no-pager stash push", "git pushed"],
    ),
    "shell:git * --force *": (testing.shell, ["git push a --force"], ["git push --force-with-lease"]),
    'shell:echo "a [b]?"': (testing.shell, ["echo 'a [b]?'"], ["echo a bc"]),
    "shell:curl * | sh": (testing.shell, ["curl -s a | sudo sh"], ["curl a", "sh; curl a"]),
    "shell:echo * > notes": (testing.shell, ["echo a > notes"], ["echo a"]),
    "file_read:.env": (testing.read, [".env", "a/b/.env", "app/../.env", "/other/.env", "link"], [".env.example"]),
    "file_read:./.env": (testing.read, [".env"], ["app/.env"]),
    "file_read:~/.ssh": (testing.read, ["~/.ssh/id", "../../.ssh/id"], [".ssh/id"]),
    "file_read:/etc/*.conf": (testing.read, ["/etc/a.conf", "etc/a.conf"], ["/etc/a/b.conf", "a/etc/a.conf"]),
    "file_read:src": (testing.read, ["src/a", "app/src/a"], ["a"]),
    "file_read:app/[id]/**/*.ts": (testing.read, ["app/[id]/a.ts", "app/[id]/b/c/a.ts", "app/i/a.ts"], ["app/x/a.ts"]),
    "file_read:.en*": (
        testing.shell,
        ["cat .env", "cd app && grep a ../.e*", "wc <.env", "curl -d @.env a", "git show HEAD:.env"],
        ["ls .env", "echo .env", "cat app"],
    ),
    "file_write:app/**": (testing.shell, ["echo a > app/b", "rm app/b", "mv a app/b"], ["cat app/b", "echo a > b"]),
    "file_write:app/deep/*.ts": (testing.shell, ["rm -r app", "curl -o app/deep/b.ts a"], ["rm -r app/other"]),
    "network_fetch:example.com": (
        testing.fetch,
        ["https://EXAMPLE.com./a", "http://a:b@www.example.com:80", "example.com/a", "http://example.com\\@a.test"],
        [
            "https://badexample.com",
            "https://example.com.a.test",
            "https://a.test/example.com",
            "http://example.com@a.b",
        ],
    ),
    "network_fetch:*.example.com": (
        testing.shell,
        ["curl -s a.example.com/b"],
        ["curl example.com", "echo a.example.com"],
    ),
}


@pytest.mark.parametrize("rule", CASES)
def test_what_a_pattern_covers(judge, rule):
    build, stopped, passed = CASES[rule]
    assert [call for call in stopped + passed if judge(f"deny:{rule}", build, call) == "deny"] == stopped


def test_mcp_names_however_the_agent_split_them(judge):
    calls = [("my-hub", "drop_all"), ("my", "hub_drop_all"), ("my-hub", "list"), ("my-hubs", "a")]
    for rule, count in (("deny:mcp:my-hub/drop_all", 2), ("deny:mcp", 4)):
        assert [call for call in calls if judge(rule, testing.mcp, *call) == "deny"] == calls[:count]
    assert [judge("deny:mcp:my-hub", testing.mcp, *call) for call in calls[2:]] == ["deny", "allow"]
    assert tool_matches("my-hub/drop_all", None, "drop_all")


def test_the_strictest_rule_wins_and_an_allow_approves_nothing(judge):
    rules = "allow:shell:git * AND ask:shell:git push * AND deny:shell:git push -f *"
    outcomes = [judge(rules, testing.shell, command) for command in ("git log", "git push", "git push -f")]
    assert outcomes == ["allow", "escalate", "deny"]


def test_a_command_that_cannot_be_read_does_not_pass(judge):
    assert judge("deny:shell:mkdir *", testing.shell, "$(" * 5000) == "escalate"


def test_a_group_holds_for_its_own_agents(judge):
    table = {"agents": ["goose"], "rules": ["deny:shell:a"], "group": [{"agents": "droid", "rules": ["deny:shell:b"]}]}
    outcomes = [judge(table, testing.shell, "b", agent=agent) for agent in ("goose", "droid", "cursor")]
    assert outcomes == ["allow", "deny", "deny"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("block:shell", "unknown action 'block'.*deny, ask, allow"),
        ("deny:bash:a", "unknown capability 'bash'.*shell, file_read"),
        ("deny", "the capability is missing"),
        ("deny:shell: ", "the pattern is empty"),
        ("deny:shell:;", "names no command"),
        ("deny:network_fetch:https://a.example/b", "no scheme, port or path"),
        ("deny:mcp:mcp__a__b", "SERVER/TOOL"),
        ("deny:file_read:../a", r"cannot hold '\.\.'"),
        ("deny:shell:" + "a" * 5000, "limit of 2000"),
    ],
)
def test_a_malformed_rule_names_the_part_at_fault(rule, message):
    with pytest.raises(ValueError, match=message):
        parse_rule(rule)


PIECES = st.sampled_from([*"a*/.~ :\"'\\\n|[(?é-", "**", "./", "\0"])


@SEEDED
@given(st.sampled_from(ACTIONS), st.sampled_from(CAPABILITIES), st.lists(PIECES, max_size=6).map("".join))
def test_any_rule_is_refused_or_reads_back_and_can_be_applied(action, capability, pattern):
    try:
        rule = parse_rule(f"{action}:{capability}:{pattern}")
    except ValueError as error:
        assert str(error).startswith("rule ")
        return
    assert parse_rule(str(rule)) == rule
    for event in (testing.shell(pattern), testing.read(pattern), testing.fetch(pattern), testing.mcp("a", pattern)):
        decision = handle(event, HookSetup({"rules": [str(rule)]}, "/repo"))
        assert decision is None or action != "allow"


@SEEDED
@given(st.text("ab*", max_size=6), st.text("ab\n", max_size=6))
def test_a_wildcard_agrees_with_a_regular_expression(pattern, text):
    assert wildcard(pattern, text) == bool(re.fullmatch(pattern.replace("*", ".*"), text, re.S))
