"""The names of MCP tools."""

from __future__ import annotations


def tool_matches(pattern: str, server: str | None, tool: str | None) -> bool:
    """Agents join the two names with `_` or `-`, so where one ends cannot always be told."""
    wanted_server, _, wanted_tool = pattern.partition("/")
    called = _flat(f"{server}_{tool}" if server else tool or "")
    if not wanted_tool:
        return called.startswith(_flat(wanted_server) + "_")
    return called == _flat(pattern) or (not server and called == _flat(wanted_tool))


def is_tool(pattern: str, server: str | None, tool: str | None) -> bool:
    """As `tool_matches`, for what lets a call through: a name that may be another server's does not count."""
    if "/" in pattern:
        return bool(server) and _flat(f"{server}_{tool}") == _flat(pattern)
    return _flat(server or "") == _flat(pattern)


def _flat(name: str) -> str:
    return "_".join("".join(char if char.isalnum() else " " for char in name.lower()).split())
