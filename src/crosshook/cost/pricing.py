"""List prices, from genai-prices."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import cache
from typing import Any

from crosshook.runtime.builtins.budget.pricing import at_price, plain_name
from crosshook.runtime.usage import Usage

_SHORT_REQUEST = 100_000  # tokens; below every maker's rate for long requests


def dollars(usage: Usage, own_prices: dict[str, Any]) -> float | None:
    """None for a model with no known price."""
    if usage.model in own_prices:
        return at_price(usage, own_prices[usage.model])
    name = _known_as(str(usage.model))
    if name is None:
        return None
    import genai_prices

    # A session's total is many requests, and must not be priced as one long one.
    parts = usage.input // _SHORT_REQUEST + 1 if usage.lumped else 1
    read = min(usage.cache_read, usage.input)
    written = min(usage.cache_write, usage.input - read)
    tokens = {"input": usage.input, "output": usage.output, "cache_read": read, "cache_write": written}
    tokens["cache_write_1h"] = min(usage.cache_write_1h, written)
    used = genai_prices.Usage(**{f"{kind}_tokens": count // parts for kind, count in tokens.items() if count})
    when = datetime.fromtimestamp(usage.time, UTC)
    return float(genai_prices.calc_price(used, name, genai_request_timestamp=when).total_price) * parts


@cache
def _known_as(model: str) -> str | None:
    import genai_prices

    for name in (model, plain_name(model)):
        try:
            if genai_prices.calc_price(genai_prices.Usage(input_tokens=1), name).total_price:
                return name
        except LookupError:
            continue
    return None
