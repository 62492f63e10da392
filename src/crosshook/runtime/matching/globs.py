"""Shell patterns, without `fnmatch`, which imports `re`."""

from __future__ import annotations

from crosshook.runtime.matching.spelling import is_within

_DIGITS, _LOWER = "0123456789", "abcdefghijklmnopqrstuvwxyz"
_CLASSES = {
    "digit": _DIGITS,
    "xdigit": _DIGITS + "abcdefABCDEF",
    "lower": _LOWER,
    "upper": _LOWER.upper(),
    "alpha": _LOWER + _LOWER.upper(),
    "alnum": _DIGITS + _LOWER + _LOWER.upper(),
    "blank": " \t",
    "space": " \t\r\n",
    "punct": "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
}
MAX_ALTERNATIVES = 256
_MAX_PATTERN = 256  # a file name's limit; it bounds the time a match takes


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def wildcard(pattern: str, text: str) -> bool:
    """`*` stands for any text."""
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for piece in middle:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


def matches(pattern: str, text: str, escapes: bool = False) -> bool:
    """`*`, `?` and `[...]` against the whole text. With `escapes`, as in git, a backslash makes a character plain."""
    if not (is_glob(pattern) or (escapes and "\\" in pattern)) or len(pattern) > _MAX_PATTERN:
        return pattern == text
    at = position = 0
    retry: tuple[int, int] | None = None
    while position < len(text):
        if pattern[at : at + 1] == "*":
            at += 1
            retry = (at, position + 1)
        elif step := _one(pattern, at, text[position], escapes):
            at, position = at + step, position + 1
        elif retry:
            at, position = retry
            retry = (at, position + 1)
        else:
            return False
    return not pattern[at:].strip("*")


def _one(pattern: str, at: int, character: str, escapes: bool) -> int:
    """How much of the pattern matches this one character; 0 when it does not."""
    first = pattern[at : at + 1]
    if first == "\\" and escapes:
        return 2 if pattern[at + 1 : at + 2] == character else 0
    if first == "[" and (found := _in_brackets(pattern, at + 1, character, escapes)):
        return found[0] - at if found[1] else 0
    return int(first in ("?", character))


def _in_brackets(pattern: str, at: int, character: str, escapes: bool) -> tuple[int, bool] | None:
    """Where the set ends, and whether it takes the character. None when it is never closed."""
    negated = pattern[at : at + 1] in ("!", "^")
    start = at = at + negated
    found, low = False, ""
    while at < len(pattern):
        if pattern[at] == "]" and at > start:
            return at + 1, found != negated
        name = pattern[at + 2 :].partition(":]")[0] if pattern.startswith("[:", at) else ""
        if name in _CLASSES:
            found, low, at = found or character in _CLASSES[name], "", at + len(name) + 4
            continue
        is_range = bool(low) and pattern[at] == "-" and pattern[at + 1 : at + 2] not in ("]", "")
        at += is_range
        at += escapes and pattern[at] == "\\"
        member = pattern[at : at + 1]
        found = found or (low <= character <= member if is_range else character == member)
        low, at = "" if is_range else member, at + 1
    return None


def matches_either_way(pattern: str, text: str) -> bool:
    """As git reads it, or with only `*` special: `[id]` is then `i`, `d` and also the folder of that name."""
    return wildcard(pattern, text) or matches(pattern, text, escapes=True)


def alternatives(pattern: str) -> list[str]:
    """What `{a,b}` stands for, in any number and depth. Raises ValueError past MAX_ALTERNATIVES."""
    done, waiting = [], [pattern]
    while waiting:
        text = waiting.pop(0)
        edges = _first_choice(text) if "," in text else []
        waiting += [text[: edges[0]] + text[a + 1 : b] + text[edges[-1] + 1 :] for a, b in zip(edges, edges[1:])]
        done += [] if edges else [text]
        if len(done) + len(waiting) > MAX_ALTERNATIVES:
            raise ValueError(f"its braces stand for more than {MAX_ALTERNATIVES} patterns")
    return list(dict.fromkeys(done))


def _first_choice(text: str) -> list[int]:
    """Where the braces and commas stand of the first pair that holds a comma."""
    opened: list[list[int]] = []
    for at, char in enumerate(text):
        if char == "{":
            opened.append([at])
        elif char == "," and opened:
            opened[-1].append(at)
        elif char == "}" and opened and len(edges := opened.pop()) > 1:
            return [*edges, at]
    return []


def matches_name(pattern: str, name: str) -> bool:
    """As the shell matches a file name: a leading dot must be spelt out."""
    return pattern == name or (pattern.startswith(".") == name.startswith(".") and matches(pattern, name))


def is_everything(pattern: str) -> bool:
    return pattern.startswith("!(") or (pattern.strip("*?") in ("", ".") and "*" in pattern)


def reaches(pattern: str, path: str) -> bool:
    """Whether `pattern` names `path`, or a folder above it."""
    if not is_glob(pattern):
        return is_within(path, pattern)
    wanted, parts = pattern.split("/"), path.split("/")
    return len(wanted) <= len(parts) and all(map(matches_name, wanted, parts))
