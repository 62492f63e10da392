"""A rule meets all that a line may do, and a doubt earns no approval, exception or rewrite."""

import pytest

from crosshook.runtime.decision import is_approved_rewrite
from crosshook.runtime.effects import searching
from tests.runtime.builtins.test_rules import later

VAULT = 'write = "vault.yml"'


def powershell(line):
    return later("shell", line, shell="powershell")


def outcomes(judge, toml, calls):
    return {call: decision.outcome if (decision := judge(toml, call)) else "allow" for call in calls}


@pytest.mark.parametrize(
    "line",
    [
        "if test -f a; then f=vault.yml; else f=b; fi; rm $f",
        "f=vault.yml; make && f=b; rm $f",
        "f=vault.yml; case $1 in a) f=b;; esac; rm $f",
        "f=a; while make; do rm $f; f=vault.yml; done",
        "cd build; rm *",
        "cd build || echo no; rm *",
        "set -e; cd build; rm *",
        "rm -r api; cd api; rm *",
        "cd gone/../api; rm *",
        "popd && exit; rm *",
        'cd "$SOMEWHERE" && rm *',
        "rm ./$PREFIX/vault.yml",
        "$SUDO rm vault.yml",
        "printf 'a\\nvault.yml\\n' | while read f; do rm $f; done",
        'l=(a vault.yml); rm "${l[1]}"',
        "echo a b c vault.yml | xargs -n2 cp",
        "rm **/vault.yml",
        "echo 'rm vault.yml' > s.sh; sh s.sh",
        "git diff --output=vault.yml",
        "find . -fprint vault.yml",
        "sed -n 'w vault.yml' a",
        "awk '{ print > \"vault.yml\" }' a",
        "uniq a vault.yml",
        "rtk proxy rm vault.yml",
        'l=(a); l[0]=vault.yml; cp b "${l[@]}" ',
        'l=(echo vault.yml); l[$i]=rm; "${l[@]}"',
        'declare -A m=([vault.yml]=1); for f in "${!m[@]}"; do rm $f; done',
        "grep -rl old . | xargs sed -i s/a/b/",
        "sed -i s/a/b/ $(git grep -lE 'x|ol?d')",
        "find . -type f | xargs grep -l old | xargs rm",
        "rg --files | grep yml | xargs rm",
        "find . -name '*.yml' > list; xargs rm < list",
        "find . -name a -delete -o -name '*.yml' -delete",
        "find . -name '*.yml' -not -newer a -delete",
        "find . -name a.py -execdir rm ../vault.yml \\;",
        "pnpm -C api exec rm ../vault.yml",
        "ln -s .. api/up && echo > api/up/vault.yml",
        "biome format --write vault.yml",
        """python3 -c 'for f in ["a", "vault.yml"]: open(f, "w")'""",
        """python3 -c 'import subprocess; subprocess.run("rm ../*", shell=True, cwd="api")'""",
        powershell("$l = @('a', 'b'); $l[0] = 'vault.yml'; Remove-Item $l"),
        powershell("$h = @{f = 'vault.yml'}; Set-Content $h.f a"),
        powershell("$h = @{}; $h.Path = 'vault.yml'; Set-Content @h -Value a"),
        powershell("if (Test-Path a) { $f = 'vault.yml' } else { $f = 'b' }; Remove-Item $f"),
        powershell("$f = 'vault.yml'; Set-Content s.ps1 '$f = 1'; ./s.ps1; Remove-Item $f"),
        powershell("Set-Content s.ps1 'if (make) { cd api; exit }'; ./s.ps1; Remove-Item ../vault.yml"),
        powershell("Set-Location build; Remove-Item *"),
        powershell("Get-Process | Export-Csv vault.yml"),
    ],
)
def test_what_a_line_may_do_is_denied(judge, line):
    assert judge(VAULT, line).outcome == "deny"


