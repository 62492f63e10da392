"""The report in a real browser."""

import os
import shutil
import subprocess

from tests.support.audit import store
from tests.support.undo import Desk

MARKUP = "<img src=x onerror=\"document.title='ran'\"></code></table><script>document.title='ran'</script>"


def rendered(project, page):
    browser = next(filter(None, map(shutil.which, ("google-chrome", "chromium", "chromium-browser"))), None)
    assert browser, "no Chromium on PATH"
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update"
    command = [browser, *flags.split(), *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={project.home}/b"]
    return subprocess.run([*command, "--dump-dom", page.as_uri()], capture_output=True, text=True, check=True).stdout


def test_logged_text_stays_text(project):
    hook = {"name": MARKUP, "outcome": "deny", "reason": MARKUP, "ms": 2.0}
    fields = {"session": '"' + MARKUP, "agent": MARKUP, "command": MARKUP, "paths": [MARKUP], "hooks": [hook]}
    store(project, fields, {**fields, "outcome": "deny"})
    project.cli("report", "--out", "report.html")
    page = rendered(project, project.root / "report.html")
    assert "<title>Agents in project</title>" in page and page.count("<table") == 4 and "&lt;img src=x" in page
    assert "<title>ran</title>" in rendered(project, project.put("control.html", f"<title>x</title>{MARKUP}"))


def test_so_does_what_other_machines_sent_and_what_a_file_holds(project):
    desk = Desk(project)
    desk.put("markup.txt", MARKUP)
    desk.call("cp markup.txt '<img src=x>'")
    place = dict.fromkeys(("user", "host", "repo", "branch", "release", "agent_version", "grant", "command"), MARKUP)
    store(project, {**place, "packs": {MARKUP: {"rev": MARKUP}}, "time": "2001-01-01T00:00:00.000Z"})
    project.cli("report", "--all-repos", "--out", "report.html")
    page = rendered(project, project.root / "report.html")
    assert "+&lt;img src=x" in page and "<img" not in page and "<script" not in page
