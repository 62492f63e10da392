"""Values that only running the command would tell: an unset variable, a program's output.

Such a value is a placeholder inside an ordinary string. It holds no character that a shell, a path or an option
treats specially, so it survives being joined, split and parsed again, as in `sh -c "rm $dir/x"`.
"""

from __future__ import annotations

OPEN, CLOSE = "\ufdd0", "\ufdd1"  # Unicode noncharacters, set aside for such use


def placeholder(source: str, serial: int = 0) -> str:
    return f"{OPEN}{serial}_{source.encode('utf-8', 'replace').hex()}{CLOSE}"


def is_known(text: str) -> bool:
    return OPEN not in text


def placeholders(text: str) -> list[str]:
    return [OPEN + piece.partition(CLOSE)[0] + CLOSE for piece in text.split(OPEN)[1:]]


def shown(text: str) -> str:
    """The text for people and policies: each placeholder as it was written, such as `$name` or `$(date)`."""
    while OPEN in text:  # a source parsed a second time may hold placeholders itself
        first, *pieces = text.split(OPEN)
        out = [first]
        for piece in pieces:
            inside, _, rest = piece.partition(CLOSE)
            try:
                out += (bytes.fromhex(inside.partition("_")[2]).decode("utf-8", "replace"), rest)
            except ValueError:
                out += (inside, rest)
        text = "".join(out)
    return text
