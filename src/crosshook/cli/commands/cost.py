import argparse
import dataclasses
from collections import Counter, deque

from crosshook.cli.options import add_common, add_list
from crosshook.cli.output import print_json, print_lines, print_table, print_to_stderr
from crosshook.cli.records import Sources, add_filters, add_sources, filter_of, unreadable_note
from crosshook.config.hooks import names
from crosshook.reports import cost
from crosshook.reports.cost import GROUPS, Spend
from crosshook.runtime.transcripts import counting_unreadable

_BY = ("repo", *GROUPS)


def add_cost_arguments(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--by", "GROUP", f"any of: {', '.join(_BY)} (default: agent and model; all with --json)")
    add_filters(parser, of_calls=False)
    add_sources(parser)
    add_common(parser)


def run_cost(args: argparse.Namespace) -> int:
    sources, wanted = Sources(args), filter_of(args)
    by = names(args.by, _BY, "group") or (*_BY[: args.all_repos], *(GROUPS if args.json else GROUPS[:2]))
    with counting_unreadable() as unreadable:
        if scope := sources.scope:
            logged = cost.Sessions()
            deque(logged.noting(filter(wanted.picks, sources.records())), 0)
            spending = [dataclasses.replace(row, repo=str(scope.root)) for row in cost.spending(scope, wanted, logged)]
        else:
            spending = cost.spending_in(sources.places, wanted, print_to_stderr)
    rows = cost.grouped(spending, by)
    (total,) = cost.grouped(rows, ()) or [Spend()]
    if args.json:
        listed = [_fields(row, by) for row in rows]
        print_json({"rows": listed, "total": _fields(total, ()), "unreadable_lines": len(unreadable)})
        return 0
    if counted := [row for row in rows if row.tokens is not None]:
        table = [[*(getattr(row, name) or "(unnamed)" for name in by), *_figures(row)] for row in counted]
        print_table(
            (*by, "input", "of it cached", "output", "cost"),
            [*table, ["total", *[""] * (len(by) - 1), *_figures(total)]],
        )
        print("\nAt list prices. To price another model, add it under [budget.prices] in crosshook.toml.")
    else:
        print(f"No agent has a record of usage in {scope.root if scope else 'any repo on this machine'}.")
    if silent := Counter(row.agent or "(unnamed)" for row in spending if row.tokens is None):
        sessions = ", ".join(f"{count:,} of {agent}" for agent, count in sorted(silent.items()))
        print(f"Sessions that left no record of their usage, and are not counted: {sessions}.")
    print_lines(unreadable_note(len(unreadable)))
    return 0


def _fields(row: Spend, by: tuple[str, ...]) -> dict[str, object]:
    fields = {name: value for name, value in dataclasses.asdict(row).items() if name in by or name not in _BY}
    return fields | {"tokens": row.tokens, "dollars": row.dollars and round(row.dollars, 8)}


def _figures(row: Spend) -> list[str]:
    counts = [f"{count or 0:,}" for count in (row.input, row.cache_read, row.output)]
    if row.dollars is None:
        return [*counts, "unknown"]
    return [*counts, f"${row.dollars:,.{2 if row.dollars >= 1 else 4}f}{' + unknown' * row.partial}"]
