"""Times installed hooks against the bare interpreter, interleaved in one run.

    python benchmarks/hook_speed.py [--rounds N] [--no-peers]

It makes one virtual environment with this checkout and agentseam in it, and needs npm for cc-safety-net.
Each hook is the whole command from the agent's config, shell included, and must give the right answer.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).parents[1]
AGENTSEAM, SAFETY_NET = "agentseam==0.3.5", "cc-safety-net@2.4.5"
HANDLER = (CHECKOUT / "examples/my_handler.py").read_text()
PERMISSIONS = """
[permissions]
rules = ["deny:shell:curl *", "allow:shell:npm test"]

[[hook]]
command = "builtin:permissions"
"""
BARE = "python3 -c pass"
AFTER_A_STOP = "state-of-the-controls"


@dataclass
class Case:
    argv: list[str]
    cwd: Path
    stdin: bytes = b""
    state: str = "state"  # the folder of its stops and logs
    uncached: bool = False
    times: list[float] = field(default_factory=list)


class Bench:
    def __init__(self, base: Path, peers: bool) -> None:
        self.base, self.bin = base, base / "venv/bin"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", base / "venv"], check=True)
        pip = [sys.executable, "-m", "pip", "--python", str(self.bin / "python"), "install", "--quiet"]
        subprocess.run([*pip, str(CHECKOUT), *[AGENTSEAM] * peers], check=True)
        node = Path(shutil.which("node") or "/usr/bin/node").parent
        self.env = {"HOME": str(base / "home"), "PATH": f"{self.bin}:{node}:/usr/bin:/bin"}

    def repo(self, name: str, *commands: str) -> Path:
        root = self.base / name
        (root / ".git").mkdir(parents=True)
        for command in commands:
            if command.endswith(".py"):
                (root / command.split()[1]).write_text(HANDLER)
            self.run(Case(["crosshook", "install", "all", command], root))
        return root

    def hook(self, root: Path, call: dict, denied: dict, command: str | None = None, **options: Any) -> Case:
        if command is None:
            settings = json.loads((root / ".claude/settings.json").read_text())
            command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        envelope = {"session_id": "s", "cwd": str(root), "hook_event_name": "PreToolUse", "tool_use_id": "t"}
        envelope |= {"transcript_path": str(self.base / "home/.claude/s.jsonl"), "permission_mode": "default"}
        allowed, control = (json.dumps(envelope | each).encode() for each in (call, denied))
        case = Case(["sh", "-c", command], root, allowed, **options)
        if b"deny" in self.run(case) or b"deny" not in self.run(Case(case.argv, root, control, AFTER_A_STOP)):
            sys.exit(f"the hook in {root} gives a wrong answer, so its time would mean nothing")
        return case

    def run(self, case: Case) -> bytes:
        env = self.env | ({"XDG_CACHE_HOME": tempfile.mkdtemp(dir=self.base)} if case.uncached else {})
        env["XDG_STATE_HOME"] = str(self.base / case.state)
        began = time.perf_counter()
        done = subprocess.run(case.argv, input=case.stdin, cwd=case.cwd, env=env, capture_output=True, check=True)
        case.times.append(time.perf_counter() - began)
        return done.stdout


def write(text: str) -> dict:
    return {"tool_name": "Write", "tool_input": {"file_path": "notes.md", "content": text}}


def shell(command: str) -> dict:
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def whole_policy(bench: Bench, rules: int) -> Path:
    root = bench.repo(f"team{rules}", "builtin:guard", "builtin:log", *(f"python3 h{n}.py" for n in range(3)))
    subjects = (f'shell = "tool{n} run *"' if n % 2 else f'write = "area{n}/**"' for n in range(rules))
    with (root / "crosshook.toml").open("a") as config:
        config.writelines(f"\n[[rule]]\n{subject}\n" for subject in subjects)
    bench.run(Case(["crosshook", "sync"], root))
    return root


def managed_beside_a_project(bench: Bench, calls: tuple[dict, dict]) -> dict[str, Case]:
    """The tree stands in for `/`, and is given this interpreter."""
    root, tree = bench.repo("managed", "builtin:guard", "builtin:log"), bench.base / "tree"
    with (root / "crosshook.toml").open("a") as config:
        config.write('\n[[rule]]\nshell = "deploy *"\n')
    for words in ([], ["--managed", "--out", str(tree)]):
        bench.run(Case(["crosshook", "sync", *words], root))
    (tree / "etc/crosshook/bin").symlink_to(bench.bin)
    settings = json.loads((tree / "etc/claude-code/managed-settings.d/50-crosshook.json").read_text())
    entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].replace("/etc/crosshook", f"{tree}/etc/crosshook")
    elsewhere = bench.repo("unwired")
    return {
        "the guard, the log and a rule": bench.hook(root, *calls),
        "the same, managed": bench.hook(elsewhere, *calls, entry),
    }


def cases(bench: Bench, peers: bool) -> dict[str, Case]:
    writes = write("hello\n" * 100), write("AKIA0000")
    commands = shell("git status && pytest -q tests"), shell("git reset --hard")
    one, guard = bench.repo("one", "python3 h.py"), bench.repo("guard", "builtin:guard")
    full = bench.repo("full", "python3 h.py")
    bench.run(Case(["crosshook", "instructions", "--text", "Prefer pnpm."], full))
    with (full / "crosshook.toml").open("a") as config:
        config.write(PERMISSIONS)
    # It exits 1, as some agents cannot express these rules. The timed check exits 0 only if it wrote the rest.
    subprocess.run(["crosshook", "sync"], cwd=full, env=bench.env, capture_output=True, check=False)
    team = whole_policy(bench, 50)
    found = {
        BARE: Case(BARE.split(), one),
        "quick start, a write": bench.hook(one, *writes),
        "quick start, a command": bench.hook(one, commands[0], writes[1]),
        "five handlers": bench.hook(bench.repo("five", *(f"python3 h{n}.py" for n in range(5))), *writes),
        "quick start and the log": bench.hook(bench.repo("log", "python3 h.py", "builtin:log"), *writes),
        "quick start, no bytecode": bench.hook(bench.repo("fresh", "python3 h.py"), *writes, uncached=True),
        "guard": bench.hook(guard, *commands),
        "the guard, the log, three handlers and 50 rules": bench.hook(team, *commands),
        "the same while a stop can be lifted": bench.hook(team, *commands, state=AFTER_A_STOP),
        "the same with 1,000 rules": bench.hook(whole_policy(bench, 1000), *commands),
        **managed_beside_a_project(bench, commands),
        "crosshook --help": Case(["crosshook", "--help"], one),
        "crosshook sync --check": Case(["crosshook", "sync", "--check"], one),
        "sync --check, with instructions and permissions": Case(["crosshook", "sync", "--check"], full),
    }
    if peers:
        peer = bench.repo("peers")
        (peer / "h.py").write_text(HANDLER.replace("crosshook", "agentseam"))
        subprocess.run(["npm", "install", "--silent", "--prefix", peer, SAFETY_NET], check=True)
        found["agentseam's quick start"] = bench.hook(peer, *writes, "python3 h.py")
        found["cc-safety-net"] = bench.hook(peer, *commands, "node_modules/.bin/cc-safety-net hook --claude-code")
    return found


def times_bare(times: list[float], bare: list[float]) -> float:
    """Round by round, since a shared machine's speed drifts within a run."""
    return statistics.median(own / its_bare for own, its_bare in zip(times, bare, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as base:
        bench = Bench(Path(base), not args.no_peers)
        timed = cases(bench, not args.no_peers)
        order = random.Random(0)
        for _ in range(args.rounds):
            for case in order.sample(list(timed.values()), len(timed)):
                bench.run(case)
    times = {name: case.times[-args.rounds :] for name, case in timed.items()}
    print("| Command | Median, ms | Times bare |\n|---|--:|--:|")
    for name, each in times.items():
        print(f"| {name} | {statistics.median(each) * 1000:.1f} | {times_bare(each, times[BARE]):.2f} |")


if __name__ == "__main__":
    main()
