import argparse
import dataclasses
from collections import Counter, deque

from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.output import print_json, print_table
from crosshook.cli.records import add_filters, filter_of
from crosshook.config.hooks import names
from crosshook.reports import cost
from crosshook.reports.audit.reading import Log
from crosshook.reports.cost import GROUPS, Spend


def add_cost_arguments(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--by", "GROUP", f"any of: {', '.join(GROUPS)} (default: agent and model; all four with --json)")
    add_filters(parser, of_calls=False)
    add_common(parser)


def run_cost(args: argparse.Namespace) -> int:
    scope, wanted = scope_of(args), filter_of(args)
    by = names(args.by, GROUPS, "group") or (GROUPS if args.json else GROUPS[:2])
    logged = cost.Sessions()
    deque(logged.noting(filter(wanted.picks, Log(scope.root).records())), 0)
    spending = cost.spending(scope, wanted, logged)
    rows = cost.grouped(spending, by)
    (total,) = cost.grouped(rows, ()) or [Spend()]
    if args.json:
        print_json({"rows": [_fields(row, by) for row in rows], "total": _fields(total, ())})
        return 0
    if counted := [row for row in rows if row.tokens is not None]:
        table = [[*(getattr(row, name) or "(unnamed)" for name in by), *_figures(row)] for row in counted]
        print_table(
            (*by, "input", "of it cached", "output", "cost"),
            [*table, ["total", *[""] * (len(by) - 1), *_figures(total)]],
        )
        print("\nAt list prices. To price another model, add it under [budget.prices] in crosshook.toml.")
    else:
        print(f"No agent has a record of usage in {scope.root}.")
    if silent := Counter(row.agent or "(unnamed)" for row in spending if row.tokens is None):
        sessions = ", ".join(f"{count:,} of {agent}" for agent, count in sorted(silent.items()))
        print(f"Sessions that left no record of their usage, and are not counted: {sessions}.")
    return 0


def _fields(row: Spend, by: tuple[str, ...]) -> dict[str, object]:
    fields = {name: value for name, value in dataclasses.asdict(row).items() if name in by or name not in GROUPS}
    return fields | {"tokens": row.tokens, "dollars": row.dollars and round(row.dollars, 8)}


def _figures(row: Spend) -> list[str]:
    counts = [f"{count or 0:,}" for count in (row.input, row.cache_read, row.output)]
    if row.dollars is None:
        return [*counts, "unknown"]
    return [*counts, f"${row.dollars:,.{2 if row.dollars >= 1 else 4}f}{' + unknown' * row.partial}"]
