"""Follows the command-line contract of cupcake 0.5.2. It evaluates no Rego: it denies what the policies quote."""

import argparse
import json
import re
import sys
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("action", choices=["eval"])
parser.add_argument("--harness", choices=["claude"], required=True)
parser.add_argument("--policy-dir", type=Path, required=True)
parser.add_argument("--strict", action="store_true")
parser.add_argument("--log-level")
args = parser.parse_args()

event = json.load(sys.stdin)
required = ("hook_event_name", "session_id", "transcript_path", "cwd", "tool_name")
if not all(isinstance(event.get(key), str) for key in required) or "permission_mode" in event:
    sys.exit(1)
policies = "".join(path.read_text() for path in args.policy_dir.glob("policies/claude/*.rego"))
if "evaluation error" in policies:
    print("{}")
    sys.exit(int(args.strict))
for verb, reason, key, text in re.findall(
    r'(deny|ask) contains verdict\("[^"]*", "([^"]*)"\) if {[^}]*?contains\(input.tool_input.(\w+), "([^"]*)"', policies
):
    if text in event["tool_input"].get(key, ""):
        verdict = {"hookEventName": "PreToolUse", "permissionDecision": verb, "permissionDecisionReason": reason}
        print(json.dumps({"hookSpecificOutput": verdict}))
        sys.exit(int(args.strict and verb == "deny"))
print("{}")
