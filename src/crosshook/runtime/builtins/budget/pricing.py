"""Prices with no package installed: prices.json is an extract of genai-prices, made by scripts/budget-prices."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

from crosshook.runtime import resources
from crosshook.runtime.store.usage import FAST, Usage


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
