"""PowerShell's grammar, as far as it decides what runs. Bad input is noted and skipped, so the rest is still seen.

A tree is a tuple that starts with its kind. Statements:

    pipeline  stages, joiner     a stage is (words, redirections, is a command); any other stage has one value
    assign    target, operator, statement
    foreach   variable, statement, block
    function  name, values       its parameters, if any, and its block
    control   values, keyword    if, while, try and the rest: conditions and blocks. `else` and `catch` stand alone
    jump      statements, keyword    return, throw, exit, break or continue, with what gives its value

Values: text, parameter, variable and splat hold a string; type holds its name and an attribute's arguments; join (a
string's pieces) and list hold values; run and block hold statements and their source; table holds pairs of key and
statement; member holds its owner, name, arguments (None for a property) and source; operation holds operands,
operators and source.
"""

from __future__ import annotations

import re

from crosshook.runtime.effects.shell.scanner import MAX_DEPTH, TOO_DEEP, LimitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Tree = tuple[Any, ...]

_SINGLE, _DOUBLE, _DASH = "'\u2018\u2019\u201a\u201b", '"\u201c\u201d\u201e', "[-\u2013\u2014\u2015]"
_BLANK = r"[^\S\r\n]+|`\r?\n|<#.*?(?:#>|\Z)|#[^\r\n]*"
_BLANKS, _LINES = re.compile(f"(?:{_BLANK})*", re.S), re.compile(rf"(?:{_BLANK}|\s)*", re.S)
_KEYWORD = re.compile(
    r"(?::\w+\s+)?(if|elseif|else|while|for|foreach|do|until|try|catch|finally|switch|trap|function|filter|param|begin"
    r"|process|end|class|enum|return|throw|exit|break|continue)(?=[\s({;})]|\Z)",
    re.I,
)
_NUMBER = r"(?:0x[\da-f]+|\d+(?:\.\d+)?|\.\d+)(?:[kmgt]b)?"
_EXPRESSION = re.compile(rf"[$@(\[{{!+,{_SINGLE}{_DOUBLE}]|{_DASH}|{_NUMBER}(?=[\s;|)}}\]+*/%,>-]|\.\.|\Z)", re.I)
_OPERATOR = re.compile(rf"{_DASH}[a-z]+|\+\+|--|\.\.|\?\??=?|[-+*/%]?=|[-+*/%!,:]", re.I)
_VARIABLE = re.compile(r"\$(?:\{([^}]*)\}|((?:\w+:(?=\w))?\w[\w?]*|[$?^]))")
_PARAMETER = re.compile(rf"{_DASH}([^\W\d][\w-]*)(:|(?=[\s;|&(){{}},]|\Z))")
_REDIRECTION = re.compile(r"([1-6*]?)(>&[12]|>>?)")
_MEMBER, _WORD, _OPERAND = (
    re.compile(r"(?:\??\.|::)(\w+|(?=[$'\"(]))"),
    re.compile(r"[\w:.-]+"),
    re.compile(r"\w+(\.\d+)?"),
)
_HERE = re.compile(r"@(['\"])[^\S\r\n]*\r?\n")
_LITERAL = re.compile(f"[{_SINGLE}]((?:[^{_SINGLE}]+|[{_SINGLE}]{{2}})*)([{_SINGLE}]?)")
_PLAIN = re.compile(rf"[^`$\s;|&(){{}},{_SINGLE}{_DOUBLE}]+")
_FOREACH = re.compile(r"\(\s*\$(\w+)\s+in\b", re.I)
_ESCAPES = dict(zip("0abefnrtv", "\0\a\b\x1b\f\n\r\t\v"))
_ENDS = ";|&)}\r\n"


def parse(text: str, depth: int = 0) -> tuple[list[Tree], str | None]:
    """The statements, and why they are incomplete (None when they are not). Never raises."""
    parser = _Parser(text, depth)
    statements: list[Tree] = []
    try:
        parser.statements("", statements)
    except (LimitError, RecursionError):
        return statements, TOO_DEEP
    return statements, parser.problem


