"""`--require` with a revision or a source, `update --check`, and the revisions in `status`."""

import json
import re
import shutil

import pytest

from crosshook import testing
from crosshook.outputs.managed import installed
from tests.support.git import commit, git, start
from tests.support.packs import pack_repo, url
from tests.support.project import files_in

RULE = '[[rule]]\nshell = "{} *"\n'


@pytest.fixture
def team(project):
    start(project).put("crosshook.toml", 'agents = ["claude_code"]\n')
    return project


@pytest.fixture
def pack(team):
    return pack_repo(team, files={"crosshook.toml": RULE.format("v1")})


def release(pack, *tags):
    """Gives the last commit."""
    for tag in tags:
        pack.put("crosshook.toml", RULE.format(tag))
        commit(pack)
        git(pack, "tag", "-f", "-a", "-m", tag, tag)
    return git(pack, "rev-parse", "HEAD").strip()


def require(team, *packs, code=0):
    done = team.cli("sync", "--check", "--require", *packs, code=code)
    return done.out + done.err


def edit(team, pattern, new):
    text, count = re.subn(pattern, new, team.read("crosshook.toml"))
    assert count
    team.put("crosshook.toml", text)
    team.cli("sync")


def follow(team, said):
    team.cli(*re.findall(r": crosshook (.*)", said)[-1].split())


def checked(team, *words, code):
    before = files_in(team.root), files_in(team.home)
    said = json.loads(team.cli("update", "--check", "--json", *words, code=code).out)
    assert (files_in(team.root), files_in(team.home)) == before and said["up_to_date"] == (code == 0)
    return [(each["state"], each["latest"]) for each in said["packs"]]


def test_a_revision_is_met_by_itself_or_a_later_tag_with_no_network(team, pack):
    at = release(pack, "v1.9", "v1.10")
    team.cli("add", url(pack), "--rev", "v1.9")
    said = require(team, "acme@v1.10", code=1)
    assert "is at v1.9, and must be at v1.10 or a later version tag" in said
    require(team, f"acme@{at}", code=1)
    follow(team, said)
    pack.root.rename(team.base / "gone")
    require(team, "acme@v1.10", "ACME@v1.9,acme@1.10.0", f"acme@{at}\nacme@{at[:7].upper()}\n", f"{url(pack)}@v1")
    for unmet in ("acme@v1.11", "acme@main", f"acme@{at[:3]}", "acme@v1,acme@v2", f"{url(pack)}@v1 other"):
        require(team, unmet, code=1)


def test_a_pre_release_comes_before_its_release(team, pack):
    release(pack, "v2.0.0-rc.1")
    team.cli("add", url(pack), "--rev", "v2.0.0-rc.1")
    require(team, "acme@v1")
    require(team, "acme@v2", code=1)


@pytest.mark.parametrize("sealed", [True, False])
def test_a_branch_with_the_name_of_a_version_is_no_later_tag(team, pack, sealed):
    git(pack, "branch", "v9")
    team.cli("add", url(pack), "--rev", "v9")
    if not sealed:
        edit(team, "seal = .*\n", "")
    require(team, "acme@v9")
    assert "no tag" in require(team, "acme@v2", code=1)


def test_with_a_source_the_name_does_not_count(team, pack):
    fork = pack_repo(team, "fork")
    team.cli("add", url(fork), "--rev", "v1", "--name", "acme")
    assert f"is missing. The packs here come from {url(fork)}" in require(team, f"{url(pack)}@v1", code=1)
    edit(team, "/fork", "/acme")
    assert "was edited" in require(team, url(pack), code=1)
    team.cli("remove", "acme")
    team.cli("add", url(pack), "--name", "ours")
    require(team, url(pack), "../acme", pack.root)
    edit(team, "seal =", 'mode = "observe"\nseal =')
    assert "only observes" in require(team, url(pack), code=1)


