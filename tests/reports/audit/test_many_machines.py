"""`--from` and `--all-repos`."""

import csv
import gzip
import html
import io
import json
import random
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from crosshook import testing
from crosshook.reports.audit import gathered
from tests.support.audit import store
from tests.support.project import Project
from tests.support.releases import LOGGED, RELEASED, unpack

NOW = datetime.now(UTC)


def record(host, seconds_ago, rev="v1", **more):
    time = (NOW - timedelta(seconds=seconds_ago)).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    packs = {"acme": {"rev": rev, "commit": rev.encode().hex().ljust(12, "0")}} if rev else {}
    where = {"user": "dev", "host": host, "repo": "https://example.com/team/api.git", "release": "9", "packs": packs}
    return {
        "v": 1,
        "time": time,
        "agent": "cursor",
        "session": host,
        "event": "pre_tool",
        "outcome": "allow",
        **where,
        **more,
    }


def text(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def report(project, *flags):
    return json.loads(project.cli("report", "--from", "logs", "--json", *flags).out)


def listed(project, *paths):
    return [json.loads(line) for line in project.cli("log", "--json", "--from", *paths).out.splitlines()]


def test_each_record_comes_once_and_in_order_however_it_was_shipped(project, monkeypatch):
    monkeypatch.setattr(gathered, "_BATCH", 7)
    records = [record(f"h{n % 3}", 900 - n // 4, call=str(n)) for n in range(300)]  # four share each time
    shipped = [*records, *records[50:120]]
    random.Random(0).shuffle(shipped)
    for number in range(5):
        project.put(f"logs/day/{number}.jsonl", text(*shipped[number::5]))
    project.put("logs/respelt.ndjson", text(*({"shipped": 1, **dict(sorted(each.items()))} for each in records[:9])))
    project.put("logs/export.json", "{}")
    found = listed(project, "logs", "logs/day/0.jsonl")
    assert sorted(int(each["call"]) for each in found) == list(range(300))
    assert [each["time"] for each in found] == sorted(each["time"] for each in records)
    assert {key: report(project)[key] for key in ("calls", "duplicates", "torn")} == {
        "calls": 300,
        "duplicates": 79,
        "torn": 0,
    }


def test_the_same_call_at_the_same_moment_on_two_machines_is_two(project):
    project.put("logs/a.jsonl", text(*(record(host, 5, session="s", command="ls") for host in "ab")))
    assert report(project)["calls"] == 2


def test_two_scopes_records_of_a_call_are_one_with_other_machines_between(project):
    others = [record("b", 9, call=str(n)) for n in range(100)]
    mine = record("a", 10, call="1", scope="user"), record("a", 8, call="1", outcome="deny")
    project.put("logs/all.jsonl", text(*mine, *others, *mine))
    assert (report(project)["calls"], report(project)["denials"]) == (101, 1)


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.jsonl", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.jsonl", lambda text: text.encode("utf-16")),
        ("a.log.gz", lambda text: gzip.compress(text.encode())),
        ("a.jsonl.1", lambda text: f"\n{text}".rstrip().encode()),
    ],
)
def test_however_it_was_saved(project, name, saved):
    project.put(f"logs/{name}", saved(text(record("a", 2, command="é"), record("a", 1))))
    assert [each.get("command") for each in listed(project, "logs")] == ["é", None]


@pytest.mark.parametrize(
    "odd",
    [{"time": "soon"}, {"session": []}, {"paths": [1]}, {"packs": {"a": 1}}, {"hooks": [{"name": "h", "ms": "x"}]}],
)
def test_an_odd_line_is_counted_and_stops_nothing(project, odd):
    project.put("logs/a.jsonl", text(record("a", 2), record("a", 1, **odd)) + '{"v": 1, "time": "2026", "ag')
    assert (report(project)["calls"], report(project)["torn"]) == (1, 2)
    assert "Skipped 2 torn lines" in project.cli("report", "--from", "logs", "--out", "-").out


def test_bad_input_is_named(project):
    project.put("empty/notes.txt", "")
    project.put("cut.jsonl.gz", gzip.compress(text(record("a", 1)).encode())[:-9])
    for flags, said in (
        (["nowhere"], "no file or folder nowhere"),
        (["empty"], "holds no log"),
        (["cut.jsonl.gz", "--all-repos"], "give one of them"),
        (["cut.jsonl.gz", "--follow"], "does not go with --from"),
    ):
        assert said in project.cli("log", "--from", *flags, code=2).err


def test_who_is_behind_who_is_silent_and_who_got_round_a_stop(project):
    observing = {"packs": {"acme": {"rev": "v1.10", "commit": "76312e313000", "mode": "observe"}}}
    grant = {"event": "grant", "agent": None, "session": None, "grant": "0123abcd"}
    records = [
        record("gone", 30 * 86400, "v1.9"),
        record("updated", 99, "v1.9"),
        record("updated", 50, "v1.10", repo="git@example.com:team/api"),
        record("lagging", 9, "v1.9", paused=True),
        record("early", 8, "v1.10-rc1"),
        record("watching", 7, **observing),
        record("following", 6, "main"),
        record("without", 5, None, **grant, reason="granted by a person"),
        record("without", 4, None, grant="0123abcd", command="deploy"),
        record("without", 3, None, **grant, reason="revoked by a person"),
    ]
    project.put("logs/all.jsonl", text(*records))
    found = report(project, "--since", "1d")
    assert {seat["machine"][4:]: seat["states"]["acme"] for seat in found["seats"]} == {
        "updated": "in force",
        "lagging": "behind",
        "early": "behind",
        "watching": "only observing",
        "following": "on no version tag",
        "without": "without it",
    }
    assert len(found["seats"]) == 6 and [each["machine"] for each in found["silent"]] == ["dev@gone"]
    counts = ("machine", "paused_calls", "grants_given", "calls_let_through")
    assert [[each[key] for key in counts] for each in found["overrides"]] == [
        ["dev@lagging", 1, 0, 0],
        ["dev@without", 0, 1, 1],
    ]
    page = project.cli("report", "--from", "logs", "--out", "-").out
    assert page.index("dev@lagging") < page.index('id="sessions"') and 'id="cost"' not in page


