import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crosshook import testing
from tests.support.project import handler
from tests.support.windows import starts_scripts

TEXT = '" & $(touch made) `x` <b>'


def denying(project, settings=""):
    project.put("crosshook.toml", f"[notify]\n{settings}\n")
    project.cli("install", "claude_code", "builtin:notify")
    project.install("claude_code", handler(f"return Decision.deny({TEXT!r}) if event.command == 'bad' else None"))


@pytest.mark.parametrize("program", ["notify-send", "osascript", "powershell.exe"])
@starts_scripts
def test_the_text_goes_as_data_and_the_agent_does_not_wait(project, program):
    denying(project)
    os.mkfifo(project.root / "heard")  # the stand-in cannot end until this test reads, which is after the reply
    said = "json.dumps([sys.argv[1:], os.environ.get('CROSSHOOK_TEXT')])"
    source = f"#!{sys.executable}\nimport json, os, sys\nopen({str(project.root / 'heard')!r}, 'w').write({said})"
    project.put(project.bin / program, source).chmod(0o755)
    project.fire("claude_code", testing.shell("fine"))
    assert project.fire("claude_code", testing.shell("bad")).outcome == "deny"
    arguments, variable = json.loads(project.read("heard"))
    text = variable or arguments.pop()
    assert text.startswith('Denied: " &') and "$(touch made)" in text and not any("touch" in word for word in arguments)


def test_a_webhook_gets_json(project):
    heard = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.timeout = 30
        denying(project, 'webhook_env = "HOOK_URL"')
        project.fire("claude_code", testing.stop(), env={"HOOK_URL": f"http://127.0.0.1:{server.server_port}/"})
        server.handle_request()
    assert [(each["text"], each["event"]) for each in heard] == [("claude_code in project: Finished.", "stop")]


def posted(project, path, status):
    heard = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.timeout = 30
        project.fire("claude_code", testing.stop(), env={"HOOK_URL": f"http://127.0.0.1:{server.server_port}{path}"})
        server.handle_request()
    return heard[0]


def test_each_service_gets_its_form_and_doctor_shows_a_failure_until_one_arrives(project):
    def wait_for_notes(count):
        for _ in range(300):
            if len(notes := list(project.root.parent.rglob("webhook-failure.json"))) == count:
                return notes
            time.sleep(0.05)
        raise AssertionError(notes)

    denying(project, 'webhook_env = "HOOK_URL"')
    discord = posted(project, "/api/webhooks/1/hidden", 400)
    assert (discord["content"], discord["allowed_mentions"]) == ("claude_code in project: Finished.", {"parse": []})
    assert "hidden" not in wait_for_notes(1)[0].read_text()
    assert "HTTP 400" in project.cli("doctor", code=1).out
    card = posted(project, "/workflows/1/triggers/manual", 202)["attachments"][0]["content"]
    assert (card["type"], card["body"][0]["inlines"][0]["text"]) == ("AdaptiveCard", discord["content"])
    wait_for_notes(0)
