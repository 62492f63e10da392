"""Whatever a file of the user's holds, its reader gives a value or an error of ours."""

import contextlib
import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook.adapters.registry import agent, every_agent
from crosshook.config import Scope, resolve
from crosshook.config.hooks import protocols
from crosshook.config.imports.entries import entries_in, table_of
from crosshook.config.imports.hooks import _free_name
from crosshook.config.imports.twins import are_twins
from crosshook.config.loading import parse
from crosshook.editing.conflicts import Ancestor, settled
from crosshook.editing.front_matter import split_front_matter, words_in
from crosshook.editing.ledger import Record
from crosshook.editing.meaning import meaning
from crosshook.editing.sides import first_marker, sides
from crosshook.editing.text import Flaw
from crosshook.editing.toml_syntax import _inline
from crosshook.outputs.parts.files import form_of
from crosshook.outputs.parts.prompts import from_usual, to_usual
from crosshook.outputs.parts.server_entries import travelling
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.script_answers import script_answer
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.failure import Failure
from crosshook.runtime.matching.paths import PathList
from tests.support.mangling import ODD, mangled

SEEDED = settings(derandomize=True, database=None, max_examples=60, deadline=None)


def texts(pieces):
    return st.lists(st.sampled_from([*pieces, "\n", "\n", " ", "\r\n"]) | st.text(max_size=2), max_size=14).map("".join)


@pytest.mark.parametrize("owner", sorted(protocols()))
def test_any_hook_entry_is_taken_or_left_with_a_reason(owner):
    each = agent(owner)
    native = each.dialect.natives("pre_tool")[0]
    body = {"type": "command", "command": "./a.sh", each.entry.get("timeout_key", "timeout"): 5}
    item = {"matcher": "Bash", "hooks": [body]} if each.groups_hooks(native) else {"matcher": "Bash", **body}
    for data in mangled({"hooks": {native: [item]}}, [*ODD, 10**400]):
        for entry in entries_in(owner, Path("hooks.json"), data, ("hooks",)):
            assert str(entry)
            with contextlib.suppress(CrosshookError):
                table = table_of(entry)
                assert table["timeout"] > 0 and are_twins(entry, entry) and _free_name(table, set())


RULES = ["Bash(git push:*)", "Read(./.env)", "WebFetch(domain:a.example)", "mcp__a__b"]
PERMISSIONS = {
    "permissions": {"deny": RULES, "allowed_tools": ["view"]},
    "permission": {
        "bash": {"rm *": "deny"},
        "edit": "ask",
        "deny": RULES[:1],
        "rules": [{"action": "deny", "tool": "bash", "pattern": "a"}],
    },
    "tools": {"allowed": RULES[:1], "exclude": RULES[:1]},
    "options": {"disabled_tools": ["bash"]},
    "commandDenylist": ["rm"],
    "chat.tools.terminal.autoApprove": {"rm": False},
}
READERS = [each.id for each in every_agent() if hasattr(each.code("permissions"), "read")]


@pytest.mark.parametrize("owner", READERS)
def test_any_permission_settings_are_read(owner):
    for data in mangled(PERMISSIONS):
        with contextlib.suppress(CrosshookError):
            assert all(one.text is not None for one in agent(owner).code("permissions").read(data | {"text": ""}))


@SEEDED
@given(texts(["Bash(", "Read(", "Shell(", "mcp__", "(", ")", ":*", "*", "/", "//", "~", ":", "domain:", "\\", "a"]))
def test_any_permission_rule_is_read(text):
    [found] = agent("claude_code").code("permissions").read({"permissions": {"deny": [text]}})
    assert found.action == "deny" and (found.rule or found.why)


@SEEDED
@given(
    texts(["prefix_rule(", "pattern=", "decision=", '"forbidden"', '["git"]', "[", "]", ")", ",", "{", "}", "\0", "1"])
)
def test_any_codex_rules_file_is_read(text):
    with contextlib.suppress(CrosshookError):
        list(agent("codex_cli").code("permissions").read({"text": f"prefix_rule({text})"}))


@pytest.mark.parametrize("owner", ["claude_code", "codex_cli", "gemini_cli", "opencode", "vscode_copilot"])
def test_any_server_travels_or_is_left_with_a_reason(owner):
    form = form_of(agent(owner), "mcp")
    local = {"type": "stdio", "command": "a", "args": ["b"], form.get("env_key", "env"): {"A": "b"}, "timeout": 1}
    remote = {"url": "https://a.example", form.get("headers_key", "headers"): {"A": "b"}}
    for entry in (*mangled(local), *mangled(remote)):
        with contextlib.suppress(CrosshookError):
            assert travelling("a", entry, form, {"kind": "mcp", "agents": ()}, []).name == "a"


FRONT = [
    "---\n",
    "a:",
    "b: ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    '"',
    "'",
    "*",
    "&x",
    "*x",
    "!!",
    "|",
    "#",
    "? ",
    "2026-13-45",
    "```json\n",
    "```",
]


