"""One pattern language, in every table that takes a command or a path."""

import pytest

from crosshook import testing
from tests.support.project import handler

GUARD = '[[hook]]\ncommand = "builtin:guard"\n'
BACKSTOP = '[[hook]]\ncommand = "builtin:permissions"\n'
PATH_TABLES = {
    "rule": "[[rule]]\nwrite = '%s'",
    "rule's paths": "[[rule]]\nwrite = '*'\npaths = '%s'",
    "permission": BACKSTOP + "[permissions]\nrules = ['deny:file_write:%s']",
    "guard": GUARD + "[guard]\nprotected_paths = ['%s']",
    "hook": "[[hook]]\ncommand = 'python3 no.py'\npaths = ['%s']",
    "tdd": "[[hook]]\ncommand = 'builtin:tdd'\n[tdd]\nsources = ['%s']",
}
COMMAND_TABLES = {
    "rule": "[[rule]]\nshell = '%s'",
    "permission": BACKSTOP + "[permissions]\nrules = ['deny:shell:%s']",
    "guard": GUARD + "[[guard.custom]]\nname = 'x'\ncommand = '%s'",
}
PATHS = {
    "/dist/**": (["dist/a.js"], ["web/dist/a.js"]),
    "*.{pem,key}": (["a.pem", "conf/b.key"], ["a.txt"]),
    "{src,lib/{a,b}}/**/*.c": (["src/x.c", "lib/b/y/x.c"], ["lib/c/x.c"]),
    "*.[ch]": (["a.c", "src/a.h"], ["a.o"]),
    "log?.txt": (["log1.txt"], ["log12.txt"]),
    "app/[id]/*.[jt]s": (["app/[id]/page.ts", "app/i/page.js"], ["app/x/page.ts"]),
    "build/": (["build/a", "web/build/a"], ["builder/a"]),
}


def wired(project, table):
    project.put("no.py", handler("return Decision.deny('no')"))
    project.put("crosshook.toml", f'agents = ["claude_code"]\n{table}\n')
    return project.cli("sync").out


def writing(project, name):
    return project.fire("claude_code", testing.write(str(project.root / name), "x")).outcome


def running(project, line):
    return project.fire("claude_code", testing.shell(line)).outcome


@pytest.mark.parametrize("table", PATH_TABLES)
def test_a_path_pattern_means_the_same_in_every_table(project, table):
    for pattern, (named, others) in PATHS.items():
        wired(project, PATH_TABLES[table] % pattern)
        assert [name for name in named + others if writing(project, name) == "deny"] == named, pattern


@pytest.mark.parametrize("table", ["rule", "permission", "hook", "guard"])
def test_a_packages_pattern_starts_at_the_package(project, table):
    project.put("web/no.py", handler("return Decision.deny('no')"))
    for pattern in ("/dist/**", "dist/", "{dist/a.js,*.pem}"):
        project.put("web/crosshook.toml", PATH_TABLES[table] % pattern)
        wired(project, 'folders = ["web"]')
        assert [writing(project, name) for name in ("web/dist/a.js", "web/a.js", "api/dist/a.js")] == [
            "deny",
            "allow",
            "allow",
        ], pattern


@pytest.mark.parametrize("table", ["rule", "permission", "guard", "hook"])
def test_a_leading_slash_still_names_the_real_path(project, table):
    wired(project, PATH_TABLES[table] % f"{project.base}/elsewhere/*")
    assert [writing(project, name) for name in ("../elsewhere/a", "../other/a")] == ["deny", "allow"]


@pytest.mark.parametrize("table", COMMAND_TABLES)
def test_a_closing_colon_and_star_takes_any_arguments_and_still_takes_a_colon(project, table):
    wired(project, COMMAND_TABLES[table] % "npm run test:*")
    lines = ("npm run test", "npm run test -- a", "npm run test:unit", "npm run tests", "npm run build")
    assert [running(project, line) for line in lines] == ["deny"] * 3 + ["allow"] * 2


def test_a_lone_colon_and_star_is_a_word_of_its_own(project):
    wired(project, COMMAND_TABLES["rule"] % "git push origin :*")
    assert [running(project, f"git push origin {ref}") for ref in (":old", "new")] == ["deny", "allow"]


@pytest.mark.parametrize(
    ("pattern", "name", "advice"),
    [("/dist/**", "dist/a", '"./dist/**"'), ("a?.c", "a1.c", "plain characters"), ("app/[id]/*", "app/i/a", "plain")],
)
def test_what_lets_a_call_through_covers_no_more_than_it_did_and_sync_says_so(project, pattern, name, advice):
    for table, outcome in (
        (f"[[rule]]\nwrite = '{pattern}'\naction = 'approve'", "allow"),
        (f"[[rule]]\nwrite = '*'\nexcept = '{pattern}'", "deny"),
    ):
        said = wired(project, table)
        assert writing(project, name) == outcome
        assert advice in said and f"crosshook.toml:{4 if 'except' in table else 3}" in said


def test_the_same_goes_for_commands(project):
    said = wired(project, "[[rule]]\nshell = 'git status:*'\naction = 'approve'")
    assert running(project, "git status -s") == "allow" and '"git status *"' in said
    wired(project, "[[rule]]\nshell = 'git *'\nexcept = 'git status:*'")
    assert running(project, "git status -s") == "deny"
    said = wired(project, GUARD + "[guard]\nallow = ['git reset:*']")
    assert running(project, "git reset --hard") == "deny" and '"git reset *"' in said


