"""Prices with no package installed: prices.json is an extract of genai-prices, made by scripts/budget-prices."""

from __future__ import annotations

import functools
import os
import re
from typing import Any

from crosshook.runtime import fastjson
from crosshook.runtime.usage import Usage


def plain_name(model: str) -> str:
    """Without the provider before it, or the date or context size after it."""
    return re.sub(r"(-\d{4}-?\d\d-?\d\d|-latest)?(\[\w+\])?$", "", model.lower().rpartition("/")[2])


def dollars(usage: Usage, own_prices: dict[str, Any]) -> float | None:
    """None for a model with no known price."""
    model = str(usage.model)
    price = own_prices.get(model) or _extract().get(model.lower()) or _extract().get(plain_name(model))
    return None if price is None else at_price(usage, price)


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
    models: dict[str, Any] = fastjson.load_file(os.path.join(os.path.dirname(__file__), "prices.json"))["models"]
    return models
