"""JSON without `import json`, which alone costs more than the rest of a hook call.

It drives CPython's C scanner and encoder directly. Where they are missing or object, `json` does the work.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _ScannerSettings:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    """Raises ValueError for anything but one JSON value."""
    try:
        from _json import make_scanner

        text = text.strip()
        value, end = make_scanner(_ScannerSettings)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass
    import json

    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def dumps(value: Any, *, strict: bool = False) -> str:
    """One line of ASCII. What JSON cannot hold becomes text, or with `strict` an error."""
    default: Any = _refuse if strict else str
    try:
        from _json import encode_basestring_ascii, make_encoder

        encode = make_encoder({}, default, encode_basestring_ascii, None, ": ", ", ", False, not strict, not strict)
        return "".join(encode(value, 0))
    except Exception:
        import json

        return json.dumps(value, default=default, skipkeys=not strict, allow_nan=not strict)


def load_file(path: str) -> Any:
    with open(path, "rb") as file:
        return loads(file.read().decode().lstrip("\ufeff"))


def _refuse(value: object) -> None:
    raise TypeError(f"a {type(value).__name__} is not JSON")
