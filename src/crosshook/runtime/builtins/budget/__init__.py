"""Warns as a session nears its limit of money or tokens, and then stops it."""

from __future__ import annotations

from crosshook.runtime.decision import Decision
from crosshook.runtime.tally import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.event import Event
    from crosshook.runtime.setting import Setting

EVENTS = ("pre_tool", "prompt_submit")
TABLE = "budget"

DEFAULT_MAX_DOLLARS = 25
DEFAULT_WARN_AT = 0.8


def handle(event: Event, setting: Setting) -> Decision | None:
    from crosshook.runtime.builtins.budget.pricing import dollars
    from crosshook.runtime.usage import Query, records_usage, usage_of

    if event.event not in EVENTS:  # a deny at stop would only spend more
        return None
    if not records_usage(event.agent) or not event.session_id:
        return _once(event, setting, "unknown", f"budget: the usage of {event.agent} is unknown, so no limit holds.")
    table = setting.table
    used = list(usage_of(event.agent, Query(setting.root, event.session_id, [*filter(None, [event.transcript_path])])))
    priced = [(usage.model, dollars(usage, table.get("prices", {}))) for usage in used]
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
        return _once(event, setting, "near", f"budget: this session has used {said}. Wrap up soon.")
    unpriced = sorted({str(model) for model, cost in priced if cost is None})
    if max_dollars and unpriced:
        advice = "Add it under [budget.prices], or set max_tokens."
        return _once(event, setting, "price", f"budget: no price is known for {', '.join(unpriced)}. {advice}")
    return None


def _once(event: Event, setting: Setting, kind: str, reason: str) -> Decision | None:
    given = Tally(setting.root, "budget", kind, event.agent, event.session_id)
    if given.count():
        return None
    if not setting.trial:
        given.add()
    return Decision.warn(reason)
