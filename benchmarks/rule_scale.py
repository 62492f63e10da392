"""Times a call through the installed entry with 5, 50 and 1,000 rules, interleaved in one run.

    python benchmarks/rule_scale.py [ROUNDS]

The figure is the median CPU time of the whole command, shell included, for a call that no rule stops.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SHAPES = (
    'shell = "tool{n} deploy *"\nbranch = "main"',
    'write = "packages/p{n}/generated/**"',
    'write = "src/**/*.ext{n}"\ncontent = "word{n}"',
    'read = "vault{n}.yml"\naction = "ask"',
    'fetch = "host{n}.example.com"',
)
CALLS = {
    "shell": ("Bash", {"command": "git status && pytest -q tests"}),
    "write": ("Write", {"file_path": "src/app/notes.md", "content": "hello\n" * 100}),
}


def wired(root: Path, count: int, env: dict[str, str]) -> str:
    (root / ".git").mkdir(parents=True)
    (root / ".git/HEAD").write_text("ref: refs/heads/main\n")
    # The smallest policy has one rule of each subject, so that every size does the same kinds of work.
    rules = (f'[[rule]]\n{SHAPES[n % len(SHAPES)].format(n=n)}\nreason = "Ask the team first."\n' for n in range(count))
    (root / "crosshook.toml").write_text("\n".join(rules))
    subprocess.run([sys.executable, "-m", "crosshook", "sync"], cwd=root, env=env, check=True, capture_output=True)
    return json.loads((root / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def call(command: str, root: Path, tool: str, arguments: dict, env: dict[str, str]) -> tuple[float, bool]:
    """The CPU seconds, and whether it was denied."""
    payload = {"cwd": str(root), "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        ["sh", "-c", command], input=json.dumps(payload).encode(), cwd=root, env=env, capture_output=True
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, b"deny" in done.stdout


def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        env = {"HOME": folder, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
        repos = {count: Path(folder, str(count)) for count in (len(SHAPES), 50, 1000)}
        commands = {count: wired(root, count, env) for count, root in repos.items()}
        for count, root in repos.items():
            if not call(commands[count], root, "Bash", {"command": f"tool{count - len(SHAPES)} deploy"}, env)[1]:
                sys.exit(f"the last of {count} rules does not hold, so the time would mean nothing")
        for name, (tool, arguments) in CALLS.items():
            times: dict[int, list[float]] = {count: [] for count in repos}
            for _ in range(rounds):
                for count, root in repos.items():
                    seconds, denied = call(commands[count], root, tool, arguments, env)
                    assert not denied
                    times[count].append(seconds)
            least = statistics.median(times[len(SHAPES)])
            for count, median in ((count, statistics.median(each)) for count, each in times.items()):
                print(f"{name:6}{count:5} rules {median * 1000:6.1f} ms {median / least - 1:+5.0%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
