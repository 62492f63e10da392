"""Times `log` and `report` on made-up logs of two sizes, to show that they grow linearly and stream.

python benchmarks/log_scale.py [--records N] [--keep-page FILE]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from crosshook.runtime.store import logfiles

AGENTS = ("claude_code", "codex_cli", "gemini_cli", "cursor")
RULES = ("git-worktree.reset-hard", "secret-read.file", "delete.outside")


def records(count: int, root: Path) -> Iterator[dict]:
    chance, start = random.Random(0), datetime(2026, 1, 1, tzinfo=UTC)
    for number in range(count):
        session, denied = number // 200, chance.random() < 0.01
        verdict = {"outcome": "deny", "evidence": {"rule": chance.choice(RULES)}} if denied else {"outcome": "allow"}
        yield {
            "v": 1,
            "time": f"{start + timedelta(seconds=20 * number):%Y-%m-%dT%H:%M:%S}.000Z",
            "agent": AGENTS[session % len(AGENTS)],
            "session": f"{session:08x}-1d3e-4b6a-9c80-2e7d41a9b3f6",
            "event": "pre_tool",
            "tool": "Bash",
            "command": f"pytest -q tests/test_{number}.py > out.txt",
            "paths": [f"{root}/src/module_{int(chance.paretovariate(0.5))}.py"],
            "hooks": [{"name": "guard", **verdict, "ms": round(chance.lognormvariate(1, 0.5), 3)}],
            "outcome": verdict["outcome"],
            "reason": None,
            "kind": "shell",
            "cwd": str(root),
        }


def measured(words: list[str], root: Path) -> str:
    began, quiet = time.perf_counter(), dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    child = subprocess.Popen([sys.executable, "-m", "crosshook", *words], cwd=root, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        sys.exit(f"crosshook {' '.join(words)} failed")
    return f"{time.perf_counter() - began:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--keep-page", type=os.path.abspath, metavar="FILE", help="keep the larger report")
    args = parser.parse_args()
    sizes = (args.records // 10, args.records)
    commands = ("log", "log --json", "log --csv", "log --limit 0", "report")
    results: dict[str, list[str]] = {command: [] for command in commands}
    for size in sizes:
        with tempfile.TemporaryDirectory() as base:
            root = Path(base).resolve()
            os.environ.update(HOME=base, XDG_STATE_HOME=f"{base}/state")
            folder = Path(logfiles.log_folder(str(root)))
            folder.mkdir(parents=True)
            with (folder / logfiles.file_name(1)).open("w") as file:
                file.writelines(json.dumps(record) + "\n" for record in records(size, root))
            for command in commands:
                keep = ["--out", args.keep_page] if args.keep_page and command == "report" else []
                results[command].append(measured([*command.split(), *keep], root))
    print(f"| Command | {sizes[0]:,} records | {sizes[1]:,} records |\n|---|--:|--:|")
    for command, cells in results.items():
        print(f"| `{command}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
