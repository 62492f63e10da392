"""The one meaning of each kind of pattern. No regular expressions: time is linear in the call."""

from __future__ import annotations

import os
import sys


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


def command_matches(words: list[str], argv: list[str]) -> bool:
    """The program counts in any folder, and options before a subcommand (`git -C x push`) do not hide it."""
    lead = words[0].partition("*")[0].partition(" ")[0].removeprefix("./").lower()
    if lead not in argv[0].lower():  # the usual case, decided cheaply
        return False
    pattern = " ".join(words)
    patterns = (pattern, pattern[:-2]) if pattern.endswith(" *") else (pattern,)
    name = argv[0].replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    programs = {argv[0], argv[0].removeprefix("./"), "./" + argv[0], argv[0].rpartition("/")[2], name}
    starts = [1]
    if len(words) > 1 and words[1][:1].isalpha():
        for index in range(1, min(len(argv), 64)):
            if not argv[index].startswith("-") and not (index > 1 and argv[index - 1].startswith("-")):
                break
            starts.append(index + 1)
    lines = (" ".join([program, *argv[start:]]) for program in programs for start in starts)
    return any(wildcard(each, line) for line in lines for each in patterns)


def path_matches(pattern: str, path: str, root: str) -> bool:
    """`path` is absolute. A pattern covers all that lies beneath what it matches."""
    if pattern.startswith("~/"):
        root, pattern = os.path.expanduser("~"), "./" + pattern[2:]
    elif pattern.startswith("/") or pattern[1:3] == ":/":
        fixed = pattern.partition("*")[0].rpartition("/")[0]
        root, pattern = fixed + "/", "./" + pattern[len(fixed) + 1 :]
    anywhere = "/" not in pattern or pattern.startswith("**/")
    wanted = _segments(pattern if "/" in pattern else "**/" + pattern)
    bases = [_segments(root), _segments(os.path.realpath(root))]
    for found in (_segments(path), _segments(os.path.realpath(path.replace("\0", "")))):
        inside = [found[len(base) :] for base in bases if found[: len(base)] == base]
        if any(_covers(wanted, segments) for segments in inside or ([found[-1:]] if anywhere else [])):
            return True
    return False


def _segments(path: str) -> list[str]:
    if sys.platform in ("darwin", "win32"):
        path = path.casefold()
    return [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]


def _covers(wanted: list[str], found: list[str]) -> bool:
    reached = {0}
    for part in wanted:
        if part == "**":
            reached = set(range(min(reached), len(found) + 1))
        else:
            reached = {index + 1 for index in reached if index < len(found) and wildcard(part, found[index])}
        if not reached:
            return False
    return True


def host_matches(pattern: str, url: str) -> bool:
    """`example.com` is that host and all below it; `*.example.com` only those below."""
    from urllib.parse import unquote

    address = url.partition("://")[2] or url.split(":/", 1)[-1]
    address = address.lstrip("/\\").partition("/")[0].partition("?")[0].partition("#")[0]
    # Browsers end the host at a backslash and other clients do not, so both readings count.
    for authority in {address, address.partition("\\")[0]}:
        host = "".join(unquote(authority.rpartition("@")[2]).partition(":")[0].split()).lower()
        try:
            host = host if host.isascii() else host.encode("idna").decode()
        except UnicodeError:
            pass
        if host.rstrip(".") == pattern or host.rstrip(".").endswith("." + pattern.removeprefix("*.")):
            return True
    return False


def tool_matches(pattern: str, server: str | None, tool: str | None) -> bool:
    """Agents join the two names with `_` or `-`, so where one ends cannot always be told."""
    wanted_server, _, wanted_tool = pattern.partition("/")
    called = _flat(f"{server}_{tool}" if server else tool or "")
    if not wanted_tool:
        return called.startswith(_flat(wanted_server) + "_")
    return called == _flat(pattern) or (not server and called == _flat(wanted_tool))


def _flat(name: str) -> str:
    return "_".join("".join(char if char.isalnum() else " " for char in name.lower()).split())