class _Parser:
    def __init__(self, text: str, depth: int) -> None:
        self.text, self.at, self.depth = text, 0, depth
        self.problem: str | None = None

    def _fail(self, problem: str) -> None:
        self.problem = self.problem or problem

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def _next(self, skipped: re.Pattern[str] | None = _BLANKS) -> str:
        """The next character. The text's end reads as a line's."""
        if skipped:
            self._match(skipped)
        return self.text[self.at : self.at + 1] or "\n"

    def _take(self, token: str) -> bool:
        found = self.text.startswith(token, self.at)
        self.at += found * len(token)
        return found

    def _goes_on(self, closer: str) -> bool:
        """Whether there is more before the closer, which is consumed."""
        while self._next(_LINES) == ";":
            self.at += 1
        if closer and self.at >= len(self.text):
            self._fail(f"{closer} is missing")
        return self.at < len(self.text) and not (closer and self._take(closer))

    def _pass_over(self, start: int) -> None:
        if self.at == start:
            self._fail(f"{self._next(None)} is out of place")
            self.at += 1

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > 2 * MAX_DEPTH:  # a level of brackets is a statement and a value
            raise LimitError(TOO_DEEP)

    def statements(self, closer: str, into: list[Tree]) -> list[Tree]:
        joiner = ""
        while self._goes_on(closer):
            start = self.at
            into.append(self._statement(joiner))
            self._pass_over(start)
            joiner = next((each for each in ("&&", "||", "&") if self._take(each)), "")
        return into

    def _statement(self, joiner: str = "") -> Tree:
        self._descend()
        keyword = self._match(_KEYWORD)
        tree = self._control(keyword[1].lower()) if keyword else self._pipeline(joiner)
        self.depth -= 1
        return tree

    def _control(self, keyword: str) -> Tree:
        if keyword in ("return", "throw", "exit", "break", "continue"):
            ends = self._next() in _ENDS.replace("&", "") or (keyword in ("break", "continue") and self._match(_WORD))
            return ("jump", [] if ends else [self._statement()], keyword)
        self._next(_LINES)
        if keyword == "foreach" and (loop := self._match(_FOREACH)):
            items = ("run", self.statements(")", []), "")
            self._next(_LINES)
            return ("foreach", loop[1], items, self._argument())
        name = self._match(_WORD) if keyword in ("function", "filter") else None
        values: list[Tree] = []
        while self._next() not in _ENDS:
            start = self.at
            if keyword in ("switch", "class", "enum") and self._take("{"):  # labels, each with its block
                while self._goes_on("}"):
                    start = self.at
                    values.append(self._argument())
                    self.at += self.at == start
                break
            values.append(self._value() or self._argument())
            self.at += self.at == start
            if values[-1][0] == "block" or keyword in ("param", "until"):
                break
            end = self.at
            if self._next(_LINES) != "{":
                self.at = end
        return ("function", name[0], values) if name else ("control", values, keyword)

    def _pipeline(self, joiner: str) -> Tree:
        stages: list[Tree] = []
        while True:
            is_command = not _EXPRESSION.match(self.text, self.at)
            words = [] if is_command else [self._expression()]
            if words and (operator := self._match(_OPERATOR)):
                self._next(_LINES)
                return ("assign", words[0], operator[0], self._statement())
            if is_command and (self._take("&") or self._take(". ")):
                self._next()
            stages.append((words, self._arguments(words), is_command))
            end = self.at
            if self._next(_LINES) != "|" or self.text.startswith("||", self.at):
                self.at = end
                return ("pipeline", stages, joiner)
            self.at += 1
            if self._next(_LINES) in _ENDS.replace("&", ""):
                self._fail("a command is missing after |")

    def _arguments(self, words: list[Tree]) -> list[Tree]:
        """Adds to the words, and returns the redirections."""
        redirections: list[Tree] = []
        while (first := self._next()) not in _ENDS:
            start = self.at
            if found := self._match(_REDIRECTION):
                self._next()
                redirections.append((found[1] or "1", found[2], None if "&" in found[2] else self._argument()))
            elif words and self._take("--% "):
                self._match(re.compile(r"[^|\r\n]*"))
                words += [
                    ("text", word.strip('"')) for word in re.findall(r'"[^"]*"|\S+', self.text[start + 4 : self.at])
                ]
            elif words and (found := self._match(_PARAMETER)):
                words.append(("parameter", f"-{found[1]}{found[2]}"))
            else:
                if first == "<":
                    self._fail("< is out of place")
                items = [self._argument()]
                while self._next() == ",":
                    self.at += 1
                    self._next(_LINES)
                    items.append(self._argument())
                words.append(items[0] if len(items) == 1 else ("list", items))
            self._pass_over(start)
        return redirections

    def _argument(self) -> Tree:
        variable = _VARIABLE.match(self.text, self.at)
        is_alone = variable and (_MEMBER.match(self.text, variable.end()) or self.text.startswith("[", variable.end()))
        value = self._value() if is_alone or not (variable or self._next(None) == "[") else None
        return value or self._string(quoted=False)

    def _expression(self, in_call: bool = False) -> Tree:
        """Stops before an assignment's operator. Among a method's arguments, a comma ends it."""
        start = self.at
        operands: list[Tree] = []
        operators: list[str] = []
        while (first := self._next()) not in _ENDS + "]" and not _REDIRECTION.match(self.text, self.at):
            operator = _OPERATOR.match(self.text, self.at)
            if operator and (operator[0].endswith("=") or (in_call and first == ",")):
                break
            if operator:
                self.at = operator.end()
                operators.append(operator[0].lower())
                self._next(_BLANKS if operator[0] in ("++", "--") else _LINES)
            elif value := self._value():
                if operands and operands[-1][0] == "type" and not operands[-1][2] and len(operators) < len(operands):
                    operands.pop()  # a cast
                operands.append(value)
            elif word := self._match(_OPERAND):
                operands.append(("text", word[0]))
            else:
                self._pass_over(self.at)
        if len(operands) == 1 and not operators:
            return operands[0]
        return ("operation", operands, operators, self.text[start : self.at].strip())

    def _value(self) -> Tree | None:
        """What reads the same in a command and in an expression, with its members."""
        self._descend()
        start, depth = self.at, self.depth
        value = self._primary()
        while value and value[0] != "block":
            if found := self._match(_MEMBER):
                name = found[1] or str((self._primary() or ("", ""))[1])[:64]
                arguments = (
                    self._list(")") if self._take("(") else [self._primary()] if self._next(None) == "{" else None
                )
            elif value[0] != "type" and self._take("["):
                name, arguments = "[]", self._list("]")
            else:
                break
            self._descend()
            value = ("member", value, name.lower(), arguments, self.text[start : self.at])
        self.depth = depth - 1
        return value

    def _list(self, closer: str) -> list[Any]:
        items = []
        while self._goes_on(closer):
            start = self.at
            items.append(self._expression(in_call=True))
            if not (self._take(",") or self._take("=")):
                self._pass_over(start)
        return items

    def _primary(self) -> Tree | None:
        start, first = self.at, self._next(None)
        if self._take("(") or self._take("$(") or self._take("@(") or self._take("{"):
            body = self.statements("}" if first == "{" else ")", [])
            return ("block" if first == "{" else "run", body, self.text[start : self.at])
        if self._take("@{"):
            return self._table()
        if found := self._match(_HERE):
            return self._here_string(found[1])
        if found := self._match(_VARIABLE):
            return ("variable", found[1] or found[2] or "")
        if found := self._match(_LITERAL):
            if not found[2]:
                self._fail("a quote is not closed")
            return ("text", re.sub(f"[{_SINGLE}]([{_SINGLE}])", r"\1", found[1]))
        if first in _DOUBLE:
            self.at += 1
            return self._string(quoted=True)
        if self._take("["):
            return self._type(start)
        if first == "@" and (found := _OPERAND.match(self.text, start + 1)):
            if self.text.startswith(("\\", "/"), found.end()) or "\\" in found[0] or "/" in found[0]:
                return None  # curl's @folder\file is a plain word
            self.at = found.end()
            return ("splat", found[0])
        return None

    def _type(self, start: int) -> Tree:
        depth, arguments = 1, []
        while depth and self.at < len(self.text):
            if self._next(None) == "(":  # an attribute's arguments
                self.at += 1
                arguments += self._list(")")
                continue
            depth += (self._next(None) == "[") - (self._next(None) == "]")
            self.at += 1
        if depth:
            self._fail("] is missing")
        return ("type", self.text[start + 1 : self.at - 1].lower().removeprefix("system."), arguments)

    def _table(self) -> Tree:
        pairs = []
        while self._goes_on("}"):
            start = self.at
            word = self._match(_WORD)
            key = ("text", word[0]) if word else self._value()
            if self._next() == "=" and key:
                self.at += 1
                self._next(_LINES)
                pairs.append((key, self._statement()))
            self._pass_over(start)
        return ("table", pairs)

    def _here_string(self, quote: str) -> Tree:
        closer, plain = re.compile(rf"\r?\n{quote}@"), re.compile("[^\r\n]+" if quote == "'" else "[^`$\r\n]+")
        pieces: list[Tree] = []
        if not self._take(quote + "@"):
            while not self._match(closer):
                if self.at >= len(self.text):
                    self._fail(f"{quote}@ is missing")
                    break
                found = self._match(plain)
                pieces.append(("text", found[0]) if found else self._piece(self._next(None) == "$"))
        return _joined(pieces)

    def _piece(self, may_nest: bool) -> Tree:
        """An escape, what `$` or a quote opens, or else one character."""
        if self._take("`"):
            escaped = self.text[self.at : self.at + 1]
            self.at += len(escaped)
            return ("text", _ESCAPES.get(escaped, escaped))
        self._descend()
        piece = self._primary() if may_nest else None
        self.depth -= 1
        if piece is None:
            piece, self.at = ("text", self._next(None)), self.at + 1
        return piece

    def _string(self, quoted: bool) -> Tree:
        """Text in which variables expand: up to the closing quote, or a bare word."""
        pieces: list[Tree] = []
        while self.at < len(self.text):
            first = self._next(None)
            if found := self._match(_PLAIN):
                pieces.append(("text", found[0]))
                continue
            if not quoted and (first.isspace() or first in ";|&(){}," or self._take("`\n")):
                break
            if quoted and first in _DOUBLE:
                self.at += 1
                if self._next(None) not in _DOUBLE:
                    return _joined(pieces)
            pieces.append(self._piece(first == "$" or (not quoted and first in _SINGLE + _DOUBLE)))
        if quoted:
            self._fail("a quote is not closed")
        return _joined(pieces)


def _joined(pieces: list[Tree]) -> Tree:
    if all(piece[0] == "text" for piece in pieces):
        return ("text", "".join(piece[1] for piece in pieces))
    return pieces[0] if len(pieces) == 1 else ("join", pieces)
