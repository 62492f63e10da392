"""Tells one text from another, quickly."""

_MODULUS = 0x1A2B3C4D5E6F708192A3B4D  # odd, and with no pattern in its bits


def checksum(data: bytes) -> str:
    """Tells texts apart without importing hashlib. It is no defence against forgery."""
    return f"{int.from_bytes(data + bytes(12), 'big') % _MODULUS:023x}"


def source_checksum(toml: bytes) -> str:
    """The same for every checkout of crosshook.toml, whatever git does to line ends."""
    return checksum(toml.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))
