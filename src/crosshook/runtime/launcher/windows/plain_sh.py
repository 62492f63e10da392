"""Runs the sh that needs no shell: programs with variables and quotes, joined by `&&`, `||`, `;` or `|`."""

from __future__ import annotations

import os

from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.shell.parser import assigned_name, parse
from crosshook.runtime.effects.shell.scanner import COMMAND, PARAMETER, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crosshook.runtime.effects.shell.scanner import Node, Part, Redirect, Word

    Ended = tuple[int, bytes, bytes]
    Start = Callable[[list[str], bytes, str, dict[str, str]], Ended]

# What only a shell can do, and the programs that Windows has only with Git's, or has others of the same name.
_OF_A_SHELL = names(
    ". [ alias awk basename bash cat chmod command cp cut date declare diff dirname env eval exec export find grep "
    "head kill ln ls mkdir mv printf pwd read rm sed set sh sleep sort source tail tee test timeout touch tr trap "
    "type umask uniq unset wait wc which xargs"
)
_NOWHERE = "/dev/null"


class _Exit(Exception):
    pass


def plain_statements(line: str) -> list[Node] | None:
    """None if the line needs a real shell."""
    statements, problem = parse(line)
    return statements if not problem and all(map(_is_plain, statements)) else None


def _is_plain(node: Node) -> bool:
    if node.kind != "simple":
        return node.kind == "pipeline" and all(map(_is_plain, node.body))
    words = [word for word in node.words if not assigned_name(word)]
    texts = ["".join(part[1] for part in word if part[0] == TEXT) for word in words[:2]]
    if not words or texts[0] in _OF_A_SHELL or (texts[0] in ("echo", "cd") and "".join(texts[1:]).startswith("-")):
        return False
    parts = [part for word in (*node.words, *(each.word for each in node.redirects)) for part in word]
    return all(map(_is_plain_part, parts)) and all(map(_is_plain_redirect, node.redirects))


def _is_plain_redirect(redirect: Redirect) -> bool:
    if redirect.operator == "<":
        return redirect.descriptor in ("", "0")
    is_known = redirect.operator in (">", ">>") or (
        redirect.operator == ">&" and [part[1] for part in redirect.word] in (["1"], ["2"])
    )
    return is_known and redirect.descriptor in ("", "1", "2")


def _is_plain_part(part: Part) -> bool:
    kind, value, quoted, _ = part
    if kind == PARAMETER:
        name, operator, default, subscript = value
        is_simple = name.isidentifier() and operator in ("", "-", ":-") and subscript is None
        return is_simple and all(map(_is_plain_part, default))
    if kind == COMMAND:
        return all(map(_is_plain, value))
    return kind == TEXT and (quoted or not any(mark in value for mark in "*?[{"))


class PlainShell:
    """`start` runs one program. A pipe's stages take turns, and the first that reads the line's input gets it all."""

    def __init__(self, start: Start, cwd: str, environment: dict[str, str]) -> None:
        self._start, self._cwd, self._environment = start, cwd, environment
        self.stdout, self.stderr = bytearray(), bytearray()
        self._status = 0

    def run(self, statements: list[Node], stdin: bytes = b"") -> int:
        unread = bytearray(stdin)
        try:
            for node in statements:
                if not node.joiner or (node.joiner == "&&") == (self._status == 0):
                    status = self._pipeline(node, unread) if node.body else self._simple(node, unread)
                    self._status = int(not status) if node.negated else status
        except _Exit as end:
            self._status = end.args[0]
        return self._status

    def _apart(self, statements: list[Node], stdin: bytes) -> tuple[int, bytes]:
        inner = PlainShell(self._start, self._cwd, self._environment)
        status = inner.run(statements, stdin)
        self.stderr += inner.stderr
        return status, bytes(inner.stdout)

    def _pipeline(self, node: Node, unread: bytearray) -> int:
        status, piped = 0, bytes(unread)
        unread.clear()
        for stage in node.body:
            status, piped = self._apart([stage], piped)
        self.stdout += piped
        return status

    def _simple(self, node: Node, unread: bytearray) -> int:
        count = next(index for index, word in enumerate(node.words) if not assigned_name(word))
        argv = [field for word in node.words[count:] for field in self._fields(word)]
        environment = dict(self._environment)
        for word in node.words[:count]:
            name, _, value = self._text(word, environment).partition("=")
            environment[_key(name)] = value
        sinks: dict[str, bytearray | str] = {"1": self.stdout, "2": self.stderr}
        try:
            for redirect in node.redirects:
                unread = self._redirect(redirect, sinks, unread)
        except OSError as error:
            self.stderr += f"sh: 1: cannot open {error.filename}\n".encode()
            return 1
        status, *printed = self._command(argv or ["true"], unread, environment)
        for sink, data in zip(sinks.values(), printed):
            if isinstance(sink, bytearray):
                sink += data
            else:
                with open(sink, "ab") as file:
                    file.write(data)
        return status

    def _redirect(self, redirect: Redirect, sinks: dict[str, bytearray | str], unread: bytearray) -> bytearray:
        """Gives the command's input."""
        target = self._text(redirect.word, self._environment)
        path = os.devnull if target == _NOWHERE else os.path.join(self._cwd, target)
        if redirect.operator == "<":
            with open(path, "rb") as file:
                return bytearray(file.read())
        if redirect.operator != ">&":
            open(path, "wb" if redirect.operator == ">" else "ab").close()
        sinks[redirect.descriptor or "1"] = sinks[target] if redirect.operator == ">&" else path
        return unread

    def _command(self, argv: list[str], unread: bytearray, environment: dict[str, str]) -> Ended:
        name, *arguments = argv
        if name == "exit":
            raise _Exit(int(arguments[0]) if "".join(arguments[:1]).isdecimal() else self._status)
        if name in ("true", "false", ":"):
            return int(name == "false"), b"", b""
        if name == "echo":
            return 0, f"{' '.join(arguments)}\n".encode(errors="replace"), b""
        if name == "cd":
            folder = os.path.normpath(os.path.join(self._cwd, *arguments[:1] or [self._home()]))
            if not os.path.isdir(folder):
                return 1, b"", f"sh: 1: cd: can't cd to {folder}\n".encode(errors="replace")
            self._cwd = folder
            return 0, b"", b""
        stdin = bytes(unread)
        unread.clear()
        return self._start(argv, stdin, self._cwd, environment)

    def _fields(self, word: Word) -> list[str]:
        """Only a value that stands alone is split: `$ROOT/hook.js` means one file, though the root holds a space."""
        text = self._text(word, self._environment)
        return text.split() if len(word) == 1 and word[0][0] != TEXT and not word[0][2] else [text]

    def _text(self, word: Word, environment: dict[str, str]) -> str:
        text = "".join(self._value(part, environment) for part in word)
        is_in_home = word and word[0][0] == TEXT and not word[0][2] and word[0][1].partition("/")[0] == "~"
        return self._home() + text[1:] if is_in_home else text

    def _value(self, part: Part, environment: dict[str, str]) -> str:
        kind, value, _, _ = part
        if kind == COMMAND:
            return self._apart(value, b"")[1].decode("utf-8", "replace").rstrip("\r\n")
        if kind == TEXT:
            return str(value)
        name, operator, default, _ = value
        found = self._cwd if name == "PWD" else self._home() if name == "HOME" else environment.get(_key(name))
        is_missing = found is None or (operator == ":-" and not found)
        return self._text(default, environment) if is_missing else str(found)

    def _home(self) -> str:
        return self._environment.get("HOME") or os.path.expanduser("~")


def _key(name: str) -> str:
    return name.upper() if os.name == "nt" else name
