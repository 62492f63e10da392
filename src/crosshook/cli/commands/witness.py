import argparse
import sys
from collections.abc import Mapping

from crosshook.cli.options import add_agents, add_common, add_list
from crosshook.cli.output import print_lines, print_table, print_to_stderr, progress_bar
from crosshook.config.hooks import names
from crosshook.evidence import report
from crosshook.evidence.report import laid_out
from crosshook.evidence.trials.scene import witnessable
from crosshook.evidence.witness import measuring
from crosshook.rig import isolation_warning
from crosshook.runtime import grades
from crosshook.runtime.decision import word_for
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import EVENTS
from crosshook.runtime.grades import open_routes


def add_witness_arguments(parser: argparse.ArgumentParser) -> None:
    add_agents(parser)
    add_list(parser, "--events", "EVENT", "default: every event that the agent has")
    parser.add_argument("--report", action="store_true", help="print an evidence report, to send in")
    parser.add_argument("--reporter", metavar="HANDLE", default="anonymous", help="who the report is from")
    parser.add_argument("--agent-version", metavar="V", help="for an agent that will not say its version")
    add_common(parser)


def run_witness(args: argparse.Namespace) -> int:
    reporter = report.checked("reporter", args.reporter)
    version = args.agent_version and report.checked("version", args.agent_version)
    agents = measuring.installed(",".join(args.agents))
    if version and len(agents) > 1:
        raise CrosshookError("--agent-version is one agent's version, so name one agent")
    wanted = names(args.events, EVENTS, "event") or EVENTS
    plans = {agent: events for agent in agents if (events := witnessable(agent, wanted))}
    if not plans:
        raise CrosshookError(f"{', '.join(agents)} cannot be made to fire {', '.join(wanted)}")
    if warning := isolation_warning():
        print_to_stderr(warning)
    records = {}
    for agent, events in plans.items():
        with progress_bar(f"witnessing {agent}", measuring.trial_count(agent, events)) as progress:
            records[agent] = measuring.witness(agent, events, reporter=reporter, version=version, progress=progress)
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
            said = _by_result(record[way])
            graded = grade if report.is_conclusive(record) else "inconclusive"
            rows.append((event if way == "bare" else "", way, graded, said.replace("no: fires", "did not fire")))
        if "routes" in record:
            rows.append(("", "routes", "gaps" if open_routes(record["routes"]) else "-", _by_result(record["routes"])))
            rows.append(("", "census", "-", f"{len(record['tools'])} tools on offer"))
        if "spellings" in record:
            rows.append(("", "spellings", "-", _by_result(record["spellings"])))
        if "default_mode" in record:
            rows.append(("", "default mode", "-", _by_result(record["default_mode"])))
        if "person" in record:
            rows.append(("", "terminal", "-", "; ".join(f"{name}: {seen}" for name, seen in record["person"].items())))
    print(f"{agent} {cell.version}")
    print_table(("event", "hook", "grade", "trials"), rows)
    print()


def _by_result(results: Mapping[str, str]) -> str:
    grouped: dict[str, list[str]] = {}
    for trial, result in results.items():
        grouped.setdefault(result, []).append(word_for(trial))
    grouped.pop("yes", None)
    return "; ".join(f"{result}: {' '.join(trials)}" for result, trials in sorted(grouped.items()))
