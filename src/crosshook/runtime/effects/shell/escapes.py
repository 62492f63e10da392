"""Backslash escapes, as in `$'...'`, printf and `echo -e`."""

from __future__ import annotations

_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"))
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}


def unescape(text: str, zero_leads_octal: bool = False) -> str:
    """Decode the escapes. `echo -e` writes an octal byte with a zero before its three digits."""
    out = bytearray()
    position = 0
    while (found := text.find("\\", position)) >= 0:
        out += text[position:found].encode("utf-8", "replace")
        decoded, position = _escape(text, found + 1, zero_leads_octal)
        out += decoded
    return out.decode("utf-8", "replace") + text[position:]


def _escape(text: str, start: int, zero_leads_octal: bool) -> tuple[bytes, int]:
    letter = text[start : start + 1]
    if letter in _LETTERS:
        return _LETTERS[letter].encode(), start + 1
    if letter in _HEX_WIDTHS:
        digits = _leading(text[start + 1 : start + 1 + _HEX_WIDTHS[letter]], "0123456789abcdefABCDEF")
        if digits:
            code = min(int(digits, 16), 0x10FFFF)
            return bytes([code]) if letter == "x" else chr(code).encode("utf-8", "replace"), start + 1 + len(digits)
    digits = _leading(text[start : start + (4 if zero_leads_octal and letter == "0" else 3)], "01234567")
    if digits:
        return bytes([int(digits, 8) & 0xFF]), start + len(digits)
    return b"\\", start


def _leading(text: str, allowed: str) -> str:
    return text[: len(text) - len(text.lstrip(allowed))]
