import os

import pytest

from crosshook import Event
from crosshook.runtime.sandbox.explaining import explanations

pytestmark = pytest.mark.skipif(os.name == "nt", reason="there is no sandbox on Windows")


@pytest.fixture
def explained(tmp_path, monkeypatch):
    home = os.path.realpath(tmp_path)
    monkeypatch.setenv("HOME", home)
    places = {"app": "open", "app/.git/config": "kept", ".netrc": "hidden", "notes": "listed", "ours": "ours"}
    walls = {"places": {f"{home}/{path}": how for path, how in places.items()}, "then": "and start again"}

    def explain(output):
        event = Event("pi", "post_tool", cwd=f"{home}/app", kind="shell", output=output.replace("HOME", home))
        return " ".join(explanations(event, walls))

    return explain


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("touch: cannot touch 'HOME/out/a': Read-only file system", '["~/out"]'),
        ("mkdir: cannot create directory \u2018HOME/.m2\u2019: Read-only file system", '["~/.m2"]'),
        ("/bin/sh: 1: cannot create HOME/out/a: Read-only file system", '["~/out"]'),
        ("OSError: [Errno 30] Read-only file system: 'HOME/my files/a'", '["~/my files"]'),
        ("Error: EROFS: read-only file system, open '../out/a'", '["~/out"]'),
        ("failed to create directory `HOME/out/a`\n\nCaused by:\n  Read-only file system (os error 30)", '["~/out"]'),
        ("error: could not write config file .git/config: Device or resource busy", '["~/app/.git/config"]'),
        ("cat: HOME/.netrc: Permission denied", '["~/.netrc"]'),
        ("cat: HOME/notes/a: No such file or directory", '"hide"'),
        ("touch: cannot touch 'HOME/ours/a': Read-only file system", "no setting"),
        ("mkdir: cannot create directory 'HOME/.local': Read-only file system", '["~/.local/FOLDER"]'),
        ("touch: cannot touch '/no-such/a': Read-only file system", '["/no-such/a"]'),
        ("git@example.com: Permission denied (publickey).", "ssh-add"),
    ],
)
def test_a_refusal_names_the_line_that_would_allow_it(explained, output, said):
    assert said in explained(output) and explained(output).count("crosshook:") == 1


@pytest.mark.parametrize(
    "output",
    [
        "cat: HOME/missing: No such file or directory",
        "sh: 1: ./build.sh: Permission denied",
        "cat: /etc/shadow: Permission denied",
        "wrote HOME/out/a",
    ],
)
def test_any_other_failure_is_not_blamed_on_the_sandbox(explained, output):
    assert explained(output) == ""
