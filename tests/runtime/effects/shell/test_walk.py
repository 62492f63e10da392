import pytest

from crosshook.runtime.effects.shell.scanner import MAX_DEPTH
from crosshook.runtime.effects.shell.walk import walk

pytestmark = pytest.mark.usefixtures("made_up_folders")


def every(text, name="run"):
    found = walk(text, "/p", {"HOME": "/h"})
    assert found.problem is None
    return [command for command in found.commands if command.name == name and not command.guessed]


def last(text, name="run"):
    return every(text, name)[-1]


@pytest.mark.parametrize(
    "text",
    [
        "A=1 B=2 run x",
        "sudo -u me -E env -i A=1 timeout -s KILL 5 nice -n 3 nohup command run x",
        "time -p run x",
        "! run x",
        "uv run --with y run x",
        "npx -y run@latest x",
        "docker compose -f c.yml exec -T db run x",
        "kubectl -n a exec pod -c b -- run x",
        "ssh -p 22 host 'cd a; run x'",
        "bash -euo pipefail -c 'run $1' _ x",
        "echo 'run x' | sh",
        "echo 'run x' > s.sh; bash s.sh",
        "echo x | xargs -n1 run",
        "echo x | xargs -I% sh -c 'run %'",
        "find . -exec run x \\;",
        "git submodule foreach --recursive 'run x'",
        "trap 'run x' EXIT",
        'echo "a $(b "`run x`")"',
        "cat <<EOF\n$(run x)\nEOF",
        "echo ${a:-$(run x)} $((1 + $(run x)))",
        "[[ -n $(run x) && a =~ ^(b|c)$ ]]",
        "case $a in (b|c) ;; *) run x;; esac",
        "while a; do if b; then :; elif c; then run x; fi; done",
        "for ((i = 0; i < 3; i++)); do run x; done",
        "function f { run x; }",
        'f() { run "$@"; }; f x',
        'f() { run x "$@"; }; f',
        'a=(run); a+=(x); "${a[@]}"',
        "c='run x'; $c",
        "export a=x.y; run ${a%.*}",
        "r\\\nun \\\n x # y",
        "((a); run x)",
        "{run,x}",
    ],
)
def test_the_inner_command_is_found(text):
    assert last(text).argv == ["run", "x"]


@pytest.mark.parametrize(
    "text",
    ["echo 'run $(run)'", 'echo "\\$(run)"', "cat <<'E'\n$(run)\nE", "command -v run", "a # ; run", "sh -n <<<run"],
)
def test_text_that_is_never_run_is_no_command(text):
    assert "run" not in [command.name for command in walk(text, "/p").commands]


@pytest.mark.parametrize(
    ("text", "cwd"),
    [
        ("cd a && cd ../b; run", "/p/b"),
        ("cd; run", "/h"),
        ("cd ~/a; cd /; cd -; run", "/h/a"),
        ("pushd /a; pushd b; popd; run", "/a"),
        ("(cd /a); cd /b | c; cd /c & sh -c 'cd /d'; run", "/p"),
        ("{ cd /a; }; env -C b run", "/a/b"),
    ],
)
def test_where_all_goes_well_comes_first(text, cwd):
    assert every(text)[0].cwd == cwd


def test_a_prefix_assignment_reaches_its_command_alone():
    assert str(last("a=1 b; run $a")) == "run $a"
    assert last("a=1 sudo b=2 run").env == {"a": "1", "b": "2"}


@pytest.mark.parametrize(
    "text", ["run $(src)", "a=`src`; run $a", "run <(src)", "src | xargs run", "src | while read a; do run $a; done"]
)
def test_an_unknown_value_names_its_producer(text):
    found = walk(text, "/p")
    run = next(command for command in found.commands if command.name == "run")
    assert [command.name for command in found.producers(run.argv[1])] == ["src"]


def test_pipeline_neighbours_are_seen_through_wrappers():
    assert [command.name for command in last("sudo src | sudo run").stdin.writers] == ["src"]


@pytest.mark.parametrize("text", ["a; 'b", "a; if b", "a; )", "a; b >", "a &&", "a; ${b", "a; case b in", "a; `b"])
def test_bad_syntax_is_reported_and_the_rest_still_seen(text):
    found = walk(text, "/p")
    assert found.problem
    assert found.commands[0].argv == ["a"]


@pytest.mark.parametrize("opener", ["( ", "$(", "{ ", '"${a:-', "if ", "eval ", "sudo ", "f() ", "$(("])
def test_nesting_past_the_limit_is_reported(opener):
    assert walk(opener * 2000 + "a", "/p").problem


def test_nesting_within_the_limit_is_followed():
    depth = MAX_DEPTH - 1
    assert last('echo "$(' * depth + "run" + ')"' * depth).argv == ["run"]


@pytest.mark.parametrize("text", ["a=xx;" + "a=$a$a;" * 60, "echo " + "{a,b}" * 60])
def test_endless_growth_is_cut_short(text):
    assert walk(text, "/p").problem == "it expands to too much text"
