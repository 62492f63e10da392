"""What the scripted model can be told to say, and what it records."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

# The usage that every reply reports, unless its step says otherwise.
INPUT_TOKENS = 100
OUTPUT_TOKENS = 10


@dataclass(frozen=True)
class Call:
    """A tool call. Text for `args` is a free-form tool of the Responses protocol."""

    name: str
    args: dict[str, Any] | str
    namespace: str | None = None
    input_tokens: int = INPUT_TOKENS
    cached_tokens: int = 0  # a part of the input


@dataclass(frozen=True)
class Say:
    """Plain text, which ends the turn (a subagent's too)."""

    text: str = "done"
    input_tokens: int = INPUT_TOKENS
    cached_tokens: int = 0  # a part of the input


@dataclass(frozen=True)
class Request:
    """One request that the agent sent to the model."""

    path: str
    body: dict[str, Any]

    @property
    def is_turn(self) -> bool:
        """True for the conversation itself; titles, summaries and model lists offer no tools."""
        return bool(self.body.get("tools"))

    @cached_property
    def text(self) -> str:
        """Every string in the request, unescaped, apart from the tool list."""
        return "\n".join(_strings({key: value for key, value in self.body.items() if key != "tools"}))

    @property
    def tools(self) -> dict[str, list[str]]:
        """The tools on offer, with their argument names."""
        return dict(_tools(self.body.get("tools") or []))


Reply = Call | Say
Step = Reply | Callable[[Request], Reply]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _tools(listed: list[dict[str, Any]]) -> Iterator[tuple[str, list[str]]]:
    for tool in listed:
        if group := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _tools(group)
            continue
        spec = tool.get("function", tool)
        schema = spec.get("input_schema") or spec.get("parameters") or spec.get("parametersJsonSchema") or {}
        yield spec.get("name") or spec.get("type", ""), list(schema.get("properties", {}))
