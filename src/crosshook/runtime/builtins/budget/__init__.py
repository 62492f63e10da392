"""Warns as a session nears its limit of money or tokens, and then stops it."""

from __future__ import annotations

from crosshook.runtime.decision import Decision
from crosshook.runtime.store.tally import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.event import Event
    from crosshook.runtime.launcher.builtin import HookSetup

EVENTS = ("pre_tool", "prompt_submit")
TABLE = "budget"

DEFAULT_MAX_DOLLARS = 25
DEFAULT_WARN_AT = 0.8
_CALLS_BEFORE_USAGE = 2  # An agent may write a request's usage only after the calls that it asked for.


def handle(event: Event, setup: HookSetup) -> Decision | None:
    from crosshook.runtime.builtins.budget.pricing import dollars, is_underpriced
    from crosshook.runtime.store.usage import Query, lags_a_turn, records_usage, usage_of

    if event.event not in EVENTS:  # a deny at stop would only spend more
        return None
    if not records_usage(event.agent) or not event.session_id:
        return _once(event, setup, "unknown", f"budget: the usage of {event.agent} is unknown, so no limit holds.")
    table = setup.table
    used = list(usage_of(event.agent, Query(setup.root, event.session_id, [*filter(None, [event.transcript_path])])))
    if not used and lags_a_turn(event.agent):
        return _once(event, setup, "lag", f"budget: {event.agent} saves its usage late, so limits hold between turns.")
    if not used:
        return _without_usage(event, setup)
    prices = table.get("prices", {})
    priced = [(usage, dollars(usage, prices)) for usage in used]
    tokens, spent = sum(usage.input + usage.output for usage in used), sum(cost or 0 for _, cost in priced)
    max_dollars = table.get("max_dollars", None if "max_tokens" in table else DEFAULT_MAX_DOLLARS)
    shares = [(spent / max_dollars, f"${spent:,.2f} of its ${max_dollars:,.2f}")] if max_dollars else []
    if "max_tokens" in table:
        shares.append((tokens / table["max_tokens"], f"{tokens:,} of its {table['max_tokens']:,} tokens"))
    share, said = max(shares)
    if share >= 1:
        reason = f"budget: this session has used {said}. Stop now. A person can start another, or raise the limit."
        return Decision.deny(reason, {"rule": "budget", "tokens": tokens, "dollars": round(spent, 4)})
    if share >= table.get("warn_at", DEFAULT_WARN_AT):
        return _once(event, setup, "near", f"budget: this session has used {said}. Wrap up soon.")
    unpriced = sorted({str(usage.model) for usage, cost in priced if cost is None or is_underpriced(usage, prices)})
    if max_dollars and unpriced:
        advice = "So the limit in dollars does not hold. Add it under [budget.prices], or set max_tokens."
        return _once(event, setup, "price", f"budget: no price is known for {', '.join(unpriced)}. {advice}")
    return None


def _without_usage(event: Event, setup: HookSetup) -> Decision | None:
    calls = Tally(setup.root, "budget", "unmetered", event.agent, event.session_id)
    if calls.count() >= _CALLS_BEFORE_USAGE:
        return _once(event, setup, "unknown", "budget: this session keeps no record of its usage, so no limit holds.")
    if event.event == "pre_tool" and not setup.trial:
        calls.add()
    return None


def _once(event: Event, setup: HookSetup, kind: str, reason: str) -> Decision | None:
    given = Tally(setup.root, "budget", kind, event.agent, event.session_id)
    if given.count():
        return None
    if not setup.trial:
        given.add()
    return Decision.warn(reason)
