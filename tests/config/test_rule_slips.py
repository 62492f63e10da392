"""A pattern that could never match is mended or refused, since its rule would block nothing and say nothing."""

import pytest


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ('shell = "Bash(npm *)"', "the command alone"),
        ('shell = "git push \u2013force *"', "typographic dash"),
        ('shell = "npm *\u200b"', "invisible character"),
        ('read = "\ufeff.env"', "invisible character"),
        ('write = "*.ts, *.tsx"', "as a list"),
        ('branch = "main, master"\nshell = "npm *"', "as a list"),
    ],
)
def test_a_slip_is_refused_with_its_line(project, table, advice):
    project.put("crosshook.toml", f"[[rule]]\n{table}\n")
    said = project.cli("sync", code=2).err
    assert "crosshook.toml:2" in said and advice in said


@pytest.mark.parametrize(
    ("table", "call"),
    [
        ('shell = "npm *"\nbranch = " main "', ("--shell", "npm i", "--branch", "main")),
        ('shell = "npm *"\nbranch = "refs/heads/main"', ("--shell", "npm i", "--branch", "main")),
        ('shell = "npm run test:*"', ("--shell", "npm run test:unit")),
        ('write = "notes, old/*"', ("--write", "notes, old/a", "text")),
    ],
)
def test_what_is_meant_holds(project, table, call):
    project.put("crosshook.toml", f'agents = ["claude_code"]\n[[rule]]\n{table}\n')
    project.cli("sync")
    assert "deny" in project.cli("try", *call, "--expect", "deny").out
