"""The host that an address names, and the names of MCP tools. Nothing is looked up or contacted."""

from __future__ import annotations

_MAX_AUTHORITY = 65_536


def hosts_of(url: str) -> set[str]:
    """In lower case, an IPv6 address in its brackets. Browsers end a host at a backslash and other clients do not."""
    address = (url.partition("://")[2] or url.split(":/", 1)[-1]).strip().lstrip("/\\")
    address = address.partition("/")[0].partition("?")[0].partition("#")[0]
    return {_host(authority.rpartition("@")[2]) for authority in (address, address.partition("\\")[0])}


def _host(text: str) -> str:
    if "%" in text:
        from urllib.parse import unquote

        text = unquote(text)
    host = text.partition("]")[0] + "]" if text.startswith("[") else text.partition(":")[0]
    host = "".join(host.split()).lower()
    try:
        host = host if host.isascii() or len(host) > _MAX_AUTHORITY else host.encode("idna").decode()
    except UnicodeError:
        pass
    return host.rstrip(".")


def host_matches(pattern: str, url: str, surely: bool = False) -> bool:
    """`example.com` is that host and all below it; `*.example.com` only those below. `surely` is by every reading."""
    some = all if surely else any
    return some(host == pattern or host.endswith("." + pattern.removeprefix("*.")) for host in hosts_of(url))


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
