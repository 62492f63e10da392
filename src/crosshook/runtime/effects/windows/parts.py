"""The elements of PowerShell's arrays and the entries of its tables. A table is held as splatting gives it."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import is_a_count, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.scope import Scope

_MAX_PLACES = 8


def part_of(held: list[str], key: str, scope: Scope, *, is_index: bool) -> list[str] | None:
    """None if that cannot be told."""
    if held and _is_a_table(held):
        if key in ("keys", "values"):
            return held[1::2] if key == "values" else [each[1:-1] for each in held[::2]]
        return [value for name, value in zip(held[::2], held[1::2]) if name.lower() == f"-{key.lower()}:"] or None
    if not (is_index and len(held) > 1 and all(map(is_known, held))):
        return None
    return held[int(key) : int(key) + 1] if is_a_count(key) else [scope.choices.among(held)]


def with_part(held: list[str], key: str, values: list[str], scope: Scope, *, is_index: bool) -> list[str]:
    if _is_a_table(held):
        others = [pair for pair in zip(held[::2], held[1::2]) if pair[0].lower() != f"-{key.lower()}:"]
        return [word for pair in (*others, *((f"-{key}:", each) for each in values)) for word in pair]
    if not is_index or not (all(map(is_known, held)) or all(map(is_known, values))):  # it stays as unknown as it was
        return held
    at = int(key) if is_a_count(key) else scope.choices.among(range(min(len(held), _MAX_PLACES)))
    return [*held[:at], *values, *held[at + 1 :]]


def _is_a_table(held: list[str]) -> bool:
    return len(held) % 2 == 0 and all(each.startswith("-") and each.endswith(":") for each in held[::2])