def test_braces_work_in_an_approval_and_an_exception_and_an_approvals_exception_is_read_widely(project):
    assert "narrowly" not in wired(project, "[[rule]]\nwrite = '*'\nexcept = '*.{md,txt}'")
    assert [writing(project, name) for name in ("a.md", "a.py")] == ["allow", "deny"]
    wired(project, "[[rule]]\nwrite = '{src,lib}/**'\nexcept = '/src/keys/**'\naction = 'approve'")
    assert [writing(project, name) for name in ("lib/a", "src/keys/a", "a")] == ["vouch", "allow", "allow"]


def test_a_hook_runs_by_the_further_reading_and_approves_only_by_the_sure_one(project):
    project.put("yes.py", handler("open('ran', 'a').write('.'); return Decision.approve()"))
    wired(project, "[[hook]]\ncommand = 'python3 yes.py'\npaths = ['docs/*', '/web/**']")
    assert [writing(project, name) for name in ("docs/a", "web/a", "api/a")] == ["vouch", "allow", "allow"]
    assert project.read("ran") == ".."


def test_a_closing_pattern_with_an_exclamation_mark_takes_away(project):
    wired(project, "[[rule]]\nwrite = ['*.env', '!example.env']")
    assert [writing(project, name) for name in ("prod.env", "example.env")] == ["deny", "allow"]
    wired(project, GUARD + "[guard]\nprotected_paths = ['*.db', '!{a,b}.db', '!c.db']")
    assert [writing(project, name) for name in ("a.db", "c.db")] == ["deny", "allow"]


@pytest.mark.parametrize("table", PATH_TABLES)
@pytest.mark.parametrize(
    "pattern",
    ["*.ts, *.js", "*.{pem, key}", "*.{pem,key", "^src/.*\\.py$", "$HOME/.ssh", "Read(.env)", "a\u200b", "{a,b}" * 9],
)
def test_a_path_that_can_match_nothing_is_an_error_with_its_line(project, table, pattern):
    text = PATH_TABLES[table] % pattern
    project.put("crosshook.toml", text)
    assert f"crosshook.toml:{len(text.splitlines())}:" in project.cli("sync", code=2).err


@pytest.mark.parametrize("table", COMMAND_TABLES)
@pytest.mark.parametrize("pattern", ["Bash(npm *)", "git push \u2013force", "$ npm i", ";", "npm *, yarn *", "!npm *"])
def test_so_is_such_a_command(project, table, pattern):
    text = COMMAND_TABLES[table] % pattern
    project.put("crosshook.toml", text)
    assert f"crosshook.toml:{len(text.splitlines())}:" in project.cli("sync", code=2).err


def test_an_agents_own_file_gets_each_spelling_of_a_deny_and_one_of_an_allow(project):
    rules = ["deny:shell:git push:*", "deny:file_read:*.{pem,key}", "deny:file_write:/dist/**", "allow:file_read:/d/**"]
    said = wired(project, f"[permissions]\nrules = {rules}")
    written = project.read(".claude/settings.json")
    for entry in ("Bash(git push *)", "Read(/**/*.pem)", "Read(/**/*.key)", "Edit(/dist/**)", "Edit(//dist/**)"):
        assert f'"{entry}"' in written
    assert '"Read(/d/**)"' not in written
    assert "cannot hold all that deny:shell:git push:* may mean" in said


@pytest.mark.parametrize("table", COMMAND_TABLES)
def test_a_command_is_matched_as_the_shell_would_take_its_pattern(project, table):
    for pattern, line, other in (
        ("cat ~/notes/*", "cd a && cat ~/notes/b", "cat notes/b"),
        ("~/bin/deploy *", "$HOME/bin/deploy now", "ls now"),
        ("deploy --env {prod,stage}", "deploy --env stage", "deploy --env dev"),
        ("CI=1 make *", "cd a && CI=1 make all", "CI=1 ls" if table == "guard" else "make all"),
    ):
        wired(project, COMMAND_TABLES[table] % pattern)
        assert [running(project, each) for each in (line, other)] == ["deny", "allow"], pattern


def test_a_rewrite_takes_no_further_reading(project):
    said = wired(project, "[[rule]]\nshell = 'npm run test:*'\nrewrite = 'pnpm run {args}'")
    assert [running(project, line) for line in ("npm run test:unit", "npm run test -x")] == ["transform", "allow"]
    assert '"npm run test *"' in said


def test_an_allow_is_withheld_while_an_agent_holds_only_one_reading_of_a_deny_inside_it(project):
    rules = ["allow:shell:npm run *", "deny:shell:npm run deploy:*"]
    project.put("crosshook.toml", f'agents = ["claude_code"]\n[permissions]\nrules = {rules}')
    project.cli("sync", code=1)
    assert '"Bash(npm run *)"' not in project.read(".claude/settings.json")


def test_braces_work_in_folders_and_branches(project):
    project.put("apps/web/crosshook.toml", "[[rule]]\nshell = 'make *'\nbranch = '{main,work}'")
    wired(project, "folders = ['{apps,packages}/*']")
    project.cli("try", "--shell", "cd apps/web && make", "--branch", "work", "--expect", "deny")
