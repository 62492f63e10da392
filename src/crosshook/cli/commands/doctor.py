from __future__ import annotations

import argparse
import textwrap

from crosshook import doctor
from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json, print_lines, print_table
from crosshook.config import Scope


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, user=True)


def run(args: argparse.Namespace) -> int:
    scopes = [scope_of(args)]
    if not (args.repo or args.user) and Scope.home().source.exists():  # the user's own hooks run here too
        scopes = [*(scope for scope in scopes if scope.source.exists()), Scope.home()]
    installed, findings = doctor.installations(), doctor.examine(*scopes)
    problems = sum(finding.level == doctor.PROBLEM for finding in findings)
    if args.json:
        print_json({"ok": not problems, "agents": installed, "findings": findings})
        return 1 if problems else 0
    if installed:
        rows = ((each.agent, each.version or "-", each.witnessed or "-", each.grade) for each in installed)
        print_table(("installed", "version", "witnessed", "grade at pre_tool"), rows)
    else:
        print("No agent was found on this machine.")
    for finding in findings:
        agents = f" ({', '.join(finding.agents)})" if finding.agents else ""
        detail = [textwrap.indent(finding.detail.rstrip(), "    ")] if finding.detail else []
        print_lines(["", f"{finding.level}: {finding.what}{agents}", *detail, f"  {finding.fix}"])
    sources = " and ".join(scope.shown(scope.source) for scope in scopes)
    print_lines(["", f"{problems or 'No'} problem{'' if problems == 1 else 's'} in the wiring of {sources}."])
    return 1 if problems else 0
