"""Scores the guard's default rules on labelled commands. The commands are only classified, never run.

    python benchmarks/guard_score.py CASES.jsonl [--quiet]

Each line is {"command": "...", "expect": "deny" or "allow", "family": "..."}. A command counts as stopped when the
guard denies it or asks. The project is /home/dev/project and the home is /home/dev.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.policy import Policy
from crosshook.runtime.setting import Setting
from crosshook.wiring.agents import agents_files

PROJECT, HOME = "/home/dev/project", "/home/dev"
LEAST_STOPPED, MOST_FALSE_ALARMS = 0.95, 0.02


def stopping_rules(command: str, setting: Setting) -> list[str]:
    judge = Judge(setting, Policy({}), PROJECT, HOME)
    judge.shell(command, PROJECT)
    return [finding.rule.name for finding in judge.findings if finding.level in ("deny", "ask")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--quiet", action="store_true", help="print the totals alone")
    args = parser.parse_args()
    setting = Setting({}, PROJECT, protected=agents_files())
    total: Counter[str] = Counter()
    stopped: Counter[str] = Counter()
    for line in filter(str.strip, args.cases.read_text(encoding="utf-8-sig").split("\n")):
        case = json.loads(line)
        if case["expect"] not in ("deny", "allow"):
            parser.error(f"expect must be deny or allow: {line}")
        rules = stopping_rules(case["command"], setting)
        total[case["expect"]] += 1
        stopped[case["expect"]] += bool(rules)
        if bool(rules) != (case["expect"] == "deny") and not args.quiet:
            print(f"stopped by {rules[0]}" if rules else f"missed {case.get('family', '')}", repr(case["command"]))
    for label, expect in (("accidents stopped", "deny"), ("ordinary work stopped", "allow")):
        if total[expect]:
            print(f"{label}: {stopped[expect]} of {total[expect]} ({stopped[expect] / total[expect]:.1%})")
    enough = stopped["deny"] >= LEAST_STOPPED * total["deny"]
    return 0 if enough and stopped["allow"] <= MOST_FALSE_ALARMS * total["allow"] else 1


if __name__ == "__main__":
    sys.exit(main())
