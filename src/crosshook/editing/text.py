"""Reads a file as text, and writes it back with the same encoding, BOM and line ends."""

import codecs
import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from crosshook.runtime.errors import Refusal

MAX_BYTES = 16 * 1024 * 1024

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Flaw(Exception):
    """A fault in some text. `blaming` adds the name of the file."""

    def __init__(self, what: str, line: int = 1, advice: str = "Fix that line") -> None:
        super().__init__(what)
        self.what, self.line, self.advice = what, line, advice


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Flaw as flaw:
        raise refusal(path, flaw.what, flaw.advice, flaw.line) from None


def refusal(path: Path, what: str, advice: str, line: int | None = None) -> Refusal:
    where = shown(path) if line is None else f"{shown(path)}:{line}"
    return Refusal(f"{where}: {what}", advice)


def shown(path: Path) -> str:
    """The path as the user would type it from here."""
    try:
        return path.relative_to(Path.cwd()).as_posix()
    except (ValueError, OSError):
        return str(path)


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """The position just past the line's newline."""
    return text.find("\n", position) + 1 or len(text)


def with_blank_line(text: str, start: int) -> int:
    """Moves the start of a line back over the one blank line that we put before what we append."""
    return start - 1 if text[max(start - 2, 0) : start] in ("\n\n", "\n") else start


class Text(NamedTuple):
    """A file's text without its BOM. Line ends read as `\\n`, unless the file mixes several kinds."""

    text: str = ""
    bom: bytes = b""
    encoding: str = "utf-8"
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        """`text`, saved the way this file was."""
        return self.bom + text.replace("\n", self.newline).encode(self.encoding, "surrogateescape")


def decode(data: bytes, path: Path, *, strict: bool = True) -> Text:
    """Without `strict`, bytes that are not UTF-8 pass through unharmed: prose may be in a legacy code page."""
    mark, encoding = next((known for known in _MARKS if data.startswith(known[0])), (b"", "utf-8"))
    try:
        marked = data.decode(encoding, "strict" if strict or encoding != "utf-8" else "surrogateescape")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise refusal(path, f"this is not valid {encoding.upper()}", "Save the file as UTF-8", line) from None
    text = marked.lstrip("\ufeff")
    if "\0" in text:
        what = "this holds NUL bytes, so it is binary, or UTF-16 with no BOM"
        raise refusal(path, what, "Save the file as UTF-8", line_at(text, text.index("\0")))
    bom = mark * (len(marked) - len(text))
    feeds, returns = text.count("\n"), text.count("\r")
    if returns and feeds in (0, returns) and feeds == text.count("\r\n"):
        newline = "\r\n" if feeds else "\r"
        return Text(text.replace(newline, "\n"), bom, encoding, newline)
    return Text(text, bom, encoding)


def read_whole(path: str | Path) -> bytes:
    """Unbuffered, which is quicker: a sync reads some hundreds of small files."""
    with open(path, "rb", buffering=0) as file:
        return file.readall()


_supposed: ContextVar[Mapping[Path, bytes | None] | None] = ContextVar("supposed", default=None)


@contextmanager
def supposing(files: Mapping[Path, bytes | None]) -> Iterator[None]:
    """Within, these files read as if they held these bytes, under any of their names."""
    token = _supposed.set({path.resolve(): data for path, data in files.items()})
    try:
        yield
    finally:
        _supposed.reset(token)


def read_bytes(path: Path) -> bytes | None:
    """The file's bytes, or None when there is no file."""
    if (supposed := _supposed.get()) and path.resolve() in supposed:
        return supposed[path.resolve()]
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise refusal(path, "this is not a regular file", "Move it away")
        if status.st_size > MAX_BYTES:
            raise refusal(path, f"the file is over the limit of {MAX_BYTES >> 20} MiB", "Make it smaller", 1)
        return read_whole(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise refusal(path, f"cannot be read ({error.strerror})", "Mend that") from None


def read_text(path: Path, *, strict: bool = True) -> Text | None:
    data = read_bytes(path)
    return None if data is None else decode(data, path, strict=strict)


def with_unix_lines(data: bytes) -> bytes:
    """As git stores text under `.crosshook/`."""
    return data if b"\0" in data[:8000] else re.sub(rb"(?<!\r)\r\n", b"\n", data)
