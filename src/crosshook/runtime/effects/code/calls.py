"""Finds the calls in a piece of Python, JavaScript, Ruby or Perl, and the literal text of their arguments.

This is no parser of those languages. It separates strings and comments from code, which is what keeps a dangerous word
in a message from counting, and it joins the literals of simple path expressions.
"""

from __future__ import annotations

import re

from crosshook.runtime.effects.shell.model import placeholder
from crosshook.runtime.effects.shell.options import names

UNKNOWN = placeholder("<computed>")

_QUOTED = r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?"""
_BACKTICKS = r"|`(?:[^`\\]|\\.)*`?"
_SYNTAX = {  # language: (what to skip, strings)
    "python": (r"#[^\n]*", r"""[rbfuRBFU]{0,2}(?:'{3}.*?(?:'{3}|\Z)|"{3}.*?(?:"{3}|\Z)|""" + _QUOTED + ")"),
    "node": (r"//[^\n]*|/\*.*?(?:\*/|\Z)|(?<=[(,=])/(?:[^/\\\n]|\\.){1,200}/", _QUOTED + _BACKTICKS),
    "other": (
        r"(?:(?<=if )|(?<=unless )|(?<=~ ))/(?:[^/\\\n]|\\.){1,400}/|"
        r"(?<![$\w])#[^\n]*|\bs/(?:[^/\\]|\\.){0,400}/(?:[^/\\]|\\.){0,400}/",
        _QUOTED + _BACKTICKS + r"|(?:%[xqQw]|\bq[xqw]?)(?:\([^)]*\)?|\[[^\]]*\]?|\{[^}]*\}?)",
    ),
}
_HOME_NAMES = ("home", "homedir")
_HERE_NAMES = ("getcwd", "cwd", "pwd", "getwd", "__dirname")
_PATH_NAMES = names(
    "os path Path pathlib join joinpath expanduser expand_path expandvars resolve abspath realpath str File Dir "
    "require process env environ ENV getenv get glob split shlex text Pathname new"
)
_ENVIRONMENTS = ("environ", "env", "ENV", "getenv")
_MODULES = ("os", "node:os", "path", "node:path", "pathlib")
_MAX_TOKENS = 200  # of one call's arguments: it keeps deep nesting linear

Token = tuple[str, str]  # string, shell (backticks that run), name or mark; and its text


class CodeCall:
    """`owner` is the name before the dot. `subject` is the path that a method is called on, as in `Path(x).unlink()`.

    Each of `args` is a list: one value, or the items of a list literal. `words` are all names among the arguments.
    `folder` is its `cwd`. `takes_all` says that the first argument, a filter, is empty.
    """

    __slots__ = ("args", "folder", "name", "owner", "passes_environment", "subject", "takes_all", "words")

    def __init__(self, name: str, owner: str = "") -> None:
        self.name = name
        self.owner = owner
        self.subject, self.folder = UNKNOWN, "."
        self.args: list[list[str]] = []
        self.words: set[str] = set()
        self.takes_all = False
        self.passes_environment = False

    def arg(self, index: int) -> str:
        return self.args[index][0] if index < len(self.args) and self.args[index] else ""


def calls(code: str, language: str, home: str, wanted: frozenset[str] | None = None) -> list[CodeCall]:
    """The calls, or those named in `wanted`. Backticks that run a command are a call of `system`."""
    tokens = _tokens(code, language, home)
    values = _Values(home)
    found = []
    for index, (kind, text) in enumerate(tokens):
        after = tokens[index + 1] if index + 1 < len(tokens) else ("mark", ";")
        if kind == "shell":
            found.append(CodeCall("system"))
            found[-1].args = [[text]]
        elif kind == "name" and after == ("mark", "=") and tokens[index - 1] not in (("mark", ","), ("mark", "(")):
            values.variables[text] = values.items(_arguments(tokens, index + 2, bracketed=False)[0])
        elif text == "for" and _texts(tokens[index + 2 : index + 4]) == ["in", "["]:
            values.variables[after[1]] = values.items(tokens[index + 3 : index + _MAX_TOKENS])
        elif kind == "name" and (wanted is None or text in wanted):
            bare = language in ("ruby", "perl") and (after[0] != "mark" or after[1] in ";\n*")
            if after == ("mark", "(") or bare:
                found.append(_call(tokens, index, not bare, values))
    return found


def literals(code: str, language: str, home: str) -> list[str]:
    return [text for kind, text in _tokens(code, language, home) if kind == "string"]


def _call(tokens: list[Token], index: int, bracketed: bool, values: _Values) -> CodeCall:
    call = CodeCall(tokens[index][1])
    arguments = _arguments(tokens, index + 1 + bracketed, bracketed)
    call.args = [values.items(argument) for argument in arguments if argument]
    call.words = {text for argument in arguments for kind, text in argument if kind == "name"}
    for argument in arguments:
        if ("name", "cwd") in argument[:-2]:
            rest = argument[argument.index(("name", "cwd")) + 1 :]
            if rest[0][1] in ("=", ":"):
                call.folder = values.value(_arguments(rest, 1, bracketed=True)[0]) or "."
    call.takes_all = _texts(arguments[0]) in ([], ["{", "}"])
    call.passes_environment = any(
        (first, second) in (("os", "environ"), ("process", "env")) and following not in (".", "[")
        for texts in map(_texts, arguments)
        for first, second, following in zip(texts, texts[2:], [*texts[3:], ""])
    )
    if index >= 2 and tokens[index - 1] == ("mark", "."):
        call.owner = tokens[index - 2][1]
        call.subject = values.value(_receiver(tokens, index - 1))
    return call


def _tokens(code: str, language: str, home: str) -> list[Token]:
    skipped, strings = _SYNTAX.get(language, _SYNTAX["other"])
    pattern = re.compile(rf"{skipped}|({strings})|([$@]?\w+)|(==|=>|[^ \t\r])", re.DOTALL)
    tokens: list[Token] = []
    for string, name, mark in pattern.findall(code):
        if string:
            runs = language != "node" and string.startswith(("`", "qx", "%x"))
            tokens.append(("shell" if runs else "string", _unquoted(string, home)))
        elif name or mark:
            tokens.append(("name", name.lstrip("$@")) if name else ("mark", mark))
    return tokens


def _unquoted(string: str, home: str) -> str:
    quoted = string.lstrip("rbfuRBFUqQxw%")
    width = 3 if quoted[:3] in ("'''", '"""') else 1
    text = quoted[width:-width]
    text = re.sub(r"""\$ENV\{HOME\}|[#$]?\{[^{}]{0,40}(?:HOME|home)[^{}]{0,8}\}""", lambda _: home, text)
    if "r" in string[: len(string) - len(quoted)].lower():
        return text
    return re.sub(r"\\(x[0-9a-fA-F]{2}|[0-7]{3}|.)", lambda match: _escaped(match[1]), text)


