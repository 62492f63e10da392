"""Recognises a cloud's metadata service in a URL. Nothing is looked up or contacted."""

from __future__ import annotations

from crosshook.runtime.matching.hosts import hosts_of

_NAMES = ("metadata", "metadata.google.internal", "metadata.goog", "instance-data", "instance-data.ec2.internal")
_ADDRESSES = ("169.254.169.254", "169.254.170.2", "169.254.170.23", "100.100.100.200", "168.63.129.16", "fd00:ec2::254")


def is_metadata_service(url: str) -> bool:
    return any(_is_service(host[:2048], named="/" in url) for host in hosts_of(url))


def _is_service(host: str, named: bool) -> bool:
    if host.startswith("["):
        return _from_ipv6(host[1:-1]) in _ADDRESSES
    return (named and host in _NAMES) or _from_numbers(host) in _ADDRESSES


def _from_numbers(host: str) -> str | None:
    """Clients also take an address in hex or octal, and with fewer than four parts."""
    try:
        *leading, last = (
            int(part, 16 if part[:2] == "0x" else 8 if part[:1] == "0" else 10) for part in host.split(".")
        )
        return ".".join(map(str, [*leading, *last.to_bytes(4 - len(leading), "big")]))
    except (ValueError, OverflowError):
        return None


def _from_ipv6(host: str) -> str | None:
    from ipaddress import IPv6Address

    try:
        address = IPv6Address(host)
    except ValueError:
        return None
    return str(address.ipv4_mapped or address)