@pytest.mark.parametrize(
    "line",
    [
        "cd api; rm *",
        "cd build && rm *",
        "cd build || exit 1; rm *",
        "mkdir -p build; cd build; rm *",
        "if [ -d build ]; then cd build; rm *; fi",
        "sh -ec 'cd build; rm *'",
        "f=vault.yml; f=b; rm $f",
        "f=vault.yml; if make; then f=a; else f=b; fi; rm $f",
        'for d in */; do cd "$d" || continue; rm -f *.yml; cd ..; done',
        'l=(a vault.yml); rm "${l[0]}"',
        "echo vault.yml b | xargs -n2 cp",
        "awk '$1 > \"vault.yml\"' a",
        "uniq vault.yml",
        'l=(vault.yml); l[0]=a; rm "${l[@]}"',
        "grep -rl absent . | xargs sed -i s/a/b/",
        "grep -rl --include '*.ts' old . | xargs sed -i s/a/b/",
        "find . -name '*.yml' ! -name 'v*' -delete",
        "find . -name '*.yml' -not -path './va*' -exec rm {} +",
        "find . -name '*.yml' | grep -v vault | xargs rm",
        "find . -type f -empty -delete",
        "black --check vault.yml",
        powershell("Set-Location api; Remove-Item *"),
    ],
)
def test_what_it_cannot_do_is_not(judge, line):
    assert judge(VAULT, line) is None


def test_past_a_bound_a_deny_that_might_apply_asks(judge, root, monkeypatch):
    monkeypatch.setattr(searching, "MAX_FOLDERS", 3)
    assert judge('write = "src/gen/api.ts"', "find . -name '*.ts' -delete").outcome == "escalate"
    assert judge('write = "/etc/hosts"', "find . -name '*.ts' -delete") is None
    assert judge('write = "src/gen/api.ts"\naction = "warn"', "find . -name '*.ts' -delete") is None


def test_a_pruned_folder_does_not_count_towards_the_bound(judge, root, monkeypatch):
    for number in range(60):
        (root / f"node_modules/{number}").mkdir(parents=True)
    monkeypatch.setattr(searching, "MAX_FOLDERS", 50)
    assert judge('write = "*.pyc"', "find . -name '*.pyc' -exec rm {} +") is not None
    assert judge('write = "**/gen/**"', "find . -name '*.pyc' -exec rm {} +").outcome == "escalate"
    assert judge('write = "**/gen/**"', "find . -name node_modules -prune -o -name '*.pyc' -exec rm {} +") is None


def test_a_removed_folder_takes_along_a_name_that_counts_at_any_depth(judge, root):
    (root / "node_modules/a/gen").mkdir(parents=True)
    (root / "node_modules/a/gen/b").touch()
    lines = {"rm -r src": "deny", "mv src old": "deny", "pytest --basetemp src": "deny"}
    lines |= {"rm -r api": "allow", "rm -r node_modules": "allow"}
    assert outcomes(judge, 'write = "**/gen/**"', lines) == lines


def test_a_branch_is_followed_as_a_folder_is(judge):
    onto = ["git branch -M main", "git switch --track origin/main", "git rebase a main", 'git switch "ma$X"']
    lines = {f"git switch a && {each} && git commit": "deny" for each in onto}
    away = ["git switch -c a || exit;", "git switch a || git switch -c a &&", 'git switch -c "fix/$(date)" &&']
    lines |= {f"{each} git commit": "allow" for each in away}
    lines |= {"if git switch a; then git commit; fi": "allow", "if git switch a; then :; fi; git commit": "deny"}
    assert outcomes(judge, 'shell = "git commit *"\nbranch = "main"', lines) == lines


def test_an_option_does_not_hide_a_second_subcommand(judge):
    assert judge('shell = "gh pr merge *"', "gh pr -R a/b merge 1").outcome == "deny"
    lines = {"gh pr -R a/b merge 1": "allow", "gh pr -R a/b view 1": "vouch"}
    assert outcomes(judge, 'shell = "gh pr *"\nexcept = "gh pr merge *"\naction = "approve"', lines) == lines


def test_a_package_manager_runs_a_program_that_is_installed(judge, root):
    assert judge('shell = "deploy *"', "pnpm deploy a") is None
    (root / "node_modules/.bin").mkdir(parents=True)
    (root / "node_modules/.bin/deploy").touch()
    assert judge('shell = "deploy *"', "pnpm deploy a").outcome == "deny"


def test_too_many_values_and_a_long_count_ask(judge):
    many = "f=; " + "".join(f"make && f=${{f}}{letter}; " for letter in "abcdefgh") + "rm $f"
    assert judge(VAULT, many).outcome == "escalate"
    assert judge('shell = "kill 5000"', "for i in {1..100000}; do kill $i; done").outcome == "escalate"
    assert judge('shell = "rm *"', "for i in {1..100000}; do kill $i; done") is None


