import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.semconv._incubating.attributes import (
    gen_ai_attributes,
    host_attributes,
    process_attributes,
    security_rule_attributes,
    user_attributes,
    vcs_attributes,
)

from crosshook.reports.audit import exporting
from tests.support.audit import SESSION, store
from tests.support.project import Project


@pytest.fixture
def receiver(project):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            server.room -= 1
            if server.room >= 0:
                server.header, server.resource = self.headers["x-team"], str(request.resource_spans[0].resource)
                server.spans += request.resource_spans[0].scope_spans[0].spans
            self.send_response(200 if server.room >= 0 else 400)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.spans, server.room = [], 100
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        project.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()


def test_a_session_is_a_trace_and_a_call_one_span(project, receiver):
    project.env |= {"OTEL_EXPORTER_OTLP_HEADERS": "x-team=blue", "OTEL_SERVICE_NAME": "ours"}
    store(project, *SESSION, {"session": "other", "event": "stop"})
    project.cli("export")
    spans = {span.name: span for span in receiver.spans if span.trace_id == receiver.spans[0].trace_id}
    assert list(spans) == ["session_start", "execute_tool Shell", "execute_tool Write", "invoke_agent cursor"]
    shell, root = spans["execute_tool Shell"], spans["invoke_agent cursor"]
    assert shell.parent_span_id == root.span_id and shell.end_time_unix_nano - shell.start_time_unix_nano == 2e9
    assert spans["execute_tool Write"].status.message == "denied"
    assert len(receiver.spans) == 6 and receiver.header == "blue" and '"ours"' in receiver.resource


def test_an_export_resumes_with_nothing_lost_or_doubled(project, receiver, monkeypatch):
    monkeypatch.setattr(exporting, "BATCH", 2)
    store(project, *({"session": "s", "tool": f"t{n}", "outcome": "deny" if n else "allow"} for n in range(6)))
    receiver.room = 1
    assert json.loads(project.cli("export", "--json", code=1).out)["spans"] == 2
    receiver.room = 100
    project.cli("export")
    assert "Sent 0" in project.cli("export").out
    store(project, {"session": "s", "tool": "t0", "event": "post_tool"})
    project.cli("export")
    names = [*(f"execute_tool t{n}" for n in range(6)), "invoke_agent cursor", "post_tool"]
    assert sorted(span.name for span in receiver.spans) == names


def test_another_protocol_is_refused(project):
    project.env["OTEL_EXPORTER_OTLP_PROTOCOL"] = "grpc"
    assert "http/protobuf" in project.cli("export", code=2).err


@pytest.mark.parametrize("exporter", ["console", "none"])
def test_nothing_is_sent_when_another_exporter_is_chosen(project, exporter):
    project.env["OTEL_TRACES_EXPORTER"] = exporter
    assert "Nothing was sent" in project.cli("export", code=2).err


def test_a_span_says_who_where_and_by_which_rule_under_the_standards_names(project, receiver):
    where = {"user": "dev", "host": "h", "repo": "git@example.com:team/api.git", "branch": "b", "agent_version": "2"}
    hooks = [{"name": "guard", "outcome": "deny", "evidence": {"rules": ["delete.home"]}}]
    store(project, {"tool": "a", "outcome": "deny", "hooks": hooks, "packs": {"acme": {"rev": "v1"}}, **where})
    store(project, {"tool": "b", "event": "post_tool", "exit_code": 2})
    project.cli("export")
    denied, failed = ({each.key: each.value for each in span.attributes} for span in receiver.spans[:2])
    expected = {
        user_attributes.USER_NAME: "dev",
        host_attributes.HOST_NAME: "h",
        vcs_attributes.VCS_REPOSITORY_URL_FULL: where["repo"],
        vcs_attributes.VCS_REPOSITORY_NAME: "api",
        vcs_attributes.VCS_REF_HEAD_NAME: "b",
        gen_ai_attributes.GEN_AI_AGENT_VERSION: "2",
        security_rule_attributes.SECURITY_RULE_NAME: "delete.home",
    }
    assert {key: denied[key].string_value for key in expected} == expected
    assert denied["crosshook.packs"].array_value.values[0].string_value == "acme@v1"
    assert failed[process_attributes.PROCESS_EXIT_CODE].int_value == 2 and "error.type" in failed


def test_all_repos_sends_each_log_once(project, receiver):
    for each in (project, Project(project.base, "other")):
        store(each, {"session": each.root.name, "tool": each.root.name})
    project.cli("export")
    project.cli("export", "--all-repos")
    assert [span.name for span in receiver.spans if span.parent_span_id] == [
        "execute_tool project",
        "execute_tool other",
    ]
