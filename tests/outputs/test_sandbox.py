"""What `[sandbox]` writes and refuses. tests/live proves it on the agents."""

import fnmatch
import json
import tomllib

import pytest

from crosshook.adapters.sandboxing import key_patterns
from tests.support.project import files_in

TABLE = 'agents = ["claude_code", "codex_cli", "droid", "pi"]\n[sandbox]\nhide = ["$HOME/notes/**", "private/"]\n'


def claudes(project):
    return json.loads(project.read(".claude/settings.json"))["sandbox"]


def scripts(project, code=0, cwd=""):
    return {
        each["agent"]: each for each in json.loads(project.cli("status", "--json", code=code, cwd=cwd).out)["scripts"]
    }


def test_it_fails_shut_names_the_agents_that_it_misses_and_leaves_without_a_trace(project):
    project.put(".claude/settings.json", '\ufeff{\r\n  "permissions": {"deny": ["Read(~/.netrc)"]}\r\n}\r\n')
    project.put(".codex/config.toml", '# mine\nmodel = "x"\n\n[features]\nweb = true\n')
    before = files_in(project.root)
    project.put("crosshook.toml", TABLE)
    assert "For pi, only this confines a script: crosshook run" in project.cli("sync").out
    project.cli("sync", "--check")
    claude = json.loads(project.read(".claude/settings.json").lstrip("\ufeff"))["sandbox"]
    shut = [claude[key] for key in ("failIfUnavailable", "allowUnsandboxedCommands", "autoAllowBashIfSandboxed")]
    assert shut == [True, False, False] and {"~/notes", "./private"} < set(claude["filesystem"]["denyRead"])
    codex = tomllib.loads(project.read(".codex/config.toml"))
    assert codex["permissions"][codex["default_permissions"]]["filesystem"]["~/notes"] == "deny"
    project.cli("eject")
    assert files_in(project.root) == before


@pytest.mark.parametrize("folder", ["root", "home"])
def test_a_sandbox_of_the_users_is_never_loosened(project, folder):
    base = getattr(project, folder)
    project.put(base / ".claude/settings.json", '{"sandbox": {"enabled": true, "network": {"allowedDomains": ["a"]}}}')
    project.put(base / ".codex/config.toml", 'default_permissions = ":read-only"\n')
    project.put("crosshook.toml", TABLE + 'writable = ["~/.m2"]\n')
    said = project.cli("sync").out
    project.cli("sync", "--check")
    assert "does not hold on codex_cli" in said and "for claude_code no path or network is opened" in said
    claude = claudes(project)
    assert "allowWrite" not in claude["filesystem"] and claude.get("network") in (None, {"allowedDomains": ["a"]})
    assert "~/notes" in claude["filesystem"]["denyRead"]
    assert all("crosshook" not in path.read_text() for path in project.root.glob(".codex/config.toml"))


def test_a_teammates_own_settings_do_not_change_what_is_committed(project):
    project.put("crosshook.toml", TABLE)
    project.cli("sync")
    project.put(project.home / ".claude/settings.json", '{"sandbox": {"enabled": true}}')
    project.put(project.home / ".codex/config.toml", 'sandbox_mode = "workspace-write"\n')
    project.cli("sync", "--check")
    assert "sandbox_mode in ~/.codex/config.toml" in scripts(project, None)["codex_cli"]["ways_out"][0]


def test_status_says_where_a_script_is_not_confined(project):
    project.put("crosshook.toml", TABLE + '[[rule]]\nshell = "x"\n')
    project.cli("sync")
    project.put("web/a", "")

    def confined(**options):
        return [name for name, each in scripts(project, None, **options).items() if "its own" in each["confined"]]

    if project.python.suffix != ".exe":
        assert confined() == ["claude_code", "codex_cli", "droid"] and "pi" in scripts(project, None)
        assert confined(cwd="web") == ["codex_cli", "droid"]
        project.put(".claude/settings.local.json", '{"sandbox": {"enabled": false}}')
    (project.root / ".factory/settings.json").unlink()
    assert set(confined()) <= {"codex_cli"} and scripts(project, 1)["droid"]["lapsed"]


@pytest.mark.parametrize("line", ['hide = ["*.pem"]', 'writable = ["~/"]', 'writable = ["~/../x"]', 'hide = ["."]'])
def test_a_path_that_no_mount_can_hold_is_refused_with_its_line(project, line):
    project.put("crosshook.toml", f"[sandbox]\n{line}\n")
    assert "crosshook.toml:2" in project.cli("sync", code=2).err


def test_the_patterns_for_ssh_spare_only_what_is_public():
    def is_hidden(name):
        return any(fnmatch.fnmatch(name.lower(), each.rpartition("/")[2].lower()) for each in key_patterns())

    keys = ["id_rsa", "id_ed25519_sk", "github", "gitlab", "aws", "tests", "staging", "big", "a.pem", "old~", "mypub"]
    assert [name for name in keys if not is_hidden(name)] == []
    assert not any(map(is_hidden, ["config", "known_hosts", "id_rsa.pub"]))
