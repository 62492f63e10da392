from __future__ import annotations

import argparse
import sys
from collections.abc import Mapping

from crosshook.cli.options import add_common, add_list
from crosshook.cli.output import print_lines, print_table
from crosshook.cli.progress import progress_bar
from crosshook.config.hooks import names
from crosshook.errors import CrosshookError
from crosshook.evidence import report, witness
from crosshook.evidence.layout import laid_out
from crosshook.rig import isolation_warning
from crosshook.runtime import grades
from crosshook.runtime.event import EVENTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", metavar="AGENTS", help="all, detected, or ids joined by commas")
    add_list(parser, "--events", "EVENT", "default: every event that the agent has")
    parser.add_argument("--report", action="store_true", help="print an evidence report, to send in")
    parser.add_argument("--reporter", metavar="HANDLE", default="anonymous", help="who the report is from")
    parser.add_argument("--agent-version", metavar="V", help="for an agent that will not say its version")
    add_common(parser)


def run(args: argparse.Namespace) -> int:
    reporter = report.checked("reporter", args.reporter)
    version = args.agent_version and report.checked("version", args.agent_version)
    agents = witness.installed(args.agents)
    if version and len(agents) > 1:
        raise CrosshookError("--agent-version is one agent's version, so name one agent")
    wanted = names(args.events, EVENTS, "event") or EVENTS
    plans = {agent: events for agent in agents if (events := witness.witnessable(agent, wanted))}
    if not plans:
        raise CrosshookError(f"{', '.join(agents)} cannot be made to fire {', '.join(wanted)}")
    if warning := isolation_warning():
        print(warning, file=sys.stderr)
    records = {}
    for agent, events in plans.items():
        with progress_bar(f"witnessing {agent}", witness.trial_count(agent, events)) as progress:
            records[agent] = witness.witness(agent, events, reporter=reporter, version=version, progress=progress)
        if not (args.report or args.json):
            _print(agent, records[agent])
    findings = report.findings(records)
    if args.report or args.json:
        print(laid_out(report.make_report(records, isolated=not warning)))
        sys.stderr.writelines(f"{line}\n" for line in findings)
    else:
        print_lines(findings or ["Nothing contradicts the matrix."])
    return int(bool(findings))


def _print(agent: str, records: Mapping[str, report.Record]) -> None:
    rows = []
    for event, record in records.items():
        cell = grades.witnessed_cell(agent, event, record)
        for way, grade in (("bare", cell.native), ("wired", cell.wired)):
            by_result: dict[str, list[str]] = {}
            for trial, result in record[way].items():
                by_result.setdefault(result, []).append(trial)
            by_result.pop("yes", None)
            said = "; ".join(f"{result}: {' '.join(trials)}" for result, trials in sorted(by_result.items()))
            graded = grade if report.is_conclusive(record) else "inconclusive"
            rows.append((event if way == "bare" else "", way, graded, said.replace("no: fires", "did not fire")))
    print(f"{agent} {cell.version}")
    print_table(("event", "hook", "grade", "trials"), rows)
    print()