def test_each_spelling_of_a_source_and_no_credential_in_what_is_printed(team):
    pack = pack_repo(team, files={"strict/crosshook.toml": RULE.format("a"), "lax/crosshook.toml": ""})
    git(pack, "tag", "strict@1.2.0")
    git(team, "config", "--global", f"url.{url(pack)}.insteadOf", "git@git.example.com:acme/policy.git")
    team.cli("add", "git@git.example.com:acme/policy.git//strict", "--rev", "strict@1.2.0")
    secret = "https://me:hunter2,x@y@git.example.com/acme/policy"
    for source in ("git@git.example.com:acme/policy", "git.example.com/acme/policy.git", secret):
        require(team, f"{source}//strict", f"{source}//strict@strict@1.1.0")
        for unmet in (source, f"{source}//lax", f"{source}//strict@strict@1.3.0"):
            assert "hunter2" not in require(team, unmet, "--json", code=1)
    edit(team, "git@git.example.com:acme/policy", secret)
    require(team, "strict@strict@1.2.0")
    for command in ("status", "update --check", "remove strict --dry-run"):
        for flags in ((), ("--json",)):
            done = team.cli(*command.split(), *flags, code=None)
            assert "hunter2" not in re.sub(r"-source = .*", "", done.out + done.err)  # a diff is the file's own text


def test_a_path_may_hold_a_space_and_an_at_sign(team):
    pack = pack_repo(team, "job@2/our policy")
    team.cli("add", pack.root, "--rev", "v1", "--name", "acme")
    require(team, pack.root, f"{pack.root}@v1", f"{url(pack)}@v1")
    assert "is at v1" in require(team, f"{pack.root}@v2", code=1)


@pytest.mark.parametrize("text", ["", " , ", "acme@", "@v1", "acme@>=v1*", "https://me:hunter2@host/acme@"])
def test_a_requirement_that_says_nothing_is_an_error(team, pack, text):
    team.cli("add", url(pack))
    said = require(team, text, code=2)
    assert "NAME[@REV] or SOURCE[@REV]" in said and "hunter2" not in said


def test_a_rev_that_was_edited_by_hand_counts_only_once_the_copy_has_followed(team, pack):
    old = release(pack)
    team.cli("add", url(pack), "--rev", "v1")
    new = release(pack, "v2")
    edit(team, '"v1"', '"v2"')
    team.cli("update", "acme", "--rev", old)  # which mends a copy, and must not vouch for the rev
    said = require(team, "acme@v2", code=1)
    assert "v2 (edited)" in team.cli("status").out and checked(team, code=1) == [("behind", new)]
    edit(team, old, new)
    require(team, f"acme@{new}", code=1)
    edit(team, new, old)
    follow(team, said)
    require(team, "acme@v2")
    assert "v2 *" in team.read(".crosshook/packs/acme/crosshook.toml")


def test_a_source_that_became_a_plain_folder_keeps_no_commit(team, pack):
    team.cli("add", "../acme")
    team.put("../plain/crosshook.toml", "")
    edit(team, "../acme", "../plain")
    team.cli("update")
    assert "has no revision" in require(team, f"acme@{release(pack)}", code=1)


def test_a_table_with_no_seal_is_held_against_its_source(team, pack):
    team.cli("add", url(pack), "--rev", "v1")
    release(pack, "v2")
    edit(team, "seal = .*\n", "")
    require(team, "acme@v1", url(pack))
    edit(team, '"v1"', '"v2"')
    assert "is not what its source has at v2" in require(team, "acme@v2", code=1)
    edit(team, '"v2"', '"v1"')
    pack.root.rename(team.base / "gone")
    require(team, "acme")
    said = require(team, "acme@v1", code=1)
    (team.base / "gone").rename(pack.root)
    follow(team, said)
    pack.root.rename(team.base / "gone")
    require(team, "acme@v1")


@pytest.mark.parametrize("how", ["added", "written", "edited", "copy edited"])
def test_a_pack_that_another_brings(team, pack, how):
    release(pack, "v2", "v3")
    outer = pack_repo(team, "outer", {"crosshook.toml": 'agents = ["claude_code"]\n'})
    if how == "written":
        outer.put("crosshook.toml", f'[[pack]]\nsource = "{url(pack)}"\nrev = "v2"\n')
    else:
        start(outer).cli("add", url(pack), "--rev", "v1" if how == "edited" else "v2")
    if how == "edited":
        edit(outer, '"v1"', '"v2"')
    if how == "copy edited":
        outer.put(".crosshook/packs/acme/crosshook.toml", "")
    commit(outer)
    git(outer, "tag", "v7")
    team.cli("add", url(outer), "--rev", "v7")
    for wanted in ("acme@v2", f"{url(pack)}@v1"):
        require(team, wanted, code=int("edited" in how))
    assert 'In the pack "outer"' in require(team, "acme@v3", code=1)
    packs = json.loads(team.cli("status", "--json").out)["packs"]
    assert [(each["name"], each["rev"], each["brought_by"], each["edited"]) for each in packs] == [
        ("outer", "v7", None, False),
        ("acme", "v2", "outer", "edited" in how),
    ]


