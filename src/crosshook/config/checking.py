"""Checks crosshook.toml against its JSON Schema, which is put together from one fragment per table."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crosshook.runtime.errors import unknown_name

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

VERSION = 1
Route = tuple[str | int, ...]
_TYPES = {
    "string": "text",
    "array": "a list",
    "object": "a table",
    "boolean": "true or false",
    "integer": "a whole number",
}


def schema() -> dict[str, Any]:
    fragments = sorted(Path(__file__).with_name("schema").glob("*.json"))
    tables = {path.stem: json.loads(path.read_text("utf-8")) for path in fragments}
    for name, table in tables.items():
        table.pop("$schema", None)
        table["$id"] = f"{name}.json"  # so that a fragment's own "#/..." references stay its own
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "crosshook.toml",
        "type": "object",
        "additionalProperties": False,
        "properties": {"version": {"const": VERSION, "description": "The version of this format."}, **tables},
    }


@cache
def _validator() -> Draft202012Validator:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(schema())


def first_fault(data: dict[str, Any]) -> tuple[Route, str] | None:
    """Where the data breaks the schema, and how. A mistyped key comes first, as it explains a missing one."""
    errors = list(_validator().iter_errors(data))
    if not errors:
        return None
    error = min(errors, key=lambda error: error.validator != "additionalProperties")
    while error.context:
        error = min(error.context, key=lambda inner: (inner.validator == "type", -len(inner.path)))
    return _worded(error)


def _worded(error: ValidationError) -> tuple[Route, str]:
    route = tuple(error.absolute_path)
    key = next((step for step in reversed(route) if isinstance(step, str)), "the file")
    rule: Any = error.validator_value
    if error.validator == "additionalProperties":
        instance: Any = error.instance
        known = error.schema.get("properties", {})  # type: ignore[union-attr]
        stray = next(name for name in instance if name not in known)
        return (*route, stray), unknown_name("key", stray, known)
    if error.validator == "const":
        return route, f'"{key}" must be {json.dumps(rule)}'
    if error.validator == "enum":
        return route, unknown_name(f'value for "{key}":', str(error.instance), map(str, rule))
    if error.validator == "type":
        wanted = [_TYPES.get(name, f"a {name}") for name in ([rule] if isinstance(rule, str) else rule)]
        hint = f" Write [[{key}]], with two brackets." if rule == "array" and isinstance(error.instance, dict) else ""
        return route, f'"{key}" must be {" or ".join(wanted)}.{hint}'
    return route, f'in "{key}": {error.message[:200]}'
