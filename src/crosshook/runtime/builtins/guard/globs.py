"""Shell patterns, without `fnmatch`, which imports `re`."""

from __future__ import annotations

_MAX_PATTERN = 256  # a file name's limit; it bounds the time a match takes


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def matches(pattern: str, text: str) -> bool:
    """`*`, `?` and `[...]` against the whole text."""
    if not is_glob(pattern) or len(pattern) > _MAX_PATTERN:
        return pattern == text
    at = position = 0
    retry: tuple[int, int] | None = None
    while position < len(text):
        if pattern[at : at + 1] == "*":
            at += 1
            retry = (at, position + 1)
        elif step := _one(pattern, at, text[position]):
            at, position = at + step, position + 1
        elif retry:
            at, position = retry
            retry = (at, position + 1)
        else:
            return False
    return not pattern[at:].strip("*")


def _one(pattern: str, at: int, character: str) -> int:
    """How much of the pattern matches this one character; 0 when it does not."""
    end = pattern.find("]", at + 2) if pattern[at : at + 1] == "[" else -1
    if end < 0:
        return int(pattern[at : at + 1] in ("?", character))
    negated = pattern[at + 1] in "!^"
    members = pattern[at + 1 + negated : end]
    ranges = [(members[i - 1], members[i + 1]) for i in range(1, len(members) - 1) if members[i] == "-"]
    found = character in members or any(low <= character <= high for low, high in ranges)
    return end + 1 - at if found != negated else 0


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


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
