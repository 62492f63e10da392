"""Stands in for `cupcake eval`, with the real opa: it routes, adds to the input and compiles as cupcake 0.5.2 does."""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

LEVELS = {"halts": "deny", "denials": "deny", "blocks": "deny", "asks": "ask"}


def run(*words, stdin=""):
    return subprocess.run(words, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def is_routed(policies, event):
    """A call that no policy's metadata asks for is allowed unseen."""
    listed = json.loads(run("opa", "inspect", "--annotations", "--format", "json", policies)).get("annotations", [])
    routes = [each["annotations"]["custom"]["routing"] for each in listed]
    return any(
        event["hook_event_name"] in route["required_events"]
        and event["tool_name"] in (route.get("required_tools") or [event["tool_name"]])
        for route in routes
    )


def with_resolved_path(event):
    given = event["tool_input"].get("file_path") or event["tool_input"].get("path")
    if not given:
        return event
    path = Path(event["cwd"], given)
    resolved = os.path.realpath(path) if path.parent.exists() else str(path)
    return {**event, "original_file_path": given, "resolved_file_path": resolved, "is_symlink": path.is_symlink()}


def evaluate(folder, event):
    with tempfile.TemporaryDirectory() as scratch:
        bundle, wasm = Path(scratch, "bundle.tar.gz"), Path(scratch, "policy.wasm")
        sources = (folder / "policies/claude", folder / "system")
        run("opa", "build", "-t", "wasm", "-O", "2", "-e", "cupcake/system/evaluate", "-o", bundle, *sources)
        with tarfile.open(bundle) as archive:
            wasm.write_bytes(archive.extractfile("/policy.wasm").read())
        answer = run("node", Path(__file__).with_name("cupcake_wasm.mjs"), wasm, stdin=json.dumps(event))
    return json.loads(answer)[0]["result"]


def main():
    folder, event = Path(sys.argv[sys.argv.index("--policy-dir") + 1]), json.load(sys.stdin)
    found = evaluate(folder, with_resolved_path(event)) if is_routed(folder / "policies/claude", event) else {}
    for key, level in LEVELS.items():
        if verdicts := found.get(key):
            if not all(
                isinstance(each[field], str) for each in verdicts for field in ("rule_id", "reason", "severity")
            ):
                return 1
            reason = "; ".join(each["reason"] for each in verdicts)
            print(json.dumps({"hookSpecificOutput": {"permissionDecision": level, "permissionDecisionReason": reason}}))
            return int(level == "deny")
    print("{}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
