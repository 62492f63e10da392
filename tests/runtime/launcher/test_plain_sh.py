"""What runs a command line on Windows, held to a real sh."""

import os
import random
import subprocess

import pytest

from crosshook.runtime.launcher.windows.plain_sh import PlainShell, plain_statements
from crosshook.runtime.quoting import with_forward_slashes

SHOW = '#!/bin/sh\nprintf "[%s]" "$MODE" "${PWD##*/}" "$@"; [ "$1" != in ] || cat; echo err >&2; [ "$1" != fail ]\n'
WORDS = ("a", "'b c'", '"$SET"', "$SET", "x$ONE", '"${UNSET:-d e}"', "${EMPTY-f}", '"$EMPTY"', "$UNSET", "~/g", "'~'",
         '"$(echo h i)"', "j\\ k", "'$SET'", "fail")  # fmt: skip
ENDINGS = ("", "", "", " 2>&1", " >/dev/null", " >out", " >>out 2>&1", " >&2", " 2>/dev/null", " | show in")


def line_of(rng):
    def command():
        show = f"{rng.choice(['', 'MODE=m ', 'MODE=$ONE ', '! '])}show {' '.join(rng.sample(WORDS, rng.randrange(4)))}"
        return rng.choice([show + rng.choice(ENDINGS)] * 6 + ["cd sub", "true", "false", "echo a  'b'", "exit 3"])

    return "".join(command() + rng.choice([" && ", " || ", "; "]) for _ in range(rng.randrange(3))) + command()


@pytest.mark.parametrize("seed", range(4))
def test_it_does_what_bash_does(tmp_path, seed):
    subprocess.run(["bash", "-c", ":"], check=True)
    (tmp_path / "show").write_text(SHOW)
    (tmp_path / "show").chmod(0o755)
    (tmp_path / "sub/sub/sub").mkdir(parents=True)
    env = {"PATH": f"{tmp_path}:{os.defpath}", "SET": "p q", "ONE": "1", "EMPTY": "", "HOME": "/home/me"}

    def start(argv, stdin, cwd, environment):
        done = subprocess.run(argv, input=stdin, cwd=cwd, env=environment, capture_output=True)
        return done.returncode, done.stdout, done.stderr

    def written():
        found = {path: path.read_bytes() for path in tmp_path.rglob("out")}
        return [found, *map(os.unlink, found)]

    rng = random.Random(seed)
    for line in (line_of(rng) for _ in range(50)):
        wanted, files = start(["bash", "-c", line], b"", tmp_path, env), written()
        shell = PlainShell(start, str(tmp_path), env)
        assert (shell.run(plain_statements(line)), shell.stdout, shell.stderr, written()) == (*wanted, files), line


@pytest.mark.parametrize(
    "line", ["a *.py", "if a; then b; fi", "a &", "export A=1; a", "a <<<b", "a ${b%c}", "a $1", "(a)", "A=1", "a 'b"]
)
def test_the_rest_is_left_to_a_shell(line):
    assert plain_statements(line) is None


@pytest.mark.parametrize(
    "line",
    [
        "python3 hooks\\h.py",
        "python3 .\\.claude\\hooks\\h.py --rules conf\\a.json",
        '.venv\\Scripts\\python "my hooks\\h.py"',
        'node "$CLAUDE_PROJECT_DIR"\\.claude\\h.js',
        "node '..\\hooks\\h.mjs' && C:\\tools\\x.exe",
    ],
)
def test_a_path_may_have_either_slash(line):
    assert with_forward_slashes(line) == line.replace("\\", "/")


@pytest.mark.parametrize(
    "line",
    [
        "python3 my\\ hook.py",
        "grep foo\\.py",
        "grep '\\bfoo\\.py'",
        "tr -d \\r",
        "printf 'a\\nb'",
        "\\rm a",
        "find -exec a \\;",
    ],
)
def test_an_escape_stays(line):
    assert with_forward_slashes(line) == line
