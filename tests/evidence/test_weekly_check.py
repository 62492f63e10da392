"""scripts/weekly-check, against one local stand-in for the registries and GitHub."""

import json
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from crosshook.evidence import report
from crosshook.runtime import grades
from tests.support.windows import runs_the_rig

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/weekly-check"))
ISSUES = "/repos/us/crosshook/issues"
CLAUDE, AIDER, ZED = (
    "/@anthropic-ai/claude-code/latest",
    "/pypi/aider-chat/json",
    "/repos/zed-industries/zed/releases/latest",
)


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.tokens[url.path] = self.headers["Authorization"]
        if url.path == ISSUES:
            query = parse_qs(url.query)
            listed = [issue for issue in self.server.issues if query["state"][0] in ("all", issue["state"])]
            self.reply(listed[(int(query["page"][0]) - 1) * 100 :][:100])
        else:
            self.reply(self.server.releases.get(url.path))

    def do_POST(self):
        self.server.issues.append({"number": len(self.server.issues), "state": "open"})
        self.change(self.server.issues[-1])

    def do_PATCH(self):
        self.change(self.server.issues[int(self.path.rpartition("/")[2])])

    def change(self, issue):
        issue.update(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.reply(issue)

    def reply(self, value):
        self.send_response(404 if value is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def world(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), StandIn)
    server.issues, server.releases, server.tokens = [], {}, {}
    url = f"http://127.0.0.1:{server.server_port}"
    for name, value in {
        "GITHUB_API_URL": url,
        "GITHUB_REPOSITORY": "us/crosshook",
        "GITHUB_TOKEN": "dummy",
        "no_proxy": "*",
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(grades, "STALE_AFTER_DAYS", 10**6)

    def week(*agents):
        looked = SCRIPT["main"](["look", str(tmp_path), "--npm", url, "--pypi", url, "--agents", *agents])
        assert SCRIPT["main"](["ask", str(tmp_path)]) == 0
        return looked

    server.week = week
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def titles(world):
    return [issue["title"] for issue in world.issues]


def test_a_new_release_gets_one_issue_however_often_it_is_seen(world):
    world.releases = {AIDER: {"info": {"version": "99.0"}}, ZED: {"tag_name": "v1.2.3"}}
    world.issues = [{"number": n, "state": "open", "title": "other"} for n in range(150)]
    for state in ("open", "closed", "closed"):
        assert world.week("aider", "zed", "replit") == 0
        world.issues[-1]["state"] = state
    assert titles(world)[150:] == [
        "evidence: aider 99.0 — re-witness wanted",
        "evidence: zed 1.2.3 — re-witness wanted",
    ]
    assert world.tokens[AIDER] is None and world.tokens[ISSUES] == "Bearer dummy"


def test_a_later_release_takes_over_the_open_issue(world):
    for version in ("99.0", "99.1"):
        world.releases = {AIDER: {"info": {"version": version}}}
        world.week("aider")
    assert titles(world) == ["evidence: aider 99.1 — re-witness wanted"]


def test_the_release_on_file_needs_nothing_until_its_record_is_stale(world, monkeypatch):
    world.releases = {AIDER: {"info": {"version": "0.86.3"}}}
    assert world.week("aider") == 0 and not world.issues
    monkeypatch.setattr(grades, "STALE_AFTER_DAYS", -(10**6))
    assert world.week("aider") == 0 and len(world.issues) == 1


@pytest.mark.parametrize("answer", [None, {"version": "1.0; touch x"}, {}])
def test_a_failed_lookup_fails_the_check_and_spares_the_others(world, answer):
    world.releases = {CLAUDE: answer, ZED: {"tag_name": "v1.2.3"}}
    assert world.week("claude_code", "zed") == 1
    assert titles(world) == ["evidence: zed 1.2.3 — re-witness wanted"]


@runs_the_rig
def test_a_release_that_can_be_run_is_witnessed_and_its_report_goes_in_the_issue(world, tmp_path):
    world.releases = {CLAUDE: {"version": "99.0.0"}}
    # The stand-in for npm installs a program that says its version and never starts a session.
    (tmp_path / "npm").write_text(
        f"#!{sys.executable} -S\nimport pathlib, sys\n"
        "program = pathlib.Path(sys.argv[-2], 'node_modules/.bin/claude')\n"
        "program.parent.mkdir(parents=True)\n"
        "program.write_text('#!/bin/sh\\necho ' + sys.argv[-1].rpartition('@')[2])\n"
        "program.chmod(0o755)\n"
    )
    (tmp_path / "npm").chmod(0o755)
    assert world.week("claude_code") == 0
    record = json.loads((tmp_path / "claude_code.json").read_text())["agents"]["claude_code"]["pre_tool"]
    assert (record["version"], record["wired"]) == ("99.0.0", {"fires": "inconclusive"})
    assert titles(world) == ["evidence: claude_code 99.0.0 — re-witness wanted"]
    assert "crosshook-evidence" in world.issues[0]["body"]


def test_a_release_with_a_tool_that_is_not_classed_fails_the_check(world, monkeypatch, capsys):
    def rewitness(agent, version, folder):
        record = {**grades.evidence(agent)["witnessed"]["pre_tool"], "tools": ["Bash", "RunAnything"]}
        (folder / f"{agent}.json").write_text(json.dumps(report.make_report({agent: {"pre_tool": record}}, True)))
        return "Its trials contradict the matrix."

    world.releases = {CLAUDE: {"version": "99.0.0"}}
    monkeypatch.setitem(SCRIPT["look"].__globals__, "rewitness", rewitness)
    assert world.week("claude_code") == 1
    assert "has not classed: RunAnything" in capsys.readouterr().out
    assert len(world.issues) == 1


def test_a_release_that_cannot_be_installed_wants_a_person(world):
    world.releases = {CLAUDE: {"version": "99.0.0"}}
    world.week("claude_code")
    assert "could not be installed" in world.issues[0]["body"]
