import pytest

from crosshook.runtime.effects import programs
from crosshook.runtime.effects.changes import changes_of
from crosshook.runtime.effects.shell.writes import shell_changes

pytestmark = pytest.mark.usefixtures("made_up_folders")

PATCH = "*** Begin Patch\n*** Add File: f\n+KEY\n*** End Patch"
DIFF = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-OLD\n+KEY"


def changes(command):
    return [(change.action, change.path, change.new_path) for change in shell_changes(command, "/p")[0]]


@pytest.mark.parametrize(
    "command",
    [
        "echo KEY > f",
        "echo KEY>>f",
        ">f echo KEY",
        "echo KEY &> f",
        "echo KEY >| ./x/../f",
        "echo K'E'\"Y\" 1>f 2>&1",
        "echo -e 'K\\x45Y' > f",
        "echo $'\\113EY' > f",
        "printf '%s%s\\n' K EY > f",
        "printf KEY | tee -a f >/dev/null",
        "echo KEY | sudo -u root tee f",
        "echo KEY | sort | tr -d x > f",
        "echo S0VZ | base64 -d > f",
        "echo KEY | dd of=f",
        "echo KEY > >(cat > f)",
        "echo KEY | tee >(cat > f)",
        "cat <(echo KEY) > f",
        "cat > f <<EOF\nKEY\nEOF",
        "cat <<'EOF' > f\nit's $(KEY\nEOF",
        "cat <<-EOF > f\n\tKEY\n\tEOF\necho OLD",
        "cat > f <<'EOF'\r\nKEY\r\nEOF\r\necho OLD\r\n",
        "cat <<EOF | tee f\nKEY\nEOF",
        "cat <<A; cat <<B > f\nOLD\nA\nKEY\nB",
        "cat > f <<EOF\n EOF\nEOFX\nKEY",
        "cat <<< KEY > f",
        "tee f <<< KEY",
        "{ echo a; echo KEY; } > f",
        "(echo KEY) >> f",
        "for x in a KEY; do echo $x; done > f",
        "if true; then echo KEY > f; fi",
        'w() { echo "$1" > "$2"; }; w KEY f',
        "exec 3> f; echo KEY >&3",
        "bash -lc 'echo KEY > f'",
        'sudo sh -c "cat > f" <<< KEY',
        "bash <<'A'\ncat > f <<B\nKEY\nB\nA",
        "eval 'echo KEY > f'",
        "cd /q && cd ../p && echo KEY > f",
        "(cd /q); echo KEY > f",
        'a=K; b=${a}EY; out=f; echo "$b" > $out',
        'x=$(cat <<EOF\nKEY\nEOF\n); echo "$x" > f',
        "sed -i 's/OLD/KEY/g' f",
        "sed -i '' -e 's|OLD|KEY|' f",
        "sed -i.bak '/OLD/a KEY' f",
        "perl -pi -e 's/OLD/KEY/' f",
        "cp /dev/stdin f <<< KEY",
        f"apply_patch <<'EOF'\n{PATCH}\nEOF",
        f"cd /p && apply_patch '{PATCH}'",
        f"git apply <<'EOF'\n{DIFF}\nEOF",
        f"cat <<'EOF' | patch -p1\n{DIFF}\nEOF",
    ],
)
def test_every_route_shows_the_file_and_the_new_text(command):
    files, content = shell_changes(command, "/p")
    assert [file.path for file in files] == ["/p/f"]
    assert "KEY" in files[0].content
    assert "KEY" in content
    assert "OLD" not in content


@pytest.mark.parametrize(
    "command",
    [
        "grep KEY .",
        "echo 'x > KEY'",
        "echo KEY",
        "echo KEY > /dev/null",
        "echo KEY >&2",
        "echo KEY > /dev/stderr",
        "echo KEY 2> err",
        "grep KEY a > b",
        "echo KEY; ls > f",
        "cat <<EOF\nKEY > f\nEOF",
        "ls # echo KEY > f",
        "[[ KEY > b ]]",
        "echo $((KEY > 1))",
        "sed -i '/KEY/d' f",
        "sed 's/a/KEY/' f",
        "git commit -m \"$(cat <<'EOF'\nit's KEY > f\nEOF\n)\"",
    ],
)
def test_a_mention_is_not_content(command):
    assert shell_changes(command, "/p")[1] is None


@pytest.mark.parametrize(
    "command",
    [
        "echo 'KEY > f",
        'echo "KEY',
        "echo $(KEY",
        "echo KEY > $unset",
        'echo KEY > "$(mktemp)"',
        "ssh host 'echo KEY > f'",
        "apply_patch <<EOF\n*** Add File: f\nKEY\nEOF",
        "$(" * 500 + "KEY",
    ],
)
def test_text_stays_visible_when_the_rest_is_unclear(command):
    assert "KEY" in shell_changes(command, "/p")[1]


def test_removing_moving_and_copying():
    assert changes("rm -f a{1,2}; mv b c; cp d e/; git mv g h") == [
        ("delete", "/p/a1", None),
        ("delete", "/p/a2", None),
        ("rename", "/p/b", "/p/c"),
        ("write", "/p/e/d", None),
        ("rename", "/p/g", "/p/h"),
    ]


def test_a_huge_heredoc_and_many_statements_keep_their_last_line():
    assert shell_changes("cat > f <<EOF\n" + "some text\n" * 2_000_000 + "KEY\nEOF", "/p")[1].endswith("KEY\n")
    assert shell_changes("true;" * 20_000 + "echo KEY > f", "/p")[1] == "KEY\n"


def test_the_quick_look_misses_no_program_that_writes():
    names = programs.ACCESSORS | {"k", "oc", "grm", "srm", "mawk", "nawk"}
    shapes = ["a b", "-i a b", "-o a b", "-w a", "a -delete", "cp host:a b", "host:a b", "checkout -- a", "of=a"]
    for command in (f"{program} {shape}" for program in sorted(names) for shape in shapes):
        assert shell_changes(command, "/p") == changes_of(command, "/p"), command
