"""Each agent's own form of a rule, and the traps on the way there."""

import ast
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook.editing import parse_data
from crosshook.permissions import parse_rules, render
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.rules.permissions import ACTIONS, CAPABILITIES


def placed(agent, *rules, **options):
    return render(agent, rules, **{"user": True, **options}).placements[0]


def values(agent, rule, **options):
    return [entry.keys[-1] if entry.member else entry.value for entry in placed(agent, rule, **options).entries]


def test_every_agent_is_rendered_or_has_one_of_three_reasons():
    def kind(placement):
        return "rendered" if placement.native else placement.reason.partition(":")[0]

    assert Counter(kind(placed(agent, "deny:shell:curl *")) for agent in agent_ids()) == {
        "rendered": 12,
        "it has no such rule": 11,
        "it has a model we have not read": 4,
        "nothing established": 2,
    }


@pytest.mark.parametrize(
    ("agent", "rule", "expected"),
    [
        ("claude_code", "allow:file_write:src/**", ["Edit(/src/**)"]),
        ("claude_code", "deny:file_read:/etc/a", ["Read(//etc/a)", "Read(/etc/a)"]),
        ("claude_code", "deny:network_fetch:a.example", ["WebFetch(domain:a.example)", "WebFetch(domain:*.a.example)"]),
        ("claude_code", "deny:file_write", ["Edit", "Write", "NotebookEdit"]),
        ("claude_code", "ask:mcp:hub/drop", ["mcp__hub__drop"]),
        ("cursor", "deny:shell:git push *", ["Shell(git:push)", "Shell(git:push *)"]),
        ("devin", "deny:shell:curl *", ["Exec(curl)"]),
        ("droid", "allow:shell:npm test *", ["npm test"]),
        ("grok", "deny:file_read:.env", ["Read(**/.env)", "Read(**/.env/**)"]),
        ("opencode", "allow:file_write:src/**", ["src/*"]),
        ("vscode_copilot", "allow:shell:./a.sh *", [r"/^\.\/a\.sh(?:\s.*|)$/"]),
        ("crush", "deny:shell", ["bash"]),
    ],
)
def test_native_forms(agent, rule, expected):
    assert values(agent, rule, user=False) == expected


NEVER = {
    "deny:shell:curl *": "vscode_copilot windsurf junie kimi_code goose crush",
    "allow:shell:npm test": "codex_cli grok devin antigravity droid qwen_code junie windsurf cursor crush",
    "allow:shell:python -m pytest *": "droid codex_cli antigravity",
    "allow:mcp": "claude_code opencode",
    "allow:file_write:src/*.py": "opencode gemini_cli antigravity zed",
    "allow:network_fetch:*.a.example": "qwen_code grok antigravity gemini_cli opencode",
    "ask:shell:git push *": "cursor hermes",
    "deny:shell:git * --force": "codex_cli devin droid antigravity",
    "allow:shell:npm run test:*": "claude_code qwen_code",
    "deny:shell:curl * | sh": " ".join(agent_ids()),
    "deny:mcp:my_hub": "gemini_cli",
    "deny:file_read:~/.ssh": "grok opencode zed",
}


@pytest.mark.parametrize("rule", NEVER)
def test_what_would_be_void_or_wider_is_refused_with_a_reason(rule):
    assert [agent for agent in NEVER[rule].split() if not placed(agent, rule).reason] == []


def test_droids_deny_is_its_blocklist():
    assert placed("droid", "deny:shell:curl *").entries[0].keys == ("commandBlocklist",)


@pytest.mark.parametrize("agent", ["gemini_cli", "zed", "hermes", "antigravity"])
def test_home_only_rules_are_never_put_in_a_project(agent):
    assert placed(agent, "deny:shell:curl *").native
    assert "--user" in placed(agent, "deny:shell:curl *", user=False).reason


def test_an_allow_is_withheld_while_its_exception_would_not_hold():
    rules = ("allow:shell:git *", "deny:shell:git push *")
    assert "deny:shell:git push *" in placed("vscode_copilot", *rules).reason
    assert placed("vscode_copilot", *rules, backstop=["shell"]).native
    assert placed("vscode_copilot", "allow:shell:npm *", rules[1]).native
    assert not placed("devin", "allow:shell:git log *", "ask:shell:git *").native


def test_zeds_expressions_are_anchored_and_escaped():
    [shell] = values("zed", "allow:shell:a.b [c] *")
    assert [bool(re.search(shell["pattern"], line)) for line in ("a.b [c] d", "x a.b [c]", "axb c")] == [1, 0, 0]
    [fetch] = values("zed", "allow:network_fetch:a.example")
    urls = ("https://b.a.example/c", "https://a.example.test", "https://a.example:1@b.test")
    assert [bool(re.search(fetch["pattern"], url)) for url in urls] == [1, 0, 0]


def bash_table(**keys):
    return {"permission": {"bash": {key.replace("_", " ").replace("X", "*"): value for key, value in keys.items()}}}


def test_opencode_never_loosens_the_users_own_key():
    theirs = bash_table(X="ask", git_push_X="deny")
    assert "loosen" in placed("opencode", "allow:shell:git *", settings=theirs).reason
    assert "loosen" in placed("opencode", "allow:shell", settings=theirs).reason
    assert placed("opencode", "allow:shell:npm *", settings=theirs).native


def test_opencodes_deny_is_not_hidden_behind_the_users_twin():
    assert "curl **" in values("opencode", "deny:shell:curl *", settings=bash_table(curl_X="deny", X="allow"))
    assert values("opencode", "deny:shell:curl *", settings=bash_table(curl_X="allow")) == ["curl", "curl **"]
    assert not placed("opencode", "deny:shell", settings={"permission": {"bash": {}, "*": "allow"}}).native


def leaves(value):
    if isinstance(value, dict):
        return [*value, *leaves(list(value.values()))]
    return [leaf for inner in value for leaf in leaves(inner)] if isinstance(value, list) else [value]


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(ACTIONS),
    st.sampled_from(["shell", "shell", *CAPABILITIES]),
    st.lists(st.sampled_from([*"a*/ \"'\\\n[]{(?é#😀\x7f", "a", " *", '"a b"']), max_size=5).map("".join),
)
def test_any_pattern_stays_text_in_every_file(action, capability, pattern):
    try:
        rules = parse_rules([f"{action}:{capability}:a{pattern}"])
    except CrosshookError:
        return
    for agent in agent_ids():
        found = render(agent, rules, user=True)
        [placement], text = found.placements, found.fragment()
        assert placement.native != bool(placement.reason)
        if text and found.file.suffix == ".rules":
            [call] = ast.parse(text).body
            assert ast.literal_eval(call.value.keywords[2].value).endswith(str(rules[0]))
        elif text:
            data = parse_data(text.encode(), found.file)
            for entry in placement.entries:
                assert (
                    set(leaves([*entry.keys, entry.value])) <= set(leaves(data))
                    if entry.keys
                    else len(data["rule"]) == 1
                )
                for regex in (
                    data["rule"][0].get(key, "") for key in ("commandRegex", "argsPattern") if not entry.keys
                ):
                    re.compile(regex)
                    assert not re.search(r"(?<!\\)\)[*+?{]", regex), "Gemini CLI skips a repeated group"
