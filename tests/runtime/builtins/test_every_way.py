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
        powershell("if (Test-Path a) { $f = 'vault.yml' } else { $f = 'b' }; Remove-Item $f"),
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
    '"ruff check *", "eslint --fix *"]\naction = "approve"'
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
    assert outcomes(judge, PNPM, unsure) == unsure


@pytest.mark.parametrize(
    ("approved", "is_approved"), [('"npm *", "pnpm *"', True), ('"npm *"', False), ('"pnpm *"', False)]
)
def test_a_rewritten_command_is_approved_if_both_forms_are(judge, approved, is_approved):
    decision = judge(f'{PNPM}\n[[rule]]\nshell = [{approved}]\naction = "approve"', "npm install a")
    assert (decision.command, is_approved_rewrite(decision)) == ("pnpm add a", is_approved)
