"""Times `sync` and one call as packs and packages grow, in CPU time.

python benchmarks/layer_scale.py
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from crosshook import packs
from crosshook.config import Scope

SIZES = ((0, 1), (0, 200), (5, 50), (10, 100), (20, 200))
RULES = '[[rule]]\nshell = "tool{0} *"\n\n[[rule]]\nwrite = "made{0}/**"\n'


def cpu_seconds(argv: list[str], root: Path, stdin: str = "") -> float:
    env = {"HOME": str(root.parent), "PATH": f"{Path(sys._base_executable).parent}:/usr/bin:/bin"}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(argv, cwd=root, env=env, input=stdin, text=True, capture_output=True, check=True)
    if stdin and ("deny" in done.stdout) != ("tool0" in stdin):
        sys.exit("the hook gives a wrong answer, so its time would mean nothing")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def put(folder: Path, text: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "crosshook.toml").write_text(text)


def prepared(base: Path, pack_count: int, packages: int) -> tuple[str, Callable[[], float]]:
    """The row's first cells, and a function that times one call."""
    root = base / "repo"
    (root / ".git").mkdir(parents=True)
    put(root, 'agents = ["claude_code"]\nfolders = ["packages/*"]\n')
    for number in range(pack_count):
        put(base / f"pack{number}", RULES.format(f"-shared{number}"))
        packs.add(str(base / f"pack{number}"), Scope(root))
    for number in range(packages):
        put(root / f"packages/p{number}", RULES.format(number))
    sync, check = (cpu_seconds([sys.executable, "-m", "crosshook", "sync", *flag], root) for flag in ([], ["--check"]))
    entry = json.loads((root / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    def call(command: str) -> float:
        payload = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
        return cpu_seconds(["sh", "-c", entry], root, json.dumps(payload | {"cwd": str(root / "packages/p0")}))

    call("tool0 run")
    return f"| {pack_count} | {packages} | {sync:.2f} s | {check:.2f} s |", lambda: call("git status")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = dict(prepared(Path(scratch).resolve() / str(number), *size) for number, size in enumerate(SIZES))
        rounds = [[call() for call in rows.values()] for _ in range(60)]
    print("| Packs | Packages | `sync` | `sync --check` | A call in one package |\n|--:|--:|--:|--:|--:|")
    for cells, times in zip(rows, zip(*rounds, strict=True), strict=True):
        print(f"{cells} {statistics.median(times) * 1000:.1f} ms |")
