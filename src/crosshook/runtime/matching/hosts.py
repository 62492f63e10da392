"""The host that an address names. Nothing is looked up or contacted."""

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