def test_a_pack_that_brings_one_of_its_own_name_meets_that_source_only_if_it_holds(team, pack):
    outer = pack_repo(team, "team/acme", {"crosshook.toml": f'[[pack]]\nsource = "{url(pack)}"\n'})
    if team.cli("add", url(outer), code=None).code == 0:
        holds = team.cli("try", "--shell", "v1 x", "--expect", "deny", code=None).code == 0
        require(team, url(pack), code=0 if holds else 1)
        team.cli("status")


def test_check_finds_a_newer_release_of_the_same_series(team, pack):
    release(pack, "v1.9", "v2-rc1", "docs/v9", "nightly")
    team.cli("add", url(pack), "--rev", "v1.9")
    assert checked(team, code=0) == [("current", None)]
    release(pack, "v1.10")
    assert checked(team, code=1) == [("behind", "v1.10")]
    follow(team, team.cli("update", "--check", code=1).out)
    assert "Every pack is up to date" in team.cli("update", "--check").out
    moved = release(pack, "v1.10")
    assert checked(team, code=1) == [("behind", moved)]
    assert "has moved" in team.cli("update", code=2).err


@pytest.mark.parametrize("rev", [(), ("--rev", "main")])
def test_check_finds_a_branch_that_has_moved(team, pack, rev):
    team.cli("add", "../acme", *rev)
    checked(team, code=0)
    commit(pack)
    assert checked(team, code=1) == [("behind", release(pack))]
    team.cli("update")
    checked(team, code=0)


@pytest.mark.parametrize("kind", ["tagged commit", "untagged commit", "stable"])
def test_check_finds_a_release_that_came_after_a_commit_or_a_plain_tag(team, pack, kind):
    commit(pack)
    at = release(pack, *{"tagged commit": ["v2"], "untagged commit": [], "stable": ["stable"]}[kind])
    team.cli("add", url(pack), "--rev", "stable" if kind == "stable" else at[:10])
    checked(team, code=0)
    commit(pack)
    checked(team, code=0)
    release(pack, "v3")
    assert checked(team, code=1) == [("behind", "v3")]


def test_a_source_that_cannot_be_read_is_not_up_to_date_and_hides_no_other(team, pack):
    assert checked(team, code=0) == []
    team.put("../plain/crosshook.toml", RULE.format("a"))
    team.cli("add", url(pack), "--rev", "v1")
    team.cli("add", "../plain")
    pack.root.rename(team.base / "gone")
    assert checked(team, code=2) == [("unknown", None), ("current", None)]
    assert checked(team, "plain", code=0) == [("current", None)]
    team.put("../plain/crosshook.toml", RULE.format("b"))
    assert checked(team, code=1) == [("unknown", None), ("behind", None)]
    assert "takes no --rev" in team.cli("update", "--check", "--rev", "v1", code=2).err
    assert "has no revision" in require(team, "plain@v1", code=1)


def test_status_shows_each_packs_revision_also_when_a_copy_has_drifted(team, pack):
    at = release(pack, "v2")
    team.put("../home/.config/crosshook/crosshook.toml", 'agents = ["claude_code"]\n')
    team.cli("add", url(pack), "--rev", "v1", "--name", "mine", "--user")
    team.cli("add", url(pack), "--rev", "v2")
    assert re.search(rf"acme +project +v2 +{at[:12]} +{re.escape(url(pack))}", team.cli("status").out)
    assert "update mine --user --rev v2" in team.cli("update", "--check", "--user", code=1).out
    require(team, "mine", code=1)
    shutil.rmtree(team.root / ".crosshook/packs/acme")
    packs = json.loads(team.cli("status", "--json", code=1).out)["packs"]
    assert [(each["layer"], each["rev"], each["commit"] == at, each["edited"]) for each in packs] == [
        ("user", "v1", False, False),
        ("project", "v2", True, True),
    ]