def _escaped(code: str) -> str:
    if len(code) == 1:
        return {"n": "\n", "t": "\t"}.get(code, code)
    return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))


def _arguments(tokens: list[Token], start: int, bracketed: bool) -> list[list[Token]]:
    arguments: list[list[Token]] = [[]]
    depth = 0
    for token in tokens[start : start + _MAX_TOKENS]:
        mark = token[1] if token[0] == "mark" else " "
        depth += (mark in "([{") - (mark in ")]}")
        if depth < 0 or (not bracketed and depth == 0 and (mark in ";\n" or token[1] in ("or", "if", "unless"))):
            break
        if mark == "," and depth == 0:
            arguments.append([])
        elif mark != "\n":
            arguments[-1].append(token)
    return arguments


def _receiver(tokens: list[Token], dot: int) -> list[Token]:
    """The chain of names and brackets that ends at a dot."""
    start, depth = dot, 0
    while start > max(0, dot - _MAX_TOKENS):
        kind, text = tokens[start - 1]
        mark = text if kind == "mark" else "."
        depth += (mark in ")]") - (mark in "([")
        if depth < 0 or (depth == 0 and mark not in ".([") or (depth == 0 and kind == "name" == tokens[start][0]):
            break
        start -= 1
    return tokens[start:dot]


class _Values:
    def __init__(self, home: str) -> None:
        self.home = home
        self.variables: dict[str, list[str]] = {}

    def items(self, tokens: list[Token]) -> list[str]:
        if tokens[1:2] == [("mark", "=")]:  # a keyword argument
            tokens = tokens[2:]
        if len(tokens) == 1 and tokens[0][0] == "name" and tokens[0][1] in self.variables:
            return self.variables[tokens[0][1]]
        if tokens[:1] == [("mark", "[")] or (tokens[:1] == [("mark", "(")] and tokens[2:3] == [("mark", ",")]):
            return [self.value(item) for item in _arguments(tokens, 1, bracketed=True) if item]
        return [self.value(tokens)]

    def value(self, tokens: list[Token]) -> str:
        """Literals joined as a path, or end to end where a `+` stands between them."""
        value, separator = "", ""
        if any(text in _ENVIRONMENTS and kind == "name" for kind, text in tokens) and "HOME" not in _texts(tokens):
            return UNKNOWN
        padded = [("mark", ""), *tokens, ("mark", "")]
        for before, (kind, text), after in zip(padded, tokens, padded[2:]):
            if kind == "mark":
                separator = "" if text == "+" else separator
            elif (piece := self._piece(kind, text, before[1], after[1])) is not None:
                value, separator = (value + separator + piece)[:8192], "/"
        return value

    def _piece(self, kind: str, text: str, before: str, after: str) -> str | None:
        if text == "HOME":
            return self.home
        if kind != "name":
            return None if text in _MODULES and (before, after) == ("(", ")") else text
        if before != "." and text in self.variables and self.variables[text] not in ([""], [UNKNOWN]):
            return " ".join(self.variables[text])
        if before == "." or after in (".", "(", "[", "{") or text == "__dirname":  # not a variable of that name
            if text in _PATH_NAMES:
                return None
            if text in _HOME_NAMES or text in _HERE_NAMES:
                return self.home if text in _HOME_NAMES else "."
        return UNKNOWN


def _texts(tokens: list[Token]) -> list[str]:
    return [text for _, text in tokens]
