"""Bad files are refused by name and line."""

import json
import subprocess
import sys

import pytest

from crosshook.editing import BEGIN, END, Block, OwnedFile
from crosshook.editing.text import MAX_BYTES
from crosshook.runtime.errors import CrosshookError
from tests.support.editing import hook, planned, sync

LAUGHS = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))

BROKEN = {
    "comma": ("json", '{\n"a": 1\n"b": 2}', "3: not valid JSON"),
    "comment": ("json", '{"a": 1}\n/* open', "2: not valid JSON"),
    "hole": ("json", "[,]", "1: not valid JSON"),
    "nan": ("json", '{\n"a": NaN}', "2: not valid JSON"),
    "list": ("json", "\n[]", "2: the top level should be a table"),
    "null": ("json", '{\n"hooks": null}', '2: "hooks" should be a table'),
    "type": ("json", '{"hooks":\n{"PreToolUse": {}}}', '2: "hooks.PreToolUse" should be a list'),
    "twice": ("json", '{"hooks": {},\n"hook\\u0073": {}}', '2: the key "hooks" is given twice'),
    "deep": ("json", "\n" + "[" * 200_000, "2: values nest deeper"),
    "deep enough": ("json", "[" * 150 + "]" * 150, "1: values nest deeper"),
    "latin-1": ("json", b'{\n"a": "\xe9"}', "2: this is not valid UTF-8"),
    "utf-16 with no bom": ("json", "{}".encode("utf-16-le"), "1: this holds NUL bytes"),
    "large": ("json", b" " * (MAX_BYTES + 1), "1: the file is over the limit"),
    "toml": ("toml", "a = 1\nb =\n", "2: not valid TOML"),
    "pasted": ("toml", "a =\u00a01\n", "1: not valid TOML: invalid value (a no-break space"),
    "toml type": ("toml", "a = 1\nhooks = 2\n", '2: "hooks" should be a table'),
    "toml deep": ("toml", "a = " + "[" * 200_000, "1: values nest deeper"),
    "yaml": ("yaml", "a: 1\n b: 2\n", "2: not valid YAML"),
    "yaml twice": ("yaml", "hooks: {}\nhooks: {}\n", '2: the key "hooks" is given twice'),
    "yaml deep": ("yaml", "[" * 200_000, "1: values nest deeper"),
    "yaml anchor": ("yaml", "hooks: &h\n  a: 1\nother: *h\n", '2: "hooks" cannot be edited without changing'),
    "yaml laughs": ("yaml", LAUGHS, "1: the file holds more than the limit"),
    "lone begin": ("md", f"a\n{BEGIN}\n", "2: a lone crosshook:begin"),
    "lone end": ("md", f"a\n\n{END}\n", "3: a lone crosshook:end"),
    "two blocks": ("md", f"{BEGIN}\n{END}\n{BEGIN}\n{END}\n", "3: a second crosshook:begin"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_file(tmp_path, case):
    suffix, data, message = BROKEN[case]
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    with pytest.raises(CrosshookError) as raised:
        planned(tmp_path, [Block(path, "Hi.") if suffix == "md" else hook(path)])
    assert f"a.{suffix}:{message}" in str(raised.value)
    assert "Nothing was written." in str(raised.value)


def test_a_key_given_twice_off_our_path_is_the_users_business(tmp_path):
    (tmp_path / "a.json").write_text('{"//": "a", "//": "b"}')
    sync(tmp_path, [hook(tmp_path / "a.json")])
    assert (tmp_path / "a.json").read_text().startswith('{"//": "a", "//": "b", "hooks"')


FOREIGN_NAMES = ["../a", "/a", "\\a", "C:\\a", "C:a", "//host/share/a", ".git/config"]


def write_ledger(root, files, version=1):
    (root / ".crosshook").mkdir(parents=True)
    (root / ".crosshook/ledger.json").write_text(json.dumps({"version": version, "folders": [], "files": files}))


@pytest.mark.parametrize(
    ("files", "version", "message"),
    [
        *(({name: {"block": True}}, 1, "not a file of this") for name in FOREIGN_NAMES),
        ({"a": {"items": [{}]}}, 1, "damaged"),
        ({"a": {"merged": []}}, 1, "damaged"),
        ({}, 3, "Upgrade crosshook"),
    ],
)
def test_a_ledger_from_a_clone_is_checked(tmp_path, files, version, message):
    write_ledger(tmp_path, files, version)
    with pytest.raises(CrosshookError, match=message):
        planned(tmp_path, [])


def test_a_ledgers_word_alone_costs_no_file(tmp_path):
    root = tmp_path / "repo"
    write_ledger(root, {name: {"owned": ["0"]} for name in ["main.py", ".crosshook/link"]})
    (root / "main.py").write_text("mine")
    (tmp_path / "outside").write_text("crosshook")
    (root / ".crosshook/link").symlink_to(tmp_path / "outside")
    with pytest.raises(CrosshookError, match="in the way"):
        planned(root, [OwnedFile(root / ".crosshook/link", b"ours")])
    sync(root, [])
    assert ((root / "main.py").read_text(), (tmp_path / "outside").read_text()) == ("mine", "crosshook")


def test_planning_json_loads_no_slow_library(tmp_path):
    script = (
        "import sys, pathlib; from crosshook.editing import Item, plan; root = pathlib.Path(sys.argv[1]);"
        "plan([Item(root / 'a.json', ('a',), 1)], root=root, ledger=root / 'ledger.json'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    assert not {"tomlkit", "tomllib", "ruamel.yaml", "filelock", "difflib"} & set(loaded)
