import json
import shutil
from unittest import mock

import pytest

from crosshook import testing
from crosshook.config.pack_copies import MAX_BYTES
from tests.support.git import commit, git, start
from tests.support.packs import EXAMPLE, pack_repo, url
from tests.support.project import Project, files_in

FORCE, DEBUGGER = testing.shell("git push --force origin main"), testing.write("a.py", "breakpoint()")
LOCK = testing.write("uv.lock", "x")
COPY = ".crosshook/packs/acme"


@pytest.fixture
def team(project):
    start(project).put("crosshook.toml", 'agents = ["claude_code", "codex_cli"]\n')
    return project


def outcomes(project, *events):
    return [project.fire("claude_code", event).outcome for event in events]


def loosen(team, line):
    team.put("crosshook.toml", f"{team.read('crosshook.toml')}{line}\n")


def test_a_pack_blocks_in_a_clone_once_its_source_is_gone(team):
    pack = pack_repo(team)
    said = team.cli("add", url(pack), "--rev", "v1").out
    assert (
        "+ rule no-force-push" in said.partition("with care")[0] and "+ hook no_debugger" in said.partition("care")[2]
    )
    assert "agents =" not in said  # which are the project's own
    commit(team)
    shutil.rmtree(pack.root)
    git(team, "clone", "-q", "-c", "core.autocrlf=true", ".", "../clone")
    clone = Project(team.base, "clone")
    assert outcomes(clone, FORCE, DEBUGGER, testing.shell("ls")) == ["deny", "deny", "allow"]
    clone.cli("sync", "--check", "--require", "acme")
    assert "deny: shell git push --force" in clone.cli("verify", "--checks-only").out
    clone.fire("claude_code", LOCK)
    assert f"(pack acme, {COPY}/crosshook.toml:10)" in clone.cli("why").out


def test_update_follows_a_branch_and_remove_leaves_nothing(team):
    pack, before = pack_repo(team), files_in(team.root)
    team.cli("add", url(pack))
    pack.put("crosshook.toml", '[[rule]]\nshell = "ls *"\n[[rule]]\nshell = "npm test"\naction = "approve"\n')
    (pack.root / "no_debugger.py").unlink()
    commit(pack)
    added = files_in(team.root)
    policy = json.loads(team.cli("update", "--dry-run", "--json").out)["policy"]
    assert files_in(team.root) == added
    assert [each["what"] for each in policy if each["sign"] == "+" and each["loosens"]] == [
        "rule: shell = 'npm test', action = 'approve'"
    ]
    team.cli("update", "acme")
    assert outcomes(team, FORCE, testing.shell("ls")) == ["allow", "deny"]
    assert not (team.root / COPY / "no_debugger.py").exists()
    team.cli("sync", "--check")
    team.cli("remove", "acme")
    assert files_in(team.root) == before


def test_a_folder_in_a_repo_and_a_plain_folder_are_packs(team):
    pack = pack_repo(team, files={"policy/crosshook.toml": '[[rule]]\nshell = "ls *"\n', "other.txt": "x"})
    team.cli("add", f"{url(pack)}//policy")
    shutil.copytree(EXAMPLE, team.base / "plain")
    team.cli("add", "../plain")
    assert outcomes(team, testing.shell("ls"), DEBUGGER) == ["deny", "deny"]
    assert list(files_in(team.root / ".crosshook/packs/policy")) == ["crosshook.toml"]


def test_adding_runs_none_of_the_packs_code(team):
    files = {"crosshook.toml": '[[hook]]\ncommand = "python3 h.py"\n', "h.py": f"open({str(team.base / 'ran')!r}, 'w')"}
    team.cli("add", url(pack_repo(team, files=files)))
    assert not (team.base / "ran").exists()


@pytest.mark.parametrize("file", ["no_debugger.py", "crosshook.toml", "json.py"])
def test_an_edited_copy_is_drift_and_update_restores_it(team, file):
    team.cli("add", url(pack_repo(team)))
    sound = files_in(team.root)
    team.put(f"{COPY}/{file}", "# nothing\n")
    assert "was edited" in team.cli("sync", "--check", code=1).out
    assert "was edited" in team.cli("status", code=1).out
    again = team.cli("sync", code=2).err.rpartition("run: crosshook ")[2]
    team.cli(*again.strip(".\n").split())
    assert files_in(team.root) == sound


