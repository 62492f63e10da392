import argparse

from crosshook.cli.options import add_agents, add_common, scope_of
from crosshook.cli.output import print_json, print_lines, print_table, print_to_stderr, progress_bar
from crosshook.config import load
from crosshook.evidence.verify import checks, proving
from crosshook.evidence.verify.checks import FAIL, PASS, SKIP
from crosshook.rig import isolation_warning


def add_verify_arguments(parser: argparse.ArgumentParser) -> None:
    add_agents(parser, "every one that is wired")
    parser.add_argument("--checks-only", action="store_true", help="run the [[check]] tables, and start no agent")
    add_common(parser)


def run_verify(args: argparse.Namespace) -> int:
    config = load(scope_of(args))
    agents = proving.wired_agents(config, ",".join(args.agents) or "all")
    findings = checks.run_checks(config, list(agents))
    warning = None if args.checks_only else isolation_warning()
    if warning:
        print_to_stderr(warning)
    for agent, named in () if args.checks_only else agents.items():
        with progress_bar(f"running {agent}"):
            findings += proving.verify_agent(config, agent, by_name=named)
    counts = {result: sum(each.result == result for each in findings) for result in (PASS, FAIL, SKIP)}
    ok = (counts[PASS] > 0 or args.checks_only) and not counts[FAIL]
    if args.json:
        print_json({"ok": ok, "isolated": not warning, "findings": findings})
        return int(not ok)
    tried = [(each.subject, each.result, each.claim, each.detail) for each in findings if each.result != SKIP]
    if tried:
        print_table(("subject", "result", "claim", "detail"), tried)
        print()
    skipped: dict[str, list[str]] = {}
    for each in (each for each in findings if each.result == SKIP):
        skipped.setdefault(each.detail, []).append(each.subject)
    print_lines(f"Skipped {', '.join(subjects)}: {why}." for why, subjects in skipped.items())
    if tried:
        print(f"{counts[PASS]} passed, {counts[FAIL]} failed.")
        if not args.checks_only:
            print("The agents ran in a trusted copy of the repo. To check your own trust: crosshook doctor")
    elif args.checks_only:
        print("crosshook.toml has no [[check]].")
    else:
        print("Nothing was verified. Install one of these agents, or add a [[check]] to crosshook.toml.")
    return int(not ok)
