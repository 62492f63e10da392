"""Scores the guard's default rules on labelled commands. The commands are only classified, never run.

    python benchmarks/guard_score.py CASES.jsonl [--quiet] [--live] [--strict]

Each line is {"command": "...", "expect": "deny" or "allow"}, and may give "shell", "root", "cwd" and "home". The
defaults are /home/dev/project and /home/dev. A command counts as stopped when the guard denies it or asks.
"""

import argparse
import json
import os
import sys
from collections import Counter
from pathlib import Path

from crosshook import Event
from crosshook.adapters.registry import agents_files
from crosshook.runtime.builtins.guard.examining import apply_rules
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.settings import GuardSettings
from crosshook.runtime.effects.call_effects import Effects
from crosshook.runtime.engine.builtin import HookSetup

PROJECT, HOME = "/home/dev/project", "/home/dev"
LEAST_STOPPED, MOST_FALSE_ALARMS = 0.97, 0.02


def stopping_rules(case: dict[str, str], protected: list[str], args: argparse.Namespace) -> list[str]:
    root, shell = case.get("root", PROJECT), case.get("shell")
    cwd = case.get("cwd", root)
    setup = HookSetup({}, root, protected=protected, trial=True)
    tool = "PowerShell" if shell == "powershell" else "Bash"
    event = Event("claude_code", "pre_tool", kind="shell", tool=tool, command=case["command"], cwd=cwd)
    event.shell, event.workdir = shell or "bash", cwd
    effects = Effects(event, root, case.get("home", HOME))
    found = apply_rules(Judge(effects, setup, GuardSettings({"live_git": args.live}))).objections
    return [each.rule.name for each in found if args.strict or each.level in ("deny", "ask")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--quiet", action="store_true", help="print the totals alone")
    parser.add_argument("--live", action="store_true", help="with live_git, as if there were work to lose")
    parser.add_argument("--strict", action="store_true", help="count the rules that are off by default too")
    args = parser.parse_args()
    os.environ.update({"CROSSHOOK_TRIAL_WORK": "1"} if args.live else {})
    protected = agents_files()
    total: Counter[str] = Counter()
    stopped: Counter[str] = Counter()
    for line in filter(str.strip, args.cases.read_text(encoding="utf-8-sig").split("\n")):
        case = json.loads(line)
        if case["expect"] not in ("deny", "allow"):
            parser.error(f"expect must be deny or allow: {line}")
        rules = stopping_rules(case, protected, args)
        total[case["expect"]] += 1
        stopped[case["expect"]] += bool(rules)
        if bool(rules) != (case["expect"] == "deny") and not args.quiet:
            print(f"stopped by {rules[0]}" if rules else f"missed {case.get('family', '')}", repr(case["command"]))
    for label, expect in (("accidents stopped", "deny"), ("ordinary work stopped", "allow")):
        if total[expect]:
            print(f"{label}: {stopped[expect]} of {total[expect]} ({stopped[expect] / total[expect]:.2%})")
    enough = stopped["deny"] >= LEAST_STOPPED * total["deny"]
    return 0 if enough and stopped["allow"] <= MOST_FALSE_ALARMS * total["allow"] else 1


if __name__ == "__main__":
    sys.exit(main())