@SEEDED
@given(texts(FRONT), texts(FRONT))
def test_any_front_matter_is_read_and_has_a_meaning(front, body):
    text = f"---\n{front}\n---\n{body}"
    keys, _ = split_front_matter(text)
    assert all(isinstance(key, str) and all(words_in(value)) for key, value in keys.items())
    for name in ("a.md", "a.mdc", "a.yaml", "a.toml", "a.json"):
        assert meaning(text.encode(), Path(name))


@SEEDED
@given(texts(["$ARGUMENTS", "[", "]", "$1", "9" * 5000, "!`", "`", "```", "{{args}}", "!{", "}", "$"]))
def test_any_command_text_is_adapted(text):
    for owner in ("gemini_cli", "opencode", "cursor"):
        form = form_of(agent(owner), "command")
        assert isinstance(from_usual(to_usual(text, form), form, []), str)


VALUES = st.recursive(
    st.sampled_from([1, "a", None, True]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner, max_size=2),
    max_leaves=4,
)
TABLES = st.dictionaries(st.sampled_from("ab"), VALUES, max_size=2).map(
    lambda value: json.dumps(value, indent=1) + "\n"
)


@SEEDED
@given(TABLES, TABLES, TABLES)
def test_a_conflict_that_one_side_caused_is_settled_its_way_and_any_other_is_valid_or_refused(base, here, there):
    def merged(here, there):
        text = f"<<<<<<< a\n{here}=======\n{there}>>>>>>> b\n"
        assert sides(text) == (here, there, None)
        return json.loads(settled(Path("a.json"), text.encode(), Record(), Ancestor(base.encode())))

    assert merged(here, base) == json.loads(here)
    with contextlib.suppress(Flaw):
        assert merged(base, there) == json.loads(there)
    with contextlib.suppress(Flaw):
        merged(here, there)


CONFIG = """
folders = ["packages/*"]
rule = [
    {name = "a", shell = ["npm *"], except = "npm view *", branch = "main", rewrite = "pnpm {args}", paths = ["a/**"]},
    {write = "src/**", content = "x", exists = true, action = "ask"},
    {after_write = "*.py", run = "ruff {files}"},
    {prompt = "x"}, {fetch = "a.example"}, {mcp = "a/b"},
]
hook = [{command = "./a.sh", protocol = "claude_code", matcher = "Bash", events = ["PreToolUse"], paths = ["a"]}]
"""


def test_any_value_in_a_rule_a_hook_or_folders_is_taken_or_refused(tmp_path):
    for data in mangled(tomllib.loads(CONFIG), ["", " ", "(", "'", "{", "**a", "/", "\0", "a{99999999999}", 0, []]):
        text = "".join(f"{key} = {_inline(value)}\n" for key, value in data.items())
        with contextlib.suppress(CrosshookError):
            list(resolve(parse(Scope(tmp_path), text.encode())).hooks)


@SEEDED
@given(texts(["*", "**", "/", "!", "[", "]", "\\", "[!", "[a-", "[[:alpha:]]", "~", "a", "#", ".."]))
def test_any_ignore_file_gives_an_answer(text):
    assert PathList(text.splitlines(), "/r", "/h", gitignore=True, further=False).is_touched(
        "/r/a/b", False, whole_tree=True
    ) in (True, False)


def test_conflict_markers_that_never_close_are_ordinary_text():
    text = ">>>>>>> b\n>>>>>>> b\n" + "<<<<<<< a\n||||||| c\n=======\n" * 3000
    assert first_marker(text) is None and sides(text) == (text, text, text)
    assert first_marker(text + ">>>>>>> b") == 3


def test_long_text_that_never_closes_or_nests_deeply_is_read():
    unclosed = "---\n" + "a: [\n" * 3000
    assert split_front_matter(unclosed) == ({}, unclosed)
    assert split_front_matter("---\na: " + "[" * 3000 + "\n---\n")[0] == {"a": "[" * 3000}
    assert words_in("({" * 3000) == ["({" * 3000]
    assert from_usual("```\n" + " !`" * 3000, {}, []).startswith("```\n")
    assert meaning(("> " * 3000 + "[" * 3000).encode(), Path("a.md"))


REPLY = {"reason": "a", "systemMessage": "b", "user_message": "c", "updated_input": {"command": "ls"}, "continue": True}
REPLY |= {"hookSpecificOutput": {"permissionDecisionReason": "d", "additionalContext": "e", "updatedInput": {}}}


@pytest.mark.parametrize("owner", sorted(protocols()))
def test_any_reply_of_a_script_is_read_and_exit_2_still_denies(owner):
    spoken = agent(owner).dialect
    call = Call(spoken, {}, spoken.natives("pre_tool")[0])
    for text in map(json.dumps, mangled(REPLY)):
        assert script_answer(call, 2, text, "no").decision.outcome == "deny"
        with contextlib.suppress(Failure):
            assert script_answer(call, 0, text[:-1], "").decision.outcome != "vouch"
