"""Makes one record of those that several scopes wrote for the same call."""

from __future__ import annotations

from typing import Any

from crosshook.runtime.decision import OUTCOMES, joined

Record = dict[str, Any]
_SAME_CALL = ("agent", "session", "event", "call", "tool", "command", "paths", "url")


def is_same_call(first: Record, second: Record) -> bool:
    """Each scope writes once for a call, so a second record of one scope is a second call."""
    return _scopes(first).isdisjoint(_scopes(second)) and all(first.get(key) == second.get(key) for key in _SAME_CALL)


def merged(first: Record, second: Record) -> Record:
    """With the strictest outcome, as the agent takes it."""
    strictest = min((first, second), key=lambda record: _rank(record.get("outcome")))
    alike = [record for record in (first, second) if record.get("outcome") == strictest.get("outcome")]
    would = min((record.get("would") for record in (first, second)), key=_rank)
    record = {
        **second,
        **first,
        "scope": " ".join(sorted(_scopes(first) | _scopes(second))),
        "hooks": [*(first.get("hooks") or ()), *(second.get("hooks") or ())],
        "outcome": strictest.get("outcome"),
        "reason": joined(each.get("reason") for each in alike),
        "degraded": [note for each in alike for note in each.get("degraded", ())],
        "would": would if _rank(would) < _rank(strictest.get("outcome")) else None,
    }
    return {key: value for key, value in record.items() if value or key not in ("degraded", "would")}


def _scopes(record: Record) -> set[str]:
    return set(str(record.get("scope", "project")).split())


def _rank(outcome: Any) -> int:
    return OUTCOMES.index(outcome) if outcome in OUTCOMES else len(OUTCOMES)
