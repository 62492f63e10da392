"""What the scripted model can be told to say, and what it records."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

# The usage that every reply reports, unless its step says otherwise.
INPUT_TOKENS = 100
OUTPUT_TOKENS = 10


@dataclass(frozen=True)
class ScriptedCall:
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
    arrived: float = field(default_factory=time.monotonic, compare=False)

    @property
    def is_turn(self) -> bool:
        """True for the conversation itself; titles, summaries and model lists offer no tools, or force one."""
        choice = self.body.get("tool_choice")
        return bool(self._offered) and not (isinstance(choice, dict) and "function" in choice)

    @property
    def _offered(self) -> list[dict[str, Any]]:
        """Codex's newer models, and its tool search, list tools in the conversation itself."""
        items = self.body.get("input")
        holders = [self.body, *(items if isinstance(items, list) else ())]
        return [tool for holder in holders if isinstance(holder, dict) for tool in holder.get("tools") or ()]

    @cached_property
    def text(self) -> str:
        """Every string in the request, unescaped, apart from the tool list."""
        return "\n".join(_strings(self.body))

    @property
    def tools(self) -> dict[str, list[str]]:
        """The tools on offer, with their argument names."""
        return dict(_tools(self._offered))


Reply = ScriptedCall | Say
Step = Reply | Callable[[Request], Reply]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key != "tools":
                yield from _strings(item)


def _tools(listed: list[dict[str, Any]]) -> Iterator[tuple[str, list[str]]]:
    for tool in listed:
        if group := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _tools(group)
            continue
        spec = tool.get("function", tool)
        schema = spec.get("input_schema") or spec.get("parameters") or spec.get("parametersJsonSchema") or {}
        yield spec.get("name") or spec.get("type", ""), list(schema.get("properties", {}))
