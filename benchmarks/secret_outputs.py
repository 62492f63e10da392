"""Counts what redaction changes, and what the guard's rules on secrets stop, in other people's transcripts.

    python benchmarks/secret_outputs.py outputs FILE...     # Claude Code or Codex transcripts; - is standard input
    python benchmarks/secret_outputs.py commands traffic.jsonl

Both run in a made-up project with an everyday .env, which git ignores, and with keys in the environment. Nothing is
executed. Each case is printed, for you to say whether it held a secret. The commands are judged as on an agent that
cannot replace output, where most is stopped.
"""

import fileinput
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from crosshook import Event
from crosshook.runtime.builtins.guard import examine
from crosshook.runtime.codec.payload import as_text
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.secrets.hiding import spans

ENV_FILE = """NODE_ENV=development
PORT=3000
POSTGRES_PASSWORD=postgres
SECRET_KEY=secret
AUTH_PROVIDER=google
DATABASE_URL=postgres://app:Zq81xLm0Hn4R@localhost:5432/app
OPENAI_API_KEY=Kq7Vd92mXw41LpZ8Tz1Kc6Yb3Pq9
JWT_SECRET=Hn4Rw8Tz1Kc6Yb3Pq9Vd
"""
ENVIRONMENT = {"ANTHROPIC_API_KEY": "Yb3Pq9VdKq7Vd92mXw41LpZ8", "GITHUB_TOKEN": "Xw41LpZ8Hn4Rw8Tz1Kc6Yb3P"}
RULES = re.compile(r"secret-read\.(search|value|variable|stored-\w+)|secret-send\.(staged|served|written)")


def outputs_in(files: list[str]) -> Iterator[str]:
    with fileinput.input(files, encoding="utf-8", errors="replace") as lines:
        for line in (line for line in lines if "tool_result" in line or "_call_output" in line):
            try:
                record = json.loads(line)
                blocks = [record["payload"]] if "payload" in record else record["message"]["content"]
                for block in blocks:
                    if block["type"] in ("tool_result", "function_call_output", "custom_tool_call_output"):
                        yield as_text(block.get("content") or block.get("output")) or ""
            except (ValueError, KeyError, TypeError):
                continue


def count_outputs(files: list[str], setup: HookSetup) -> None:
    seen, changed = {hash("")}, 0
    for text in outputs_in(files):
        if hash(text) not in seen:
            seen.add(hash(text))
            found = spans(text, setup.secrets)
            changed += bool(found)
            if found:
                print([text[max(start - 40, 0) : min(end, start + 60)] for start, end in found[:3]])
    print(f"changed: {changed} of {len(seen) - 1} distinct outputs")


def count_commands(files: list[str], setup: HookSetup) -> None:
    cases, stopped = [json.loads(line) for line in Path(files[0]).read_text("utf-8").splitlines()], 0
    for case in cases:
        command, cwd = (case[key].replace(case["root"], setup.root) for key in ("command", "cwd"))
        event = Event("droid", "pre_tool", kind="shell", tool="Execute", command=command, cwd=cwd)
        event.shell, event.workdir = case["shell"], cwd
        rules = [each.rule.name for each in examine(event, setup).objections if each.level in ("deny", "ask")]
        if rules and all(map(RULES.fullmatch, rules)):
            stopped += 1
            print(rules[0], repr(case["command"][:400]))
    print(f"stopped by these rules alone: {stopped} of {len(cases)} distinct commands")


def main() -> None:
    count = {"outputs": count_outputs, "commands": count_commands}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as base:
        root = Path(base, "project")
        subprocess.run(["git", "init", "-q", root], check=True)
        (root / ".env").write_text(ENV_FILE)
        (root / ".gitignore").write_text(".env\n")
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(ENVIRONMENT, HOME=base, PATH=path)
        count(sys.argv[2:], HookSetup({"live_git": False}, str(root), trial=True))


if __name__ == "__main__":
    main()
