import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crosshook import testing
from tests.support.project import handler

TEXT = '" & $(touch made) `x` <b>'


def denying(project, settings=""):
    project.put("crosshook.toml", f"[notify]\n{settings}\n")
    project.cli("install", "claude_code", "builtin:notify")
    project.install("claude_code", handler(f"return Decision.deny({TEXT!r}) if event.command == 'bad' else None"))


@pytest.mark.parametrize("program", ["notify-send", "osascript", "powershell.exe"])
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
