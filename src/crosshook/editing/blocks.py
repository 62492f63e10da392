"""Our marked block in a file of prose."""

import re
from collections.abc import Iterable
from pathlib import Path

from crosshook.editing.ledger import fingerprint
from crosshook.editing.meaning import prose
from crosshook.editing.text import Flaw, blaming, line_at, line_end, with_blank_line

BEGIN = "<!-- crosshook:begin -->"
END = "<!-- crosshook:end -->"
_SOURCE = "<!-- To change this text, edit {}, then run: crosshook sync -->\n"
_NO_TITLE = "<!-- markdownlint-disable MD041 -->"  # that rule wants a file to start with a title
_OUR_NOTES = re.compile(rf"\A\s*<!-- To change this text, edit .* -->(\s*{_NO_TITLE})?[ \t\r]*$", re.M)
_LISTS_OF_PATHS = (".gitignore", ".prettierignore")

# A marker counts only on a line of its own, so prose may mention one.
_MARKER = re.compile(r"^[ \t]*+<!--[ \t]*+crosshook:(?P<marker>begin|end)[ \t]*+-->[ \t\r]*+$", re.M | re.I)
_MARKER_OR_FENCE = re.compile(_MARKER.pattern + r"|^ {0,3}(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)", re.M | re.I)


def _markers(text: str) -> list[re.Match[str]]:
    """The markers, except those that a closed code fence shows as an example."""
    found: list[re.Match[str]] = []
    fence, before_fence = "", 0
    for match in _MARKER_OR_FENCE.finditer(text):
        if match["marker"]:
            found.append(match)
        elif not fence:
            if len(found) % 2 == 0:
                fence, before_fence = match["fence"], len(found)
        elif match["fence"].startswith(fence) and not match["info"].strip():
            following = _MARKER.search(text, match.end()) if (len(found) - before_fence) % 2 else None
            # A fence that the user left open is closed by one inside our block; the end marker is then still to come.
            if following is None or following["marker"].lower() != "end":
                del found[before_fence:]
            fence = ""
    return found


def _find(text: str) -> tuple[re.Match[str], re.Match[str]] | None:
    markers = _markers(text)
    for index, match in enumerate(markers):
        name = match["marker"].lower()
        if index > 1 or (index == 1 and name == "begin"):
            raise Flaw(f"a second crosshook:{name} marker", line_at(text, match.start()), "Keep one pair of markers")
        if (index == 0 and name == "end") or len(markers) == 1:
            other = END if name == "begin" else BEGIN
            advice = f"Put {other} back or delete this marker"
            raise Flaw(f"a lone crosshook:{name} marker", line_at(text, match.start()), advice)
    return (markers[0], markers[1]) if markers else None


def put_block(text: str, body: str, source: str = "") -> str:
    """`text` must be empty or end in a newline, unless it has a block already."""
    body = body.replace("\r\n", "\n").replace("\r", "\n").strip("\n") + "\n"
    if _MARKER.search(body):
        raise Flaw("the text to be written holds a crosshook marker", advice="Take the marker out of that text")
    if source:  # with the blank lines that a formatter wants
        for_linters = "" if body.startswith("# ") else f"{_NO_TITLE}\n"
        body = _SOURCE.format(re.sub(r"--+>|[\r\n]", " ", source)) + f"{for_linters}\n{body}\n"
    pair = _find(text)
    if pair is None:
        return text + ("\n" if text else "") + f"{BEGIN}\n{body}{END}\n"
    start, end = line_end(text, pair[0].end()), pair[1].start()
    return text if _says_the_same(text[start:end], body) else text[:start] + body + text[end:]


def _says_the_same(held: str, body: str) -> bool:
    if held.replace("\r\n", "\n").strip("\n") == body.strip("\n"):
        return True
    return prose(held) == prose(body)


def has_block(text: str) -> bool:
    return _find(text) is not None


def drop_block(text: str) -> str:
    pair = _find(text)
    if pair is None:
        return text
    return text[: with_blank_line(text, pair[0].start())] + text[line_end(text, pair[1].end()) :]


def as_prose(text: str, path: Path) -> str:
    """In a list of paths a marker is a comment of that format's own."""
    return (
        re.sub(r"(?m)^# (crosshook:(?:begin|end))(?=\r?$)", r"<!-- \1 -->", text)
        if path.name in _LISTS_OF_PATHS
        else text
    )


def as_saved(text: str, path: Path) -> str:
    """Undoes `as_prose`."""
    return re.sub(r"(?m)^<!-- (crosshook:(?:begin|end)) -->", r"# \1", text) if path.name in _LISTS_OF_PATHS else text


def split_block(text: str, path: Path) -> tuple[str, str | None]:
    """The user's own text, and the text of our block if there is one."""
    text = as_prose(text, path)
    with blaming(path):
        pair = _find(text)
        if pair is None:
            return text, None
        return drop_block(text), _OUR_NOTES.sub("", text[line_end(text, pair[0].end()) : pair[1].start()]).strip("\r\n")


def mark_of(body: str) -> str:
    """The same after a formatter has been over it."""
    return fingerprint(re.sub(r"[\s*_+#|\\`>:-]", "", body).encode(errors="replace"))


def has_more_than(held: str, bodies: Iterable[str]) -> bool:
    """Whether a block has a line that none of these has."""
    known = {line.strip() for body in bodies for line in body.splitlines()}
    return any(line.strip() and line.strip() not in known for line in held.splitlines())
