"""Times `sync`, `sync --check` and removal with many permission rules and MCP servers, for every agent, in CPU time.

python benchmarks/sync_scale.py
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = ((100, 0), (1000, 0), (0, 20), (0, 200), (1000, 200))
ROUNDS = 3


def cpu_seconds(root: Path, *words: str) -> float:
    env = {"HOME": str(root.parent), "PATH": "/usr/bin:/bin"}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([sys.executable, "-m", "crosshook", *words], cwd=root, env=env, capture_output=True)
    if done.stderr or done.returncode > 1:  # 1 says that some agents have no such rules
        sys.exit(done.stderr.decode())
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def one_round(rules: int, servers: int) -> list[float]:
    texts = [f"deny:shell:tool{number} run *" for number in range(rules)]
    tables = [f"[permissions]\nrules = {json.dumps(texts)}\n"] * bool(rules)
    tables += [f'[[mcp]]\nname = "m{number}"\ncommand = "npx"\n' for number in range(servers)]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "repo"
        (root / ".git").mkdir(parents=True)
        (root / "crosshook.toml").write_text("".join(tables))
        times = [cpu_seconds(root, "sync"), cpu_seconds(root, "sync", "--check")]
        (root / "crosshook.toml").write_text("version = 1\n")
        return [*times, cpu_seconds(root, "sync")]


if __name__ == "__main__":
    print("| Permission rules | MCP servers | `sync` | `sync --check` | Removing them all |\n|--:|--:|--:|--:|--:|")
    for size in SIZES:
        columns = zip(*(one_round(*size) for _ in range(ROUNDS)), strict=True)
        cells = [*(f"{count:,}" for count in size), *(f"{statistics.median(times):.1f} s" for times in columns)]
        print(f"| {' | '.join(cells)} |")
