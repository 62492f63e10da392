"""Times both hooks of a shell call with all that `init` wires, beside a shadow git index, on two sizes of repo.

python benchmarks/undo_speed.py [--rounds N] [--files 1500 80000]

The repos are made up: 14 files to a folder, of 200 bytes to 40 kB, committed and packed as a clone would be.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hook_speed import Bench, Case, times_bare

BARE = "python3 -c pass"

OUTPUT = "tests/test_app.py ....\n" * 20 + "80 passed in 1.02s\n"


def make_repo(bench: Bench, count: int) -> Path:
    root, chance = bench.base / f"repo{count}", random.Random(count)
    for number in range(count):
        path = root / f"p{number // 2000}/m{number // 14}/f{number}.c"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"int line{number};\n" * int(14 * 200 ** chance.random()))
    (root / ".env").write_text("PORT=3000\nDB_PASSWORD=Zq81xLm0Hn4Rw8Tz\n")
    (root / ".gitignore").write_text(".env\n")
    commit = "git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm a"
    line = f"git init -q; crosshook init --agents claude_code; git add -A; {commit}; git gc -q; git status"
    bench.run(Case(["sh", "-ec", line], root))
    return root


def send(bench: Bench, root: Path, native: str, command: str = "") -> float:
    entry = json.loads((root / ".claude/settings.json").read_text())["hooks"][native][0]["hooks"][0]["command"]
    payload = {"hook_event_name": native, "session_id": "s", "cwd": str(root), "prompt": "go"}
    payload |= {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t"} if command else {}
    payload |= {"tool_response": {"stdout": OUTPUT, "stderr": ""}} if native == "PostToolUse" else {}
    case = Case(["sh", "-c", entry], root, json.dumps(payload).encode())
    if said := bench.run(case):
        raise SystemExit(f"the hook objects, so its time would mean nothing: {said!r}")
    return case.times[0]


def edit(root: Path, count: int) -> list[str]:
    names = [f"p0/m0/f{number}.c" for number in range(count)]
    for name in names:
        (root / name).write_text(os.urandom(2000).hex())
    return names


def call(bench: Bench, root: Path, command: str, edits: int = 0) -> float:
    before = send(bench, root, "PreToolUse", command)
    edit(root, edits)
    return before + send(bench, root, "PostToolUse", command)


def timed(bench: Bench, root: Path, *argv: str) -> float:
    case = Case(list(argv), root)
    bench.run(case)
    return case.times[0]


def shadow(bench: Bench, root: Path) -> float:
    """Two snapshots, as for one call."""
    folder = bench.base / f"shadow-{root.name}"
    if not folder.exists():
        subprocess.run(["git", "init", "-q", "--bare", folder], check=True)
        (folder / "objects/info/alternates").write_text(f"{root}/.git/objects\n")
        (folder / "index").write_bytes((root / ".git/index").read_bytes())
    git = f"git --git-dir={folder} --work-tree=."
    return sum(timed(bench, root, "sh", "-ec", f"{git} add -A; {git} write-tree") for _ in range(2))


def megabytes(folder: Path, *, own: bool) -> float:
    found = (path.lstat() for path in folder.rglob("*") if own or ".git" not in path.parts)
    return sum(each.st_blocks * 512 for each in found if each.st_nlink == 1) / 1e6


def measure(bench: Bench, count: int, rounds: int) -> None:
    root = make_repo(bench, count)
    send(bench, root, "PreToolUse", "ls")  # which compiles the runtime
    first = send(bench, root, "UserPromptSubmit")
    (store,) = (bench.base / "state/crosshook").glob(f"{root.name}-*/undo")
    sizes = f"{megabytes(store, own=True):.1f} MB beside a tree of {megabytes(root, own=False):.0f} MB"
    print(f"\n{count:,} files. The first snapshot: {first:.2f} s, and {sizes}.\n")
    rows: dict[str, Callable[[], float]] = {
        BARE: partial(timed, bench, root, *BARE.split()),
        "a command that only reads": partial(call, bench, root, "git status"),
        "a script that changes nothing": partial(call, bench, root, "pytest -q tests"),
        "a command that changes five files": partial(call, bench, root, "sed -i s/a/b/ p0/m0/f[0-4].c", 5),
        "a shadow git index": partial(shadow, bench, root),
        "the end of a turn and the next start": lambda: (
            send(bench, root, "Stop") + send(bench, root, "UserPromptSubmit")
        ),
    }
    times: dict[str, list[float]] = {name: [] for name in rows}
    for _ in range(rounds):
        for name in random.sample(list(rows), len(rows)):
            times[name].append(rows[name]())
    if not bench.run(Case(["crosshook", "changes", "--json"], root)):
        raise SystemExit("no step was recorded, so the times mean nothing")
    print("| What | Median, ms | Times bare |\n|---|--:|--:|")
    for name, each in times.items():
        print(f"| {name} | {statistics.median(each) * 1000:.1f} | {times_bare(each, times[BARE]):.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--files", type=int, nargs="+", default=[1500, 80_000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as base:
        bench = Bench(Path(base).resolve(), peers=False)
        for count in args.files:
            measure(bench, count, args.rounds)


if __name__ == "__main__":
    main()
