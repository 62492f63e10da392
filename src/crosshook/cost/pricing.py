"""List prices, from genai-prices. The arithmetic is the budget's own, so the two agree."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from crosshook.runtime.builtins.budget import pricing
from crosshook.runtime.store.usage import Usage

_RATES = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
_STEADY_SECONDS = 1800  # Some makers charge less at night, from a full or a half hour.


def dollars(usage: Usage, own_prices: dict[str, Any]) -> float | None:
    """At the price of its day. None for a model with no known price."""
    return pricing.dollars(usage, own_prices, lambda name: _listed(name, usage.time // _STEADY_SECONDS))


def rates(prices: object) -> dict[str, Any]:
    """One of genai-prices' prices, in the form of `[budget.prices]`."""
    found: dict[str, Any] = {}
    for name in _RATES:
        rate = getattr(prices, f"{name}_mtok", None)
        if rate is not None:
            found[name] = float(getattr(rate, "base", rate))
        for tier in getattr(rate, "tiers", [])[:1]:
            found["long_from"] = tier.start
            found.setdefault("long", {})[name] = float(tier.price)
    return found


@lru_cache(maxsize=4096)
def _listed(name: str, period: float) -> dict[str, Any] | None:
    model = _model(name)
    price = rates(model.get_prices(datetime.fromtimestamp(period * _STEADY_SECONDS, UTC))) if model else {}
    return price if price.get("input") and "output" in price else None


@lru_cache(maxsize=4096)
def _model(name: str) -> Any:
    import genai_prices

    try:
        return genai_prices.calc_price(genai_prices.Usage(input_tokens=1), name).model
    except LookupError:
        return None
