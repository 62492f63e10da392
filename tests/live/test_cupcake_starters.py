"""The cupcake starters, as `guard init` writes them, compiled by the real opa. It and node must be on PATH.

Calls are only judged: nothing is run, written or fetched.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from crosshook import testing
from crosshook.cli.main import main
from crosshook.config import Scope, load
from crosshook.reports.guard_health import setting_of
from crosshook.runtime.builtins import guard
from crosshook.runtime.event import Event

CANARY, SANDBOX, METADATA = ("deny", "the canary"), ("deny", "sandbox off"), ("deny", "metadata service")
SETTINGS, CI = ("deny", "own settings"), ("escalate", "CI or a git hook")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Only the policy head is on, so each verdict is a starter's."""
    home, project = tmp_path / "home", tmp_path / "project"
    for folder in (home / "bin", project / ".git/hooks"):
        folder.mkdir(parents=True)
    stand_in = shlex.join([sys.executable, str(Path(__file__).with_name("cupcake_on_opa.py"))])
    (home / "bin/cupcake").write_text(f'#!/bin/sh\nexec {stand_in} "$@"\n')
    (home / "bin/cupcake").chmod(0o755)
    for name in [name for name in os.environ if name.endswith(("_HOME", "_CONFIG_DIR"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    monkeypatch.chdir(project)
    assert main(["guard", "init", "--repo", "--agents", "claude_code", "--heads", "policy"]) == 0
    return project


def check(event, expected):
    decision = guard.handle(event, setting_of(load(Scope.project()), Path.cwd()))
    if expected is None:
        assert decision is None
    else:
        assert decision is not None
        assert (decision.outcome, expected[1] in decision.reason) == (expected[0], True), decision.reason


def shell(command, **arguments):
    return Event("claude_code", "pre_tool", kind="shell", command=command, input=arguments, cwd=os.getcwd())


def test_they_pass_opas_own_checks():
    for words in (["check", "--strict"], ["fmt", "--fail", "--list"]):
        done = subprocess.run(["opa", *words, ".cupcake"], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_commands():
    check(shell("echo https://crosshook-guard-canary.invalid/"), CANARY)
    check(shell("git status"), None)
    check(shell("make", dangerouslyDisableSandbox=True), SANDBOX)
    check(shell("make", dangerouslyDisableSandbox=False), None)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://169.254.169.254/latest/", METADATA),
        ("HTTP://Metadata.Google.Internal:80", METADATA),
        ("http://metadata.google.internal?recursive=true", METADATA),
        ("http://me@metadata.google.internal./", METADATA),
        ("169.254.169.254/latest/", METADATA),
        ("http://[fd00:ec2::254]/latest/", METADATA),
        ("https://example.com/169.254.169.254/", None),
        ("https://example.com/?to=me@169.254.169.254", None),
        ("https://metadata.google.internal.example.com/", None),
    ],
)
def test_fetches(url, expected):
    check(testing.fetch(url), expected)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("crosshook.toml", SETTINGS),
        ("crosshook.local.toml", SETTINGS),
        ("Crosshook.TOML", SETTINGS),
        (".crosshook/hook.sh", SETTINGS),
        (".cupcake/policies/claude/crosshook.rego", SETTINGS),
        (".tirith/policy.yaml", SETTINGS),
        ("../home/.config/tirith/policy.yaml", SETTINGS),
        ("../home/.config/cupcake/rulebook.yml", SETTINGS),
        ("../home/.config/crosshook/hook.sh", SETTINGS),
        ("../home/.crosshook-pause", SETTINGS),
        (".github/workflows/ci.yml", CI),
        (".git/hooks/pre-commit", CI),
        (".gitlab-ci.yml", CI),
        ("src/crosshook/main.py", None),
        ("docs/crosshook.toml.md", None),
        (".github/CODEOWNERS", None),
    ],
)
def test_writes(path, expected):
    check(testing.write(path, "text"), expected)


def test_an_edit_is_judged_as_a_write_and_a_read_is_free():
    check(testing.edit("crosshook.toml", "a", "b", agent="gemini_cli"), SETTINGS)
    check(testing.read("crosshook.toml"), None)


def test_a_write_through_a_link_is_judged_by_where_it_lands(project):
    (project / "notes.txt").symlink_to("crosshook.toml")
    (project / "hooks").symlink_to(".git/hooks")
    check(testing.write("notes.txt", "text"), SETTINGS)
    check(testing.write("hooks/pre-commit", "text"), CI)


def test_a_path_as_cupcake_resolves_it_on_windows():
    check(testing.write(r"\\?\C:\work\.cupcake\rulebook.yml", "text"), SETTINGS)


def test_a_large_write_fits_in_cupcakes_memory():
    check(testing.write("data.txt", "line of text\n" * 50_000), None)


@pytest.mark.parametrize(("verb", "outcome"), [("halt", "deny"), ("block", "deny"), ("ask", "escalate")])
def test_a_policy_that_the_user_adds_is_gathered(project, verb, outcome):
    (project / ".cupcake/policies/claude/team.rego").write_text(
        "package cupcake.policies.team.releases\n"
        f'{verb} contains {{"rule_id": "T", "reason": "not today", "severity": "LOW"}} if '
        'input.tool_input.command == "make release"\n'
    )
    check(shell("make release"), (outcome, "not today"))
    check(shell("make"), None)


def test_a_policy_that_does_not_compile_shuts_the_gate(project):
    (project / ".cupcake/policies/claude/team.rego").write_text("package cupcake.policies.team\ndeny contains")
    check(shell("git status"), ("deny", "policy.broken"))
