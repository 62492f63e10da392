"""PowerShell, cmd and inline code give the same effects as sh. Nothing here is run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook import Event
from crosshook.runtime.effects.call_effects import Effects
from crosshook.runtime.effects.shell.writes import shell_changes
from crosshook.runtime.matching.commands import command_matches
from tests.support.guard import levels

CWD = "C:\\work\\app"


@pytest.mark.parametrize(
    ("shell", "command", "path", "text"),
    [
        ("powershell", "Set-Content -Pa src\\k.py -Va 'K=1'", "C:/work/app/src/k.py", "K=1"),
        (None, "@'\nK=1\n'@ | Out-File D:\\k.py -Encoding utf8", "D:/k.py", "K=1"),
        ("powershell", '$k = 1; "K=$k" >> ..\\k.py', "C:/work/k.py", "K=1"),
        ("powershell", "(gc k.py) -replace 'a', 'K=1' | Set-Content k.py", "C:/work/app/k.py", "K=1"),
        ("powershell", "[IO.File]::WriteAllText('k.py', 'K=' + 1)", "C:/work/app/k.py", "K=1"),
        ("powershell", "ni -Path src -Name k.py -Value K=1", "C:/work/app/src/k.py", "K=1"),
        ("cmd", "cd src && echo K=1 > k.py", "C:/work/app/src/k.py", "K=1"),
        ("bash", "powershell -c 'ac k.py K=1'", "C:/work/app/k.py", "K=1"),
    ],
)
def test_windows_shells_give_paths_and_content(shell, command, path, text):
    files, content = shell_changes(command, CWD, shell)
    assert [file.path for file in files] == [path]
    assert text in content


@pytest.mark.parametrize(
    "command",
    [
        "python3 -c \"open('k.py','w').write('K=1')\"",
        "python3 - <<'E'\nfrom pathlib import Path\np = Path('k.py')\nold = 'GONE'\nnew = '''K=1'''\n"
        "p.write_text(p.read_text().replace(old, new))\nprint('GONE')\nE",
        "python3 <<'E'\nwith open('k.py', 'a') as f:\n    print('K=1', file=f)\nE",
        "python3 -c \"import os; os.system('echo K=1 > k.py')\"",
        "node -e \"require('fs').writeFileSync('k.py', 'K=1')\"",
        'ruby -e \'File.write("k.py", "K=1")\'',
        'perl -e \'open(F, ">", "k.py"); print F "K=1"\'',
    ],
)
def test_inline_code_gives_paths_and_content(command):
    files, content = shell_changes(command, "/repo")
    assert [(file.path, file.action) for file in files] == [("/repo/k.py", "write")]
    assert "K=1" in content
    assert "GONE" not in content


def test_text_for_a_computed_path_is_content_and_printed_text_is_not():
    assert shell_changes("python3 -c \"import sys; open(sys.argv[1], 'w').write('K=1')\" x", "/repo") == ([], "K=1")
    assert shell_changes("python3 -c \"import sys; sys.stdout.write(open('a').read() + 'K=1')\"", "/repo") == ([], None)


@pytest.mark.parametrize("pattern", ["Remove-Item *", "del *", "rm -r *"])
def test_a_rule_meets_a_cmdlet_by_its_name_its_alias_and_what_it_does(pattern):
    event = Event("test", "pre_tool", kind="shell", command="del src -Rec", cwd=CWD, workdir=CWD)
    effects = Effects(event, CWD)
    assert any(command_matches(pattern.split(), argv) for argv, _ in effects.command_lines())
    assert effects.written() == ["/c/work/app/src"]


_SYNTAX = "( ) { } [ ] @( @{ $( ${ ' \" @' '@ @\" \"@ ` | & && ; , = += . :: > 2>&1 < # <# #> --%"
_SYNTAX += " % %a %A% ! ^ $x $_ @x - -r -Path:"
_WORDS = (
    "if else foreach in function param switch for do set call ri gc iex cmd /c /s rd del pwsh -c -enc -join -replace"
)
_CODE = "python3 node perl -e open write replace system .env ~ C:\\ * Set-Content Join-Path ni rni saps .Delete( git"
_PIECES = st.sampled_from([*f"{_SYNTAX} {_WORDS} {_CODE}".split(), "\n", "\0", "\ud800", "\ufdd0", "\ufdd1", "\u2019"])


@pytest.mark.parametrize("shell", ["powershell", "cmd", "bash", None])
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(_PIECES | st.text(max_size=2), st.sampled_from(["", " ", " "])), max_size=16))
def test_any_text_gets_a_verdict(shell, pieces):
    text = "".join(piece + gap for piece, gap in pieces)
    files, _ = shell_changes(text, CWD, shell)
    assert all(file.path for file in files)
    event = Event("test", "pre_tool", kind="shell", command=text, cwd=CWD, shell=shell)
    assert set(levels(event).values()) <= {"deny", "ask", "off"}


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000,
        '"$(' * 5000,
        "$a" + ".b" * 5000,
        "$a='aa';" + "$a=$a+$a;" * 60,
        "$a='iex $a'; iex $a",
        "1..2|%{" * 99,
    ],
    ids=range(6),
)
def test_text_that_nests_or_grows_without_end_is_asked_about(text):
    event = Event("test", "pre_tool", kind="shell", command=text, shell="powershell")
    assert levels(event) == {"analysis.unreadable": "ask"}