def test_skip_and_observe_leave_what_is_required(team):
    team.cli("add", url(pack_repo(team)))
    added = team.read("crosshook.toml")
    loosen(team, 'skip = ["no-lockfile-edits"]')
    team.cli("sync")
    assert outcomes(team, LOCK, DEBUGGER, FORCE) == ["allow", "deny", "deny"]
    team.put("crosshook.toml", added + 'mode = "observe"\n')
    team.cli("sync")
    assert outcomes(team, LOCK, DEBUGGER, FORCE) == ["allow", "allow", "deny"]
    assert "only observes" in team.cli("sync", "--check", "--require", "acme", code=1).out
    assert "is missing" in team.cli("sync", "--check", "--require", "other", code=1).out
    for name, fault in (("no-force-push", "cannot be skipped"), ("no-lockfile-edit", "no-lockfile-edits")):
        team.put("crosshook.toml", added + f'skip = ["{name}"]\n')
        assert fault in team.cli("sync", code=2).err


def test_the_project_cannot_loosen_a_packs_guard_and_a_twin_runs_once(team):
    counting = 'from crosshook import run\nrun(lambda event: open("calls", "a").write("x") and None)\n'
    hooks = '[[hook]]\ncommand = "builtin:guard"\n[[hook]]\ncommand = "python3 hooks/count.py"\n'
    loosen(team, f'{hooks}[guard]\nallow = ["git reset --hard"]')
    team.put("hooks/count.py", counting)
    team.cli("sync")
    reset = testing.shell("git stash pop; git reset --hard")
    assert outcomes(team, reset) == ["allow"]
    team.cli("add", url(pack_repo(team, files={"crosshook.toml": hooks, "hooks/count.py": counting})))
    assert outcomes(team, reset, testing.shell("ls")) == ["deny", "allow"]
    assert team.read("calls") == "xxx"


def test_a_pack_carries_instructions_permissions_and_skills(team):
    config = '[instructions]\ntext = "Use uv."\n[permissions]\nrules = ["deny:shell:curl *"]\n[[skill]]\npath = "s/*"\n'
    skill = "---\nname: ship\ndescription: Ships.\n---\nShip it.\n"
    loosen(team, '[instructions]\ntext = "Be brief."')
    team.cli("add", url(pack_repo(team, files={"crosshook.toml": config, "s/ship/SKILL.md": skill})))
    assert "Use uv.\n\nBe brief." in team.read("AGENTS.md")
    assert "Ship it." in team.read(".claude/skills/ship/SKILL.md")
    assert "Bash(curl" in team.read(".claude/settings.json")
    assert team.fire("codex_cli", testing.shell("env curl x")).outcome == "deny"
    team.cli("sync", "--check")


def test_a_pack_brings_the_packs_that_it_uses(team):
    base = pack_repo(team, "base")
    team.cli("add", url(pack_repo(team, files={"crosshook.toml": f'[[pack]]\nsource = "{url(base)}"\n'})))
    assert outcomes(team, FORCE, DEBUGGER) == ["deny", "deny"]
    team.cli("sync", "--check", "--require", "acme", "base")


def test_your_own_pack_holds_in_any_repo(team):
    team.put("../home/.config/crosshook/crosshook.toml", 'agents = ["claude_code"]\n')
    team.cli("add", url(pack_repo(team)), "--user")
    assert [team.fire("claude_code", each, user=True).outcome for each in (FORCE, DEBUGGER)] == ["deny", "deny"]


def _link_out(pack):
    (pack.root / "key").symlink_to("../home/.ssh/id_rsa")


