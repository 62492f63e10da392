"""Export to a real receiver, Arize Phoenix on loopback, and read the spans back."""

import contextlib
import json
import socket
import subprocess
import sys
import time
import urllib.request

from crosshook.rig.programs import cache_dir
from tests.support.audit import SESSION, store

PHOENIX = ["arize-phoenix==20.26.1", "opentelemetry-sdk==1.44.0"]  # it does not start with a newer SDK


def installed_phoenix():
    folder, uv = cache_dir() / "phoenix", [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", folder / "bin/python", *PHOENIX], check=True)
    return folder / "bin/phoenix"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def spans_at(server, url, count):
    """Waits for the server to answer, and to hold that many."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        assert server.poll() is None, "Phoenix has exited"
        with contextlib.suppress(OSError), opener.open(f"{url}/v1/projects/default/spans", timeout=10) as reply:
            spans = json.load(reply)["data"]
            if len(spans) >= count:
                return spans
        time.sleep(0.5)
    raise AssertionError(f"Phoenix did not come to hold {count} spans")


def test_a_receiver_that_was_down_gets_everything_later(project):
    phoenix, port = installed_phoenix(), free_port()
    url = f"http://127.0.0.1:{port}"
    project.env |= {"OTEL_EXPORTER_OTLP_ENDPOINT": url, "OTEL_EXPORTER_OTLP_TIMEOUT": "2"}
    store(project, *SESSION)
    project.cli("export", code=1)

    project.env["OTEL_EXPORTER_OTLP_TIMEOUT"] = "60"
    settings = {"HOST": "127.0.0.1", "PORT": port, "GRPC_PORT": free_port(), "TELEMETRY_ENABLED": "false"}
    settings["ALLOW_EXTERNAL_RESOURCES"] = "false"
    environment = {"HOME": str(project.home), **{f"PHOENIX_{name}": str(value) for name, value in settings.items()}}
    with subprocess.Popen([phoenix, "serve"], env=environment, cwd=project.home) as server:
        try:
            spans_at(server, url, 0)
            project.cli("export")
            spans = {span["name"]: span for span in spans_at(server, url, 4)}
        finally:
            server.kill()
    assert set(spans) == {"invoke_agent cursor", "session_start", "execute_tool Shell", "execute_tool Write"}
    assert len({span["context"]["trace_id"] for span in spans.values()}) == 1
    assert spans["execute_tool Shell"]["attributes"]["gen_ai.tool.name"] == "Shell"
    assert spans["execute_tool Write"]["status_code"] == "ERROR"
