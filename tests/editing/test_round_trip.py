"""Adding and then removing gives back the same bytes."""

import codecs
import json
import tempfile
from pathlib import Path
from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from crosshook.editing import Block, Item, Member, parse_data, read_data
from crosshook.runtime.errors import CrosshookError
from tests.support.editing import entry, hook, snapshot, sync

AWKWARD = "q\"uo'te\n]} #, \\ é \x7f \u2028 😀: *"

SAMPLES = {
    "json": [
        "",
        " \n",
        "// nothing yet",
        "{}",
        "{ }\n",
        "{\n}\n",
        "{ // later  \n}",
        "{/* later */}",
        '{"hooks": {}}',
        '{"hooks":{"PreToolUse":[]}}',
        '{\n\t"hooks": {\n\t\t"PreToolUse": [\n\t\t]\n\t}\n}\n',
        '{\n    "name": "Zoë \\u00e9", // mine\n    /* end */\n}',
        '{"a": 1 // mine\n}',
        '{\n  "hooks": {"PreToolUse": [\n    {"hooks": [{"command": "a, ]// b"}]},\n  ],},\n}\n',
        '{ "a": 1\n, "b": 2\n}',
    ],
    "toml": [
        "",
        "# nothing yet",
        'model = "é" # mine\n\n\n',
        "[hooks]\n",
        "hooks = {}\n",
        "hooks.PreToolUse = [ ]\npermissions.mode = 1",
        '[[hooks.PreToolUse]]\nmatcher = "a"\n[[hooks.PreToolUse.hooks]]\ncommand = """\n[x]\n""""\n[other]\nx = 1\n',
        "[permissions.inner]\nwhen = 1979-05-27 07:32:00Z\n",
        "[ 'permissions' ]\n  deny = [\n    'a', # why\n  ]\n# next\n[b]\n",
        'permissions = { deny = ["a"], b.c = nan }\n',
    ],
    "yaml": [
        "",
        "# nothing yet",
        "---\n",
        "{}\n",
        "%YAML 1.1\n---\nmodel: é\n...\n",
        "hooks:\nmodel: a",
        "hooks: ~ # none\npermissions: {}\n",
        "hooks:\n    PreToolUse: []\n",
        "hooks:\n  PreToolUse:\n  - command: a\n    # why\n\n# next\nb: !mine 1\n",
        "'hooks':\n  note: |\n    text\n    # still text\n\npermissions:\n  deny: [don't, 'a, b'] # why\n",
        "base: &base {a: 1}\nother: *base\npermissions:\n  deny: [\n    a,\n  ]\n",
    ],
}

SAVED = {
    "plain": str.encode,
    "crlf-bom": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


def claims_for(path):
    return [
        Member(path, ("version",), 1),
        hook(path),
        hook(path, keys=("hooks", "Stop")),
        Item(path, ("permissions", "deny"), AWKWARD),
        Item(path, ("permissions", "deny"), "no"),
        Member(path, ("permissions", "bash", AWKWARD), "deny"),
    ]


def assert_round_trip(root, path, kept=()):
    before = snapshot(root)
    claims = claims_for(path)
    sync(root, claims)
    data = read_data(path)
    assert data["version"] == 1
    assert data["hooks"]["PreToolUse"][-1] == data["hooks"]["Stop"][-1] == entry()
    assert data["permissions"]["deny"][-2:] == [AWKWARD, "no"]
    assert data["permissions"]["bash"][AWKWARD] == "deny"
    if kept:
        sync(root, [claims[index] for index in sorted(kept)])
    sync(root, [])
    assert snapshot(root) == before


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("suffix", "text"), [(suffix, text) for suffix in SAMPLES for text in SAMPLES[suffix]])
def test_files_as_people_save_them(tmp_path, suffix, text, saved):
    path = tmp_path / f"settings.{suffix}"
    path.write_bytes(SAVED[saved](text))
    path.chmod(0o640)
    assert_round_trip(tmp_path, path, kept={2, 4} if saved == "plain" else ())