FAULTS = {
    "no tag, branch or commit": (None, "--rev", "v9"),
    "take it for an option": (None, "--rev=--upload-pack=x"),
    "link that leaves the pack": (_link_out,),
    "../x.py leaves the pack": (lambda pack: pack.put("crosshook.toml", '[[hook]]\ncommand = "python3 ../x.py"\n'),),
    "a pack may hold": (lambda pack: pack.put("large", b"\0" * (MAX_BYTES + 1)),),
    "form a cycle": (lambda pack: pack.put("crosshook.toml", f'[[pack]]\nsource = "{url(pack)}"\n'),),
    "has no crosshook.toml": (lambda pack: (pack.root / "crosshook.toml").unlink(),),
    "cannot name a pack": (None, "--name", "../up"),
    "a rule needs one of": (lambda pack: pack.put("crosshook.toml", '[[rule]]\nname = "x"\n'),),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_pack_is_a_clear_error_and_nothing_is_written(team, fault):
    pack, (spoil, *flags) = pack_repo(team), FAULTS[fault]
    if spoil:
        spoil(pack)
        commit(pack)
    before = files_in(team.root)
    assert fault in team.cli("add", url(pack), *flags, code=2).err
    assert files_in(team.root) == before


def test_a_bad_source_a_second_of_one_name_and_a_moved_tag_are_refused(team):
    pack = pack_repo(team)
    team.cli("add", url(pack), "--rev", "v1")
    before = files_in(team.root)
    pack.put("more", "x")
    commit(pack)
    git(pack, "tag", "-f", "v1")
    assert "has moved" in team.cli("update", code=2).err
    assert "already a pack" in team.cli("add", url(pack), code=2).err
    assert "git ls-remote failed" in team.cli("add", f"{url(pack)}-gone", code=2).err
    assert "option" in team.cli("add", "--", "--upload-pack=x", code=2).err
    assert files_in(team.root) == before


def test_a_bundle_carries_the_packs_and_says_that_a_package_stays(team):
    pack = pack_repo(team)
    more = '[permissions]\nrules = ["deny:shell:curl *"]\n[[rule]]\nafter_write = "*.md"\nrun = "sh lint.sh {files}"\n'
    pack.put("crosshook.toml", pack.read("crosshook.toml") + more)
    pack.put("lint.sh", "echo LINTED; exit 1")
    commit(pack)
    team.put(
        "crosshook.toml",
        f'folders = ["api"]\n{team.read("crosshook.toml")}[permissions]\nrules = ["deny:shell:nc *"]\n',
    )
    team.put("api/crosshook.toml", '[[rule]]\nshell = "ls *"\n')
    team.cli("add", url(pack))
    out, user = team.base / "dist", Project(team.base, "elsewhere")
    assert "api/crosshook.toml was left out" in team.cli("bundle", "--out", out).out
    shutil.rmtree(team.root / ".crosshook")

    def said(event):
        event.cwd = str(user.root)
        native, payload = testing.payload_for(event, "claude_code")
        done = user.run(f"python3 '{next(out.glob('*.py'))}' claude_code", payload)
        return testing.read_reply("claude_code", native, done.out, done.err, done.code)

    events = (FORCE, DEBUGGER, testing.shell("curl x"), testing.shell("nc x"))
    assert [(said(each).outcome, "broken" in said(each).reason) for each in events] == [("deny", False)] * 4
    assert said(testing.write("a.py", "x = 1")).outcome == said(testing.shell("ls")).outcome == "allow"
    user.put("a.md", "x")
    assert "LINTED" in said(testing.write("a.md", "x", event="post_tool", cwd=str(user.root))).reason


def test_a_required_pack_must_reach_an_agent(team):
    team.cli("add", url(pack_repo(team)))
    team.put("crosshook.toml", team.read("crosshook.toml").replace('"claude_code", "codex_cli"', '"zed"'))
    team.cli("sync", code=None)
    assert "reaches no agent" in team.cli("sync", "--check", "--require", "acme", code=1).out


def test_a_packs_commands_find_its_files_however_they_name_them(team):
    config = """\ufeff[[hook]]\r
command = '"$CLAUDE_PROJECT_DIR"/hooks/no.sh'\r
protocol = "claude_code"\r
[[hook]]\r
command = "python3 -m gates.push"\r
"""
    push = 'from crosshook import Decision, run\nrun(lambda event: Decision.deny("from the module"))\n'
    script = "#!/bin/sh\r\necho from the script >&2; exit 2\r\n"
    files = {"crosshook.toml": config, "hooks/no.sh": script, "gates/__init__.py": "", "gates/push.py": push}
    pack = pack_repo(team, files=files)
    (pack.root / "hooks/no.sh").chmod(0o755)
    commit(pack)
    team.cli("add", url(pack))
    reason = team.fire("codex_cli", testing.shell("ls")).reason
    assert "from the script" in reason and "from the module" in reason
    team.cli("sync", "--check")


def test_eject_takes_out_an_edited_pack_and_an_overlay(project):
    before = files_in(start(project).root)
    project.cli("add", url(pack_repo(project)))
    project.put("crosshook.local.toml", '[[rule]]\nshell = "ls"\n')
    project.cli("sync")
    project.put(f"{COPY}/no_debugger.py", "")
    project.cli("eject")
    (project.root / "crosshook.local.toml").unlink()
    assert files_in(project.root) == before


@pytest.mark.parametrize(
    ("table", "skippable"),
    [
        ('[[rule]]\nname = "pushes"\nshell = "git push *"', "pushes"),
        ('[[rule]]\nname = "pushes"\nshell = "git push *"\nrequired = true', None),
        ('[[rule]]\nshell = "git push *"', None),
        ('[[hook]]\ncommand = "builtin:guard"', "guard"),
        ('[[hook]]\ncommand = "builtin:guard"\nrequired = true', None),
        ('[permissions]\nrules = ["deny:shell:git push *"]', None),
    ],
)
def test_why_offers_a_skip_only_where_one_works(team, table, skippable):
    assert "True" not in team.cli("add", url(pack_repo(team, files={"crosshook.toml": table}))).out
    assert outcomes(team, FORCE) == ["deny"]
    assert team.cli("why").out.partition(", or add ")[2].partition(" to skip")[0].strip('"') == (skippable or "")
    if skippable:
        loosen(team, f'skip = ["{skippable}"]')
        team.put("crosshook.toml", team.read("crosshook.toml") + '\n[[rule]]\nshell = "npm *"\n')  # keeps an entry
        team.cli("sync")
        assert outcomes(team, FORCE) == ["allow"]


def test_with_no_pack_there_is_none_to_remove(team):
    assert 'no pack "acme"' in team.cli("remove", "acme", code=2).err


def test_the_projects_own_permission_is_written_beside_a_packs(team):
    team.cli("add", url(pack_repo(team, files={"crosshook.toml": '[permissions]\nrules = ["deny:shell:nc *"]\n'})))
    team.cli("permissions", "--rule", "deny:shell:curl *", "--write", "--agents", "claude_code")
    assert {"Bash(curl *)", "Bash(nc *)"} <= set(json.loads(team.read(".claude/settings.json"))["permissions"]["deny"])


@pytest.mark.parametrize("command", ["update", "remove"])
def test_a_pack_whose_copy_is_now_refused_can_still_be_updated_or_removed(team, command):
    source = team.put("../acme/crosshook.toml", '[[rule]]\nshell = "Bash(npm *)"\n')
    with mock.patch("crosshook.config.loading.first_slip", return_value=None):  # as an earlier release took it
        team.cli("add", source.parent)
    assert "crosshook update acme" in team.cli("sync", code=2).err
    source.write_text('[[rule]]\nshell = "npm *"\n')
    team.cli(command, "acme")
    team.cli("sync", "--check")


@pytest.mark.parametrize(
    ("file", "change", "said"),
    [
        (".claude/settings.json", lambda text: text.replace("{", '{"disableAllHooks": true,', 1), "disableAllHooks"),
        (".claude/settings.local.json", lambda _: '{"disableAllHooks": true}', "disableAllHooks"),
        (".claude/settings.json", lambda text: text.replace("{", "{ // ours\n", 1), "drops the whole file"),
        (".codex/config.toml", lambda _: "[features]\nhooks = false\n", "features.hooks"),
        (".gitignore", lambda _: ".codex\n", "git ignores"),
    ],
)
def test_require_fails_for_whatever_a_clone_would_have_that_keeps_the_pack_from_holding(project, file, change, said):
    start(project).put("../pack/crosshook.toml", 'agents = ["claude_code", "codex_cli"]\n[[rule]]\nshell = "npm *"\n')
    project.cli("add", "../pack", "--name", "acme")
    project.put(".git/info/exclude", ".claude/settings.local.json\n")
    for personal in (".claude/settings.local.json", project.home / ".claude/settings.json"):
        project.put(personal, '{"disableAllHooks": true}')
    project.cli("sync", "--check", "--require", "acme")
    project.put(file, change(project.read(file) if (project.root / file).exists() else ""))
    if "local" in file:
        git(project, "add", "-f", file)
    assert said in project.cli("sync", "--check", "--require", "acme", code=1).out


def test_a_packs_javascript_handler_finds_the_module(project):
    project.let_run("node")
    project.put(
        "../policy/h.mjs", 'import * as c from "./.crosshook/crosshook.mjs"\nawait c.run(() => c.Decision.warn("a"))'
    )
    project.put("../policy/crosshook.toml", '[[hook]]\ncommand = "node h.mjs"\n')
    project.put("crosshook.toml", 'agents = ["claude_code"]\n')
    project.cli("add", "../policy")
    project.cli("sync", "--check")
    project.cli("try", "--shell", "ls", "--expect", "warn")
