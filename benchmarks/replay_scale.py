"""Times `replay` with the guard and 50 rules on made-up histories of two sizes, and `cost` on the same files.

python benchmarks/replay_scale.py [--calls N]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

CALLS_A_SESSION = 500
COMMANDS = (
    "git status --short",
    "pytest -q tests/test_{n}.py 2>&1 | tail -20",
    "cd packages/app{n} && npm run build",
    "grep -rn 'name_{n}' src | head",
    "git add -A && git commit -m 'Change {n}'",
    "sed -n 1,80p src/module_{n}.py",
    "rm -rf build/{n}",
    "python3 - <<'E'\nprint({n})\nE",
)


def policy() -> str:
    subjects = [
        *(f'shell = "{program} {verb} *"' for program in ("git", "npm", "docker", "kubectl") for verb in "abcde"),
        *(f'write = "generated{n}/**"' for n in range(15)),
        *(f'read = "private{n}/*.txt"' for n in range(10)),
        *(f"write = \"src/**/*.py\"\ncontent = 'debug{n}\\('" for n in range(4)),
        'shell = "npm run *"',
    ]
    return '[[hook]]\ncommand = "builtin:guard"\n' + "".join(f"[[rule]]\n{subject}\n" for subject in subjects)


def line(number: int, root: Path, chance: random.Random) -> str:
    path = f"{root}/src/module_{number}.py"
    shell = "Bash", {"command": chance.choice(COMMANDS).format(n=number)}
    edit = "Edit", {"file_path": path, "old_string": "pass\n", "new_string": f"value = compute({number})\n" * 10}
    tool, arguments = chance.choice([shell, shell, edit, ("Read", {"file_path": path})])
    message = {
        "id": f"msg_{number}",
        "model": "claude-sonnet-4-5",
        "usage": {"input_tokens": number + 1, "output_tokens": 100},
        "content": [{"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": arguments}],
    }
    return json.dumps({"cwd": str(root), "timestamp": "2026-01-01T00:00:00Z", "message": message}) + "\n"


def measured(command: str, root: Path, calls: int) -> str:
    env = {"HOME": str(root.parent), "PATH": os.environ["PATH"]}
    words = [sys.executable, "-m", "crosshook", *command.split()]
    child = subprocess.Popen(words, cwd=root, env=env, stdout=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit(f"crosshook {command} failed")
    seconds = usage.ru_utime + usage.ru_stime
    return f"{seconds:.1f} s, {calls / seconds:,.0f} a second, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=100_000)
    largest = parser.parse_args().calls
    print("| Calls | `replay` | `cost` |\n|--:|--:|--:|")
    for size in (largest // 10, largest):
        with tempfile.TemporaryDirectory() as home:
            root, folder, chance = Path(home, "repo").resolve(), Path(home, ".claude/projects/p"), random.Random(0)
            folder.mkdir(parents=True)
            subprocess.run(["git", "init", "-q", root], check=True)
            (root / "crosshook.toml").write_text(policy())
            for start in range(0, size, CALLS_A_SESSION):
                numbers = range(start, min(start + CALLS_A_SESSION, size))
                (folder / f"{start}.jsonl").write_text("".join(line(number, root, chance) for number in numbers))
            print(f"| {size:,} | {measured('replay', root, size)} | {measured('cost', root, size)} |", flush=True)


if __name__ == "__main__":
    main()