def test_an_exception_needs_certainty(judge):
    files = {"rm src/gen/a": "allow", "rm src/gen/$X": "deny", "make && d=gen; rm src/$d/a": "deny"}
    assert outcomes(judge, 'write = "src/**"\nexcept = "src/gen/**"', files) == files
    pushes = {"git push origin topic": "allow", "git push origin $B": "deny", "git $X push origin main": "deny"}
    assert outcomes(judge, 'shell = "git push *"\nexcept = "git push origin topic"', pushes) == pushes


LOOKING = (
    'shell = ["git diff *", "git grep *", "find *", "sed *", "awk *", "uniq *", "rg *", "cat *", "echo *", "test *", '
    '"ruff check *", "eslint --fix *", '
    '"uv run pytest *", "python3 -m pytest *", "pnpm test *", "make test *"]\naction = "approve"'
)


@pytest.mark.parametrize(
    "line",
    [
        'for f in a b; do cat "$f" "${f}.txt"; done',
        "if test -f a; then cat a; fi",
        "(cat a; cat b) | uniq -c",
        "sed -n '1,5p;/w/p' a",
        "awk '$1 > 5 { print $2 }' a",
        "rg 'a$' src # why not",
        "cat <<'END'\n$(rm a)\nEND",
        "eslint --fix src",
        "git --no-pager diff",
        "rg -e --output -- --fix",
        "uv run pytest -x --cov-report=term:skip-covered",
    ],
)
def test_a_plain_line_is_approved(judge, line):
    assert judge(LOOKING, line).outcome == "vouch"


@pytest.mark.parametrize(
    "line",
    [
        *("git diff --output=a", "git diff --outp a", "git diff --ext-diff", "git grep -Ovi a", "rg --pre sh a"),
        *("find . -fprint a", "sed -n 'w a' b", "sed -i s/a/b/ c", "sed 's/a/b/e' c", "sed -f a b", "uniq a b"),
        *("awk '{ print > \"a\" }'", "awk 'BEGIN { system(c) }'", "awk '{ print | \"sh\" }'", "ruff check --fix"),
        *("for f in --output=a; do git diff $f; done", "for f in *; do cat $f; done", "for PATH in .; do cat; done"),
        *("echo $[1<<2]\nrm a", "echo a\r\ncat b", "echo ${a:=b}", "cat <<END\n$(rm a)\nEND", "echo a # ; rm b"),
        *("uv run pytest --basetemp=db", "python3 -m pytest --basetemp db", "uv run pytest --cov-report xml:a"),
        *("ruff check -o a", "ruff check --add-noqa", "pnpm test -- -u", "pnpm test -- --outputFile=a", "uniq src/*"),
        "make test SHELL=a",
        *("test -v 'a[$(rm b)]'", "while cat a; do cat b; done"),
    ],
)
def test_a_line_that_may_do_more_is_not(judge, line):
    assert judge(LOOKING, line) is None


def test_a_glob_that_may_give_an_option_is_not_approved(judge, root):
    assert judge(LOOKING, "git diff *").outcome == "vouch"
    (root / "--output=a").touch()
    assert judge(LOOKING, "git diff *") is None


PNPM = 'shell = "npm install *"\nrewrite = "pnpm add {args}"'


def test_a_rewrite_leaves_a_word_from_a_variable_alone(judge):
    line = 'for p in a b; do npm install "$p"; done'
    assert judge(PNPM, line).command == line.replace("npm install", "pnpm add")
    unsure = dict.fromkeys(["for v in install test; do npm $v a; done", "t=npm; make && t=yarn; $t install a"], "deny")
    unsure |= {"bin/npm install a": "deny", "npm() { :; }; npm install a": "allow"}
    assert outcomes(judge, PNPM, unsure) == unsure
    assert '`pnpm add "$P"`' in judge(PNPM, """sh -c 'npm install "$P"'""").reason
    assert judge(PNPM, powershell("npm.cmd install a")).outcome == "deny"


def test_a_rewrite_is_not_made_for_only_some_of_the_times_that_it_runs(judge):
    assert judge(PNPM + '\npaths = "api/**"', "for d in api src; do (cd $d && npm install a); done").outcome == "deny"


@pytest.mark.parametrize(
    ("approved", "is_approved"), [('"npm *", "pnpm *"', True), ('"npm *"', False), ('"pnpm *"', False)]
)
def test_a_rewritten_command_is_approved_if_both_forms_are(judge, approved, is_approved):
    decision = judge(f'{PNPM}\n[[rule]]\nshell = [{approved}]\naction = "approve"', "npm install a")
    assert (decision.command, is_approved_rewrite(decision)) == ("pnpm add a", is_approved)
