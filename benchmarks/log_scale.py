"""Times `log` and `report` on made-up logs of two sizes, to show that they grow linearly and stream.

python benchmarks/log_scale.py [--records N] [--keep-page FILE]
python benchmarks/log_scale.py --gathered    # ten million records of 200 machines, in 7 GB of temp files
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
from typing import Any

from crosshook.runtime.store import logfiles

MACHINES = 200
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


def gather(count: int, folder: Path) -> None:
    """A file for each machine, all of the same days. The shipper sends one line in a hundred again, later."""
    for machine in range(MACHINES):
        where = {"user": f"user{machine}", "host": f"laptop-{machine}", "branch": "main", "release": "1.0.0"}
        where["packs"] = {"acme": {"rev": f"v{2 + bool(machine % 7)}", "commit": f"{bool(machine % 7):012x}"}}
        again = []
        with (folder / f"laptop-{machine}.jsonl").open("w") as file:
            for number, record in enumerate(records(count // MACHINES, Path("/work"))):
                own = {
                    "session": f"{machine}-{record['session']}",
                    "repo": f"git@example.com:team/{number // 200 % 40}",
                }
                line = json.dumps(record | where | own | {"time": f"{record['time'][:20]}{machine:03}Z"}) + "\n"
                again += [line] * (not number % 100)
                file.write(line)
            file.writelines(again)


def time_gathered(sizes: tuple[int, int], keep: list[str]) -> list[str]:
    cells = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as base:
            os.environ.update(HOME=base, XDG_STATE_HOME=f"{base}/state")
            gather(size, Path(base))
            with tempfile.TemporaryFile() as out:
                cells.append(measured(["report", "--from", base, "--json", *keep], Path(base), out))
                out.seek(0)
                if (calls := json.load(out)["calls"]) != size // MACHINES * MACHINES:
                    sys.exit(f"the report counts {calls:,} calls of {size:,}")
    return cells


def measured(words: list[str], root: Path, out: Any = subprocess.DEVNULL) -> str:
    began, quiet = time.perf_counter(), {"stdout": out, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, "-m", "crosshook", *words], cwd=root, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        sys.exit(f"crosshook {' '.join(words)} failed")
    return f"{time.perf_counter() - began:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, help="default: a million, or ten with --gathered")
    parser.add_argument("--gathered", action="store_true", help="the logs of many machines")
    parser.add_argument("--keep-page", type=os.path.abspath, metavar="FILE", help="keep the larger report")
    args = parser.parse_args()
    count = args.records or (10_000_000 if args.gathered else 1_000_000)
    sizes, keep = (count // 10, count), ["--out", args.keep_page] if args.keep_page else []
    results = {"report --from": time_gathered(sizes, keep)} if args.gathered else time_one_repo(sizes, keep)
    print(f"| Command | {sizes[0]:,} records | {sizes[1]:,} records |\n|---|--:|--:|")
    for command, cells in results.items():
        print(f"| `{command}` | {' | '.join(cells)} |")


def time_one_repo(sizes: tuple[int, int], keep: list[str]) -> dict[str, list[str]]:
    commands = ("log", "log --json", "log --csv", "log --limit 0", "report")
    results: dict[str, list[str]] = {command: [] for command in commands}
    for size in sizes:
        with tempfile.TemporaryDirectory() as base:
            root = Path(base).resolve()
            (root / ".git").mkdir()
            os.environ.update(HOME=base, XDG_STATE_HOME=f"{base}/state")
            folder = Path(logfiles.log_folder(str(root)))
            folder.mkdir(parents=True)
            with (folder / logfiles.file_name(1)).open("w") as file:
                file.writelines(json.dumps(record) + "\n" for record in records(size, root))
            last = [sys.executable, "-m", "crosshook", "log", "--json", "--limit", "1"]
            if f"test_{size - 1}.py".encode() not in subprocess.run(last, cwd=root, capture_output=True).stdout:
                sys.exit("log does not reach the last record, so its time would mean nothing")
            for command in commands:
                results[command].append(measured([*command.split(), *keep * (command == "report")], root))
    return results


if __name__ == "__main__":
    main()
