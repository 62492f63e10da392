"""Times the installed hook, and `install`, on large input and on ten times as much, under a 1.5 GB memory cap.

python benchmarks/input_scale.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HANDLER = Path(__file__).parents[1] / "examples/my_handler.py"
CAP = "ulimit -v 1500000; "


def call(tool: str, arguments: dict) -> bytes:
    return json.dumps({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}).encode()


def patch(lines: int) -> str:
    return "*** Begin Patch\n" + "".join(f"*** Add File: f{n}\n+a\n+b\n+c\n" for n in range(lines // 4)) + "+AKIA\n"


INPUTS = {  # the larger size, and the payload of a given size; each ends with a key that must be found
    "A write of 64 MB": (64_000_000, lambda n: call("Write", {"file_path": "f", "content": "x" * n + "AKIA"})),
    "A patch of 200,000 lines": (200_000, lambda n: call("apply_patch", {"command": patch(n) + "*** End Patch"})),
    "A command of 20,000 statements": (20_000, lambda n: call("Bash", {"command": "echo a; " * n + "echo AKIA > f"})),
}


def measured(command: str, root: Path, stdin: bytes, wanted: bytes) -> str:
    (root / "in").write_bytes(stdin)
    began = time.perf_counter()
    # A new process for each, so that its peak is not the size of this one.
    report = "import os,sys; print(os.wait4(os.spawnvp(os.P_NOWAIT, 'sh', ['sh', '-c', sys.argv[1]]), 0)[2].ru_maxrss)"
    peak = subprocess.check_output([sys.executable, "-c", report, f"exec <in >out; {CAP}{command}"], cwd=root)
    if wanted not in (root / "out").read_bytes():
        sys.exit(f"wrong answer: {(root / 'out').read_text()[:500]}")
    return f"{time.perf_counter() - began:.2f} s, {int(peak) / 1024:.0f} MB"


def main() -> None:
    print("| Input | A tenth of it | All of it |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as base:
        root = Path(base)
        (root / ".git").mkdir()
        os.environ.update(HOME=f"{base}/home", PATH=f"{Path(sys.executable).parent}:{os.defpath}")
        install = f"crosshook install claude_code,codex_cli 'python3 {HANDLER}' --repo ."
        subprocess.run(install, shell=True, cwd=root, check=True, stdout=subprocess.DEVNULL)
        command = json.loads((root / ".codex/hooks.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        for name, (size, build) in INPUTS.items():
            cells = [measured(command, root, build(n), b"no AWS keys") for n in (size // 10, size)]
            print(f"| {name} | {' | '.join(cells)} |")
        cells = []
        for rules in (10_000, 100_000):
            settings = {"permissions": {"allow": [f"Bash(task {n})" for n in range(rules)]}}
            (root / ".claude/settings.json").write_text(json.dumps(settings, indent=2))
            cells.append(measured(install, root, b"", b"settings.json"))
        print(f"| `install` into a settings file of 100,000 rules | {' | '.join(cells)} |")
        guard = "crosshook uninstall all && crosshook install codex_cli builtin:guard"
        subprocess.run(guard, shell=True, cwd=root, check=True, stdout=subprocess.DEVNULL)
        commands = (call("Bash", {"command": "ls -l src; " * n + "git reset --hard"}) for n in (2_000, 20_000))
        cells = [measured(command, root, each, b"reset-hard") for each in commands]
        print(f"| The guard, on 20,000 statements | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
