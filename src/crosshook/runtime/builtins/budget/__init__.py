"""Warns as a session nears its limit of money or tokens, and then stops it."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

from crosshook.runtime import resources
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import Event
from crosshook.runtime.store.sessions import Tally
from crosshook.runtime.transcripts import FAST, Query, Usage, lags_a_turn, records_usage, usage_of

EVENTS = ("pre_tool", "prompt_submit")
TABLE = "budget"

DEFAULT_MAX_DOLLARS = 25
DEFAULT_WARN_AT = 0.8
_CALLS_BEFORE_USAGE = 2  # An agent may write a request's usage only after the calls that it asked for.


def handle(event: Event, setup: HookSetup) -> Decision | None:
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


def plain_name(model: str) -> str:
    """Without a provider's or a cloud's words before it, or the date, revision or context size after it."""
    name = re.sub(
        r"^([a-z-]+\.)?(anthropic|openai|deepseek|mistral|moonshotai)\.", "", model.lower().rpartition("/")[2]
    )
    return re.sub(r"([-@]\d{4}-?\d\d-?\d\d|[-@]latest)?(-v\d+:\d+|(?<=\d)-v1)?(\[\w+\])?$", "", name)


def dollars(
    usage: Usage, own_prices: dict[str, Any], listed: Callable[[str], dict[str, Any] | None] | None = None
) -> float | None:
    """None for a model with no known price. `listed` looks one up by name, in place of the extract."""
    model, listed = str(usage.model), listed or _extract().get
    usual = model.removesuffix(FAST)
    price = own_prices.get(model) or own_prices.get(usual) or listed(usual.lower()) or listed(plain_name(usual))
    return None if price is None else at_price(usage, price)


def is_underpriced(usage: Usage, own_prices: dict[str, Any]) -> bool:
    """Fast mode is counted at the usual rate, which is too low, until the user gives its own."""
    return str(usage.model).endswith(FAST) and usage.model not in own_prices


def at_price(usage: Usage, price: dict[str, Any]) -> float:
    if usage.input > price.get("long_from", usage.input) and not usage.lumped:
        price = {**price, **price["long"]}
    write_rate = price.get("cache_write", price["input"])
    parts = (
        (usage.input - usage.cache_read - usage.cache_write, price["input"]),
        (usage.cache_read, price.get("cache_read", price["input"])),
        (usage.cache_write - usage.cache_write_1h, write_rate),
        (usage.cache_write_1h, price.get("cache_write_1h", write_rate)),
        (usage.output, price["output"]),
    )
    return float(sum(max(count, 0) * rate for count, rate in parts)) / 1_000_000


@functools.cache
def _extract() -> dict[str, Any]:
    models: dict[str, Any] = resources.load_json("runtime/builtins/budget/prices.json")["models"]
    return models
