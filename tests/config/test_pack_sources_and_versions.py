from itertools import pairwise

import pytest

from crosshook.config.pack_sources import place_of, without_logins
from crosshook.config.pack_versions import is_at_least, newest

POLICY = "https://git.example.com/acme/policy.git"


@pytest.mark.parametrize(
    "spelling",
    [
        "https://git.example.com/acme/policy",
        "https://GIT.example.com:443/acme/policy.git/",
        "https://me:p@ss@git.example.com/acme/policy",
        "git@git.example.com:acme/policy.git",
        "git.example.com:/acme/policy",
        "ssh://git@git.example.com:22/acme/policy.git",
        "git+ssh://git@git.example.com/acme/policy//.",
    ],
)
def test_spellings_of_one_source(spelling, tmp_path):
    assert place_of(spelling, tmp_path) == place_of(POLICY, tmp_path)


@pytest.mark.parametrize(
    "other",
    [
        "https://git.example.com/fork/policy.git",
        "https://git.example.com/acme/policy-old.git",
        "https://git.example.com/Acme/policy.git",
        "https://git.example.com/acme/policy.git//lax",
        "https://git.example.com/acme//policy",
        "https://git.example.com:8443/acme/policy.git",
        "https://git.example.com@other.example/acme/policy.git",
        "https://other.example#@git.example.com/acme/policy.git",
        "other.example:x@git.example.com:acme/policy.git",
        "me@git.example.com:acme/policy.git",
        "helper://git.example.com/acme/policy.git",
        "git.example.com/acme/policy",
        "file://git.example.com/acme/policy",
    ],
)
def test_sources_that_only_look_alike(other, tmp_path):
    assert place_of(other, tmp_path) != place_of(POLICY, tmp_path)


def test_a_forge_ignores_the_login_and_the_case_of_the_repo_but_not_of_the_folder(tmp_path):
    place = place_of("org-1@github.com:Acme/Policy.git//team", tmp_path)
    assert place == place_of("https://github.com/acme/policy//team/", tmp_path)
    assert place != place_of("https://github.com/acme/policy//Team", tmp_path)


def test_a_folder_is_the_same_by_url_and_by_path_until_its_git_ending_tells_two_apart(tmp_path):
    bare = tmp_path / "my policy.git"
    bare.mkdir()
    assert place_of(f"{bare.as_uri()}//a", tmp_path) == place_of("../my policy/a", tmp_path / "project")
    (tmp_path / "my policy").mkdir()
    assert place_of(bare.as_uri(), tmp_path) != place_of("my policy", tmp_path)


@pytest.mark.parametrize("login", ["word@", "me:word@", "me:wo@rd@", "me:wo/rd@", "me:wo,rd@", "git@wo:rd@"])
def test_a_login_is_taken_out_and_a_rev_is_left(login):
    assert without_logins(f"at https://{login}host/a@release/v1.") == "at https://host/a@release/v1."


def test_only_what_may_be_a_credential_is_taken_out():
    assert without_logins("https://host/a?token=word@v1") == "https://host/a@v1"
    for plain in ("git@host:a@v1", "ssh://git@host/a", "https://host:8443/a@v1", "file:///C:/a@v1", "ssh://[::1]/a@v1"):
        assert without_logins(plain) == plain


@pytest.mark.parametrize(
    "ascending",
    [
        "v0.9 v1-alpha v1.0.0-alpha.1 v1.0b2 v1.0-rc.2 v1.0rc10 v1 1.0.1 v1.9 v1.10 v2.0.0-1 V2+build.5 v10",
        "policy/v1.9 policy/v1.10-rc1 policy/v1.10 refs/tags/policy/v2",
        "@acme/policy@1.9.0 @acme/policy@1.10.0",
        "acme-policy-v1.0-rc-1 acme-policy-v1.0 acme-policy-v2",
        "2026-12-31 2027-01-02 2027.1.10",
        "20261231 20270102",
    ],
)
def test_the_order_of_versions(ascending):
    for earlier, later in pairwise(ascending.split()):
        assert is_at_least(later, earlier) and not is_at_least(earlier, later), (earlier, later)


@pytest.mark.parametrize("tag", ["main", "docs/v9", "old-9", "2027.1", "20270102", "9f2a9c0", "9234567", "4b12345", ""])
def test_what_is_no_later_version_of_the_same_series(tag):
    assert not is_at_least(tag, "v3") and not is_at_least("v3", tag)


def test_a_pre_release_is_offered_only_to_those_on_one():
    tags = ["v1.9", "v1.10", "v1.10.0", "v2-rc1", "v2-rc2", "docs/v9", "nightly"]
    assert [newest(tags, after=each) for each in ("v1.9", "v1.10", "v2-rc1", "v1.10-rc1")] == [
        "v1.10.0",
        None,
        "v2-rc2",
        "v1.10.0",
    ]
