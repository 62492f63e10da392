"""The scripted model, asked over HTTP as an agent would ask it."""

import http.client
import json
import socket

import pytest

from crosshook.rig import AgentRun, Request, Say, ScriptedCall
from crosshook.rig.model import Model

PATHS = ["/v1/messages?beta=true", "/v1/chat/completions", "/v1/responses", "/v1beta/models/m:generateContent"]
TOOLS = [{"name": "shell", "input_schema": {"properties": {"command": {}}}}]


def serve(steps, aside=None):
    return Model(socket.create_server(("127.0.0.1", 0)), steps, aside)


def ask(model, path, **body):
    connection = http.client.HTTPConnection(*model.socket.getsockname())
    connection.request("POST", path, json.dumps(body))
    with connection.getresponse() as response:
        return response.status, response.read().decode()


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", PATHS)
def test_turns_follow_the_script_and_then_end(path, stream):
    with serve([ScriptedCall("shell", {"command": "first"}, input_tokens=4321)]) as model:
        title, call, end = (ask(model, path, stream=stream, tools=tools)[1] for tools in ([], TOOLS, TOOLS))
    assert "first" not in title
    assert "first" in call and "4321" in call and call.startswith(("data:", "event:")) == stream
    assert '"done"' in end and "first" not in end


def test_tools_that_are_listed_in_the_conversation_make_a_turn():
    listing = {"type": "additional_tools", "tools": [{"type": "namespace", "tools": [{"name": "exec"}]}]}
    request = Request("/v1/responses", {"input": [listing, {"content": "go"}]})
    assert (request.is_turn, request.tools, "exec" in request.text) == (True, {"exec": []}, False)


def test_a_step_may_depend_on_the_request_and_an_aside_takes_no_step():
    def aside(request):
        return Say("summary") if "summarise" in request.text else None

    with serve([lambda request: Say(request.text.upper())], aside) as model:
        assert "summary" in ask(model, PATHS[0], tools=TOOLS, messages=["summarise"])[1]
        assert "QUIET" in ask(model, PATHS[0], tools=TOOLS, messages=["quiet"])[1]


def test_other_paths_are_recorded_and_not_found():
    with serve([]) as model:
        assert ask(model, "/v1/models")[0] == 404
    assert [request.path for request in model.requests] == ["/v1/models"]
    assert model.replies == []


def test_text_is_counted_once_though_each_request_repeats_the_conversation():
    said = 'a "reason" é'
    requests = [Request("/", {"messages": [{"text": said}] * count, "tools": TOOLS}) for count in (1, 2, 2)]
    run = AgentRun(0, "", requests, [], 0, 0.0, True)
    assert run.times_seen(said) == 2
    assert not run.saw("shell")
    assert requests[0].tools == {"shell": ["command"]}