@pytest.mark.parametrize("suffix", SAMPLES)
def test_no_file_and_no_folder(tmp_path, suffix):
    assert_round_trip(tmp_path, tmp_path / ".agent" / "deep" / f"settings.{suffix}")


SEEDED = settings(max_examples=60, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
KEPT = st.sets(st.integers(0, 5))
WORDS = st.text("ab/*#,]}\"'\\é \n:-", max_size=6)
VALUES = st.recursive(
    st.booleans() | st.integers(0, 99) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
STRINGS = st.lists(WORDS, max_size=2)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "first": VALUES,
        "hooks": st.fixed_dictionaries(
            {}, optional={"PreToolUse": st.lists(st.dictionaries(WORDS, VALUES, max_size=2), max_size=2)}
        ),
        "permissions": st.fixed_dictionaries({}, optional={"deny": STRINGS, "allow": STRINGS}),
        "last": VALUES,
    },
)
GAPS = ["", "", " ", "\n", "\n\t", "\r\n  ", ' /* ", ] */ ', " // }, \n"]


def jsonc(value, random):
    def gap():
        return random.choice(GAPS)

    if isinstance(value, dict):
        parts, ends = [f"{json.dumps(key)}{gap()}:{jsonc(inner, random)}" for key, inner in value.items()], "{}"
    elif isinstance(value, list):
        parts, ends = [jsonc(inner, random) for inner in value], "[]"
    else:
        return gap() + json.dumps(value, ensure_ascii=False) + gap()
    trailing = random.choice(["", ","]) if parts else ""
    return gap() + ends[0] + ",".join(gap() + part for part in parts) + trailing + gap() + ends[1] + gap()


def round_trip_text(suffix, text, kept):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"settings.{suffix}")
        path.write_bytes(text.encode())
        assert_round_trip(Path(folder), path, kept)


@SEEDED
@given(SETTINGS, st.integers().map(Random), KEPT)
def test_any_json_layout(value, random, kept):
    text = jsonc(value, random)
    assert parse_data(text.encode(), Path("a.json")) == value
    round_trip_text("json", text, kept)


@SEEDED
@given(SETTINGS, st.booleans(), KEPT)
def test_any_toml(value, last_newline, kept):
    import tomlkit

    text = tomlkit.dumps(value)
    round_trip_text("toml", text if last_newline else text.rstrip("\n"), kept)


@settings(SEEDED, max_examples=30)
@given(SETTINGS, st.sampled_from([False, None, True]), st.sampled_from([(2, 2, 0), (4, 6, 4)]), KEPT)
def test_any_yaml(value, flow_style, indents, kept):
    import io

    from ruamel.yaml import YAML

    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style = flow_style
    writer.indent(*indents)
    writer.dump(value, text)
    round_trip_text("yaml", text.getvalue(), kept)


@SEEDED
@given(st.lists(st.sampled_from([b"a", b"\n", b"\r\n", b"\r", b"```", b"\xe9", b" ", b"\xef\xbb\xbf"])).map(b"".join))
def test_any_prose(data):
    with tempfile.TemporaryDirectory() as folder:
        root, path = Path(folder), Path(folder, "AGENTS.md")
        path.write_bytes(data)
        sync(root, [Block(path, "One.")])
        sync(root, [Block(path, "Run:\n```sh\npnpm i\n```\n")])
        assert path.read_bytes().startswith(data)
        assert (path.read_bytes().count(b"pnpm"), path.read_bytes().count(b"One.")) == (1, 0)
        sync(root, [])
        assert path.read_bytes() == data


@settings(SEEDED, max_examples=400)
@given(st.lists(st.sampled_from([*'{}[]:,"\\ \n1-e.', '"a"', "true", "null", "NaN"]), max_size=12).map("".join))
def test_json_is_read_as_the_standard_parser_reads_it(text):
    try:
        expected = json.loads(text, parse_constant=int)
    except ValueError:
        expected = CrosshookError
    try:
        found = parse_data(text.encode(), Path("a.json"))
    except CrosshookError:
        found = CrosshookError
    tight = "".join(text.split())
    is_extension = not tight or ",]" in tight or ",}" in tight
    assert found == expected or (is_extension and expected is CrosshookError)