def test_on_a_branch_the_commit_that_turned_up_last_is_the_newest(project):
    held = {"old": "ffffffffffff", "new": "000000000000"}
    packs = {host: {"acme": {"rev": "main", "commit": commit}} for host, commit in held.items()}
    project.put(
        "logs/a.jsonl",
        text(*(record(host, ago, packs=packs[host]) for host, ago in (("old", 9), ("new", 8), ("old", 7)))),
    )
    assert [seat["states"]["acme"] for seat in report(project)["seats"]] == ["in force", "behind"]


@pytest.mark.parametrize("release", RELEASED)
def test_an_earlier_releases_log_reads_whole_and_names_its_repo(project, release):
    unpack(project, "bound", release)
    shutil.copytree(project.home / ".local/state/crosshook", project.root / "logs/laptop")
    own = [json.loads(line) for line in project.cli("log", "--json").out.splitlines()]
    assert len(own) == 3 * len(LOGGED) == report(project)["calls"]
    assert {each["repo"] for each in listed(project, "logs")} == {"project"}
    assert {seat["release"] for seat in report(project)["seats"]} == {None}
    (file,) = project.root.glob("logs/laptop/*/log/*.jsonl")
    file.with_name("audit-000002.jsonl").write_text(text(*(record("a", -60, agent=each["agent"]) for each in own)))
    assert {seat["release"] for seat in report(project)["seats"]} == {"9"}


def test_all_repos_reads_each_log_even_of_a_repo_that_is_gone(project):
    other, gone = Project(project.base, "other"), Project(project.base, "gone")
    for each in (project, other):
        each.cli("install", "claude_code", "builtin:log")
        each.fire("claude_code", testing.shell("ls"))
    store(gone, {"command": "ls"})
    shutil.rmtree(gone.root)
    rows = csv.DictReader(io.StringIO(project.cli("log", "--all-repos", "--csv", cwd=project.home).out))
    assert [row["repo"] for row in rows] == ["gone", "project", "other"]
    assert json.loads(project.cli("report", "--all-repos", "--json", cwd=project.home).out)["calls"] == 3


def notes(project):
    """What both commands say on stderr, which must be on the page too."""
    done = project.cli("report", "--from", "logs", "--out", "-")
    assert all(line in html.unescape(done.out) for line in done.err.splitlines())
    assert project.cli("log", "--from", "logs", "--json").err == done.err
    return done.err


@pytest.mark.parametrize(
    "spoil",
    [lambda data: data[:-2000], lambda data: data[:-2000] + b"\xff" * 2000, lambda data: data[:-8] + bytes(8)],
    ids=["cut", "overwritten", "checksum"],
)
def test_a_damaged_archive_gives_what_it_can_and_is_named(project, spoil):
    many = text(*(record("a", 9000 - n, call=str(n)) for n in range(3000)))
    project.put("logs/a.jsonl.gz", spoil(gzip.compress(many.encode())))
    project.put("logs/b.jsonl", text(record("b", 1)))
    hosts = [each["host"] for each in listed(project, "logs")]
    assert hosts.count("a") > 2000 and hosts.count("b") == 1
    assert re.search(r"1 file is damaged.*a\.jsonl\.gz", notes(project))


def test_a_file_that_cannot_be_opened_is_named(project):
    project.put("logs/b.jsonl", text(record("b", 1)))
    (project.root / "logs/gone.jsonl").symlink_to("nowhere")
    assert report(project)["calls"] == 1 and "gone.jsonl" in notes(project)


@pytest.mark.parametrize("version", [None, "1", [], {}, 0, False])
def test_a_version_that_is_none_is_a_torn_line(project, version):
    project.put("logs/a.jsonl", text(record("a", 2), record("a", 1, v=version)))
    assert (report(project)["calls"], report(project)["torn"]) == (1, 1)
    assert "a.jsonl" in notes(project) and "upgrade" not in notes(project)


def test_records_of_a_later_version_are_counted_with_advice(project):
    project.put("logs/a.jsonl", text(record("a", 3), record("a", 2, v=2), record("a", 1, v=2)))
    assert (report(project)["calls"], report(project)["torn"]) == (1, 0)
    assert re.search(r"2 records.*upgrade crosshook.*a\.jsonl", notes(project))


def test_files_that_look_like_logs_and_are_not_read_are_named(project):
    for name in ("a.jsonl.zst", "b.log-20260101", "c.tar.gz", "notes.txt"):
        project.put(f"logs/{name}", b"\x28\xb5\x2f\xfd")
    assert "a.jsonl.zst" in project.cli("log", "--from", "logs", code=2).err
    project.put("logs/d.jsonl", text(record("a", 1)))
    assert re.search(r"Skipped 3 files.*a\.jsonl\.zst.*b\.log-20260101.*c\.tar\.gz", notes(project))
    assert "notes.txt" not in notes(project)