def test_status_shows_the_revision_of_a_managed_pack(team, pack, monkeypatch):
    monkeypatch.setattr(installed, "MACHINE", team.base / "out")
    monkeypatch.setattr(installed, "this_system", lambda: "linux")
    team.cli("add", url(pack), "--rev", "v1")
    team.cli("sync", "--managed", "--out", team.base / "out", "--os", "linux")
    team.cli("remove", "acme")
    packs = json.loads(team.cli("status", "--json", code=None).out)["packs"]
    assert [(each["layer"], each["rev"], each["edited"]) for each in packs] == [("managed", "v1", False)]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("crosshook.toml", RULE.format("v1").encode(), b"# why\n" + RULE.format("v1").encode()),
        ("data.json", b'{"a": 1}', b'{\n  "a": 1\n}\n'),
        ("data.yaml", b"a: 1\n", b"a:   1  # one\n"),
        ("README.md", b"* one\n", b"- one\n"),
        ("data.bin", b"\0\r\n", b"\0\n"),
    ],
)
def test_a_release_that_changes_only_layout_is_copied_exactly(team, name, old, new):
    pack = pack_repo(team, files={"crosshook.toml": RULE.format("v1"), name: old})
    team.cli("add", url(pack), "--rev", "v1")
    pack.put(name, new)
    commit(pack)
    git(pack, "tag", "v2")
    team.cli("update", "acme", "--rev", "v2")
    copy = team.root / ".crosshook/packs/acme" / name
    assert copy.read_bytes() == new
    require(team, "acme@v2")
    copy.write_bytes(old)
    follow(team, team.cli("sync", code=2).err)
    assert copy.read_bytes() == new


def test_a_copy_that_git_checked_out_with_crlf_is_in_sync(team, pack):
    team.cli("add", url(pack), "--rev", "v1")
    team.put(".crosshook/packs/acme/crosshook.toml", RULE.format("v1").replace("\n", "\r\n").encode())
    assert json.loads(team.cli("sync", "--check", "--json").out)["in_sync"]


NAMED = "".join(f'{RULE.format(name)}name = "{name}"\n' for name in ("one", "two"))


def logged(team):
    """What a call's record says of acme, its state in a report, and the page."""
    team.cli("install", "claude_code", "builtin:log")
    team.fire("claude_code", testing.shell("ls"))
    record = json.loads(team.cli("log", "--json").out.splitlines()[-1])
    (seat,) = json.loads(team.cli("report", "--all-repos", "--json").out)["seats"]
    return record["packs"]["acme"], seat["states"]["acme"], team.cli("report", "--all-repos", "-o", "-").out


@pytest.mark.parametrize("is_nested", [False, True])
def test_skipped_rules_show_and_a_pack_with_none_left_does_not_count(team, is_nested):
    pack = pack_repo(team, "inner" if is_nested else "acme", files={"crosshook.toml": NAMED})
    if is_nested:
        inner, pack = pack, pack_repo(team, files={"crosshook.toml": "version = 1\n"})
        pack.cli("add", url(inner), "--rev", "v1")
        commit(pack)
        git(pack, "tag", "-f", "v1")
    team.cli("add", url(pack), "--rev", "v1")
    edit(team, 'rev = "v1"', 'rev = "v1"\nskip = ["one"]')
    require(team, "acme@v1")
    field, state, page = logged(team)
    assert (field["skipped"], state) == ("one", "partly skipped") and "skipping one" in page
    edit(team, r'\["one"\]', '["one", "two"]')
    assert "has nothing left in force" in require(team, "acme@v1", code=1)
    field, state, _ = logged(team)
    assert (field["skipped"], field["mode"], state) == ("one, two", "skipped", "all skipped")


def test_a_rev_that_was_edited_by_hand_is_not_logged_as_true(team, pack):
    team.cli("add", url(pack), "--rev", "v1")
    edit(team, 'rev = "v1"', 'rev = "v9"')
    field, state, page = logged(team)
    assert (set(field), state) == ({"content", "edited"}, "pin edited") and "v9" not in page
