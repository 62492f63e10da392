"""The tokenizer: words with their quotes and expansions. `parser` adds the grammar.

A word is a list of parts, each `(kind, value, quoted, source)`:

    TEXT       the characters
    PARAMETER  (name, operator, word after the operator, subscript's word or None)
    COMMAND    the statements of `$(...)` or backticks
    READ_FROM  the statements of `<(...)`; WRITE_TO those of `>(...)`
    COMPUTED   a word whose substitutions run, but whose value we do not work out, such as `$((...))`
    ARRAY      the words of `name=(...)`
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Part = tuple[str, Any, bool, str]
    Word = list[Part]

TEXT, PARAMETER, COMMAND, COMPUTED, ARRAY = "text", "parameter", "command", "computed", "array"
READ_FROM, WRITE_TO = "<(", ">("

MAX_DEPTH = 40
TOO_DEEP = f"it nests more than {MAX_DEPTH} levels deep"
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
WORD_ENDS = " \t\r\n;&|()<>"

_PARAMETER_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "//", "-", "=", "?", "+", "#", "%", "/", ":")
_SPECIAL = bytearray(256)
_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"))
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}


for _code in (WORD_ENDS + "'\"\\$`}").encode():
    _SPECIAL[_code] = 1
_SPECIAL_IN_QUOTES = bytearray(256)
for _code in b'"\\$`':
    _SPECIAL_IN_QUOTES[_code] = 1


class LimitError(Exception):
    """The input is past a limit. Never leaves this package."""


class Scanner:
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.position = 0
        self.depth = depth
        self.problem: str | None = None
        # One byte per character, 1 where it is special: `find` then skips plain text at C speed, without `re`.
        narrow = text.encode("latin-1", "replace") + b"$"
        self._special = narrow.translate(_SPECIAL)
        self._special_in_quotes = narrow.translate(_SPECIAL_IN_QUOTES)
        self.joints: set[int] = set()  # where a line is continued within a token, which is then misread
        self._lookahead_left = MAX_DEPTH * len(text)

    def substitution(self, closer: str = ")") -> list[Node]:
        """The statements up to and including their closer."""
        raise NotImplementedError

    def statements_of(self, text: str) -> list[Node]:
        raise NotImplementedError

    def fail(self, problem: str) -> None:
        self.problem = self.problem or problem

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(TOO_DEEP)

    def note_continuation(self, backslash: int) -> None:
        if self.text[backslash - 1 : backslash].strip() and self.text[backslash + 2 : backslash + 3].strip():
            self.joints.add(backslash)

    def rejoined(self) -> str:
        """The text without those continuations, as the shell takes them out before it reads a token."""
        starts, ends = [0, *(at + 2 for at in sorted(self.joints))], [*sorted(self.joints), len(self.text)]
        return "".join(self.text[start:end] for start, end in zip(starts, ends))

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.position)
        if found:
            self.position += len(token)
        return found

    def plain_word(self) -> str:
        """The next word if it is free of quotes and expansions, as a reserved word must be. Consumes nothing."""
        end = self._special.find(1, self.position)
        if end == self.position and self.peek() == "}":
            end += 1
        after = end + 2 * self.text.startswith("\\\n", end)
        return self.text[self.position : end] if self.text[after : after + 1] in WORD_ENDS else ""

    def skip_blanks(self) -> None:
        """Skip spaces, line continuations and a comment, but no newline."""
        text, position = self.text, self.position
        while position < len(text):
            character = text[position]
            if character in " \t\r":
                position += 1
            elif character == "\\" and text.startswith(("\n", "\r\n"), position + 1):
                self.note_continuation(position)
                position = text.index("\n", position) + 1
            elif character == "#":
                position = self.line_end(position)
            else:
                break
        self.position = position

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return end if end >= 0 else len(self.text)

    def word(self, ends: str = WORD_ENDS) -> Word:
        """The word that starts here; empty when an operator does."""
        parts: Word = []
        text = self.text
        while True:
            end = self._special.find(1, self.position)
            if end > self.position:
                parts.append((TEXT, text[self.position : end], False, ""))
            self.position = end
            character = text[end : end + 1]
            if character and character in "<>" and text.startswith("(", end + 1):
                self.position += 2
                parts.append((character + "(", self.substitution(), True, text[end : self.position]))
            elif character == "(" and parts and parts[-1][0] == TEXT and self._opens_pattern(end):
                self.position = self.closing_parenthesis(end + 1) + 1
                self.position = min(self.position, len(text))
                parts += self.expansions_of(text[end : self.position])
            elif character in ends:
                return parts
            else:
                self._special_character(character, parts)

    def _opens_pattern(self, position: int) -> bool:
        """Whether this `(` belongs to an extended glob such as `!(keep)`, or to a path of zsh's: `app/(admin)/x`."""
        before = self.text[position - 1]
        if before in "/\\":
            name, closed, _ = self.text[position + 1 : position + 80].partition(")")
            return bool(closed) and name.rstrip("\\").replace("-", "").isalnum()
        return before in "?*+@!" and not self.text.startswith(")", position + 1)

    def _special_character(self, character: str, parts: Word) -> None:
        if character in "$`":
            self._expansion(parts, False)
            return
        self.position += 1
        if character == "'":
            parts.append((TEXT, self._until("'", escapes=False), True, ""))
        elif character == '"':
            self.quoted(parts, '"')
        elif character != "\\":
            parts.append((TEXT, character, False, ""))
        elif self.take("\n"):
            self.note_continuation(self.position - 2)
        else:
            escaped = self.peek()
            self.position += len(escaped)
            parts.append((TEXT, escaped or "\\", True, ""))

    def _until(self, quote: str, escapes: bool) -> str:
        text, start = self.text, self.position
        end = text.find(quote, start)
        while escapes and end >= 0 and self._is_escaped(end, start):
            end = text.find(quote, end + 1)
        if end < 0:
            self.fail(f"a {quote} is never closed")
            self.position = len(text)
            return text[start:]
        self.position = end + 1
        return text[start:end]

    def _is_escaped(self, position: int, start: int) -> bool:
        first = position
        while first > start and self.text[first - 1] == "\\":
            first -= 1
        return (position - first) % 2 == 1

    def quoted(self, parts: Word, closer: str) -> None:
        """Read double-quoted text, or with no closer a heredoc's body."""
        text = self.text
        run: list[str] = []
        while True:
            end = self._special_in_quotes.find(1, self.position)
            run.append(text[self.position : end])
            self.position = end
            character = text[end : end + 1]
            if character == "\\":
                following = text[end + 1 : end + 2]
                self.position += 1 + len(following)
                if following == "\n":
                    if "".join(run) == "" and parts:  # it may be within the expansion before it
                        self.note_continuation(end)
                else:
                    run.append(following if following and following in "$`\\" + closer else "\\" + following)
            elif character == '"' and not closer:
                run.append('"')
                self.position += 1
            else:
                parts.append((TEXT, "".join(run), True, ""))
                if character in '"':
                    break
                run = []
                self._expansion(parts, True)
        if not self.take(closer):
            self.fail('a " is never closed')

    def expansions_of(self, text: str) -> Word:
        """Text in which only `$`, backticks and backslashes are special."""
        if "$" not in text and "`" not in text and "\\" not in text:
            return [(TEXT, text, True, "")]
        inner = type(self)(text, self.depth)
        inner.descend()
        parts: Word = []
        inner.quoted(parts, "")
        if inner.joints:
            self.descend()
            parts = self.expansions_of(inner.rejoined())
            self.depth -= 1
            return parts
        self.problem = self.problem or inner.problem
        return parts

    def _expansion(self, parts: Word, quoted: bool) -> None:
        start = self.position
        value: object
        if self.take("`"):
            body = self._until("`", escapes=True).split("\\\\")
            for character in '$`"' if quoted else "$`":
                body = [piece.replace("\\" + character, character) for piece in body]
            kind, value = COMMAND, self.statements_of("\\".join(body))
        elif not quoted and self.take("$'"):
            kind, value, quoted = TEXT, unescape(self._until("'", escapes=True)), True
        elif not quoted and self.take('$"'):
            self.quoted(parts, '"')
            return
        else:
            self.position += 1
            kind, value = self._after_dollar(quoted)
        parts.append((kind, value, quoted, self.text[start : self.position]))

    def _after_dollar(self, quoted: bool) -> tuple[str, object]:
        expression = self.arithmetic()
        if expression is not None:
            return COMPUTED, expression
        if self.take("("):
            return COMMAND, self.substitution()
        if self.peek(2) in ("{ ", "{\t", "{\n", "{|"):  # bash 5.3 runs these in the shell itself
            self.position += 2 if self.peek(2) == "{|" else 1
            return COMMAND, self.substitution("}")
        if self.take("{"):
            return self._braced(quoted)
        if self.peek() == "[" and (inside := self._bracketed()) is not None:
            return COMPUTED, self.expansions_of(inside)
        name = self._name(braced=False)
        return (PARAMETER, (name, "", [], None)) if name else (TEXT, "$")

    def _bracketed(self) -> str | None:
        """Consumes `[...]`, if it is closed, and returns its inside."""
        start = self.position + 1
        end = self.text.find("]", start, start + 1000)
        while end >= 0 and self.text.count("[", start, end) > self.text.count("]", start, end):
            end = self.text.find("]", end + 1, start + 1000)
        if end < 0:
            return None
        self.position = end + 1
        return self.text[start:end]

    def _name(self, braced: bool) -> str:
        text, start = self.text, self.position
        end = start
        if text[start : start + 1] in ("@*#?$!-" if braced else "@*#?$!-0123456789"):
            end = min(start + 1, len(text))
        else:
            while end < len(text) and text[end] in NAME_CHARACTERS:
                end += 1
        self.position = end
        return text[start:end]

    def _braced(self, quoted: bool) -> tuple[str, object]:
        self.descend()
        name = self._name(braced=True)
        subscript = self._bracketed() if self.peek() == "[" else None
        index = None if subscript is None else self.expansions_of(subscript)
        operator = next((operator for operator in _PARAMETER_OPERATORS if self.take(operator)), "")
        # Between double quotes an apostrophe is a plain character: "${name:-it's}".
        rest = self.word("}'" if quoted else "}")
        while self.take("'"):
            rest += [(TEXT, "'", True, ""), *self.word("}'")]
        if not self.take("}"):
            self.fail("a ${ is never closed")
        self.depth -= 1
        if name and (operator or not rest):
            return PARAMETER, (name, operator, rest, index)
        return COMPUTED, [*(index or ()), *rest]

    def arithmetic(self) -> Word | None:
        """The inside of `((...))` if that starts here. `((a); b)` is two subshells instead."""
        if self.peek(2) != "((":
            return None
        start = self.position + 2
        end = self.closing_parenthesis(start)
        if not self.text.startswith("))", end):
            return None
        self.position = end + 2
        return self.expansions_of(self.text[start:end])

    def closing_parenthesis(self, start: int) -> int:
        text, position, unclosed = self.text, start, 1
        while unclosed:
            end = text.find(")", position)
            if end < 0:
                self.fail("a ( is never closed")
                position = len(text) + 1
                break
            unclosed += text.count("(", position, end) - 1
            position = end + 1
        self._lookahead_left -= position - start
        if self._lookahead_left < 0:
            raise LimitError(TOO_DEEP)
        return position - 1


class Redirect:
    """`descriptor` is empty where the operator's default holds. A heredoc's `word` is its body.

    `body` is the text that the heredoc stands in, with its start and end there.
    """

    __slots__ = ("body", "descriptor", "operator", "word")

    def __init__(self, descriptor: str, operator: str, word: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.word = word
        self.body = ("", 0, 0)


class Node:
    """One statement.

    simple        `words`, leading assignments included
    pipeline      `body` holds the stages
    group         `body` runs in this shell; in a subshell it runs in a copy, and in a job beside what follows
    if            `body` holds groups: each condition and its branch, and last that of `else`
    while, until  `body` holds two groups: the condition, and what is repeated
    for, select   `body` runs with `name` set to each of `words`
    case          `body` holds a group for each arm, whose `words` are its patterns and whose `name` is what ends it
    test          the `words` of `[[ ]]`; arithmetic has the one word of `(( ))`
    function      `body` is kept under `name`

    `joiner` is the `&&` or `||` before it. `spans` say where each word stands in `text`.
    """

    __slots__ = ("body", "joiner", "kind", "name", "negated", "redirects", "spans", "text", "words")

    def __init__(self, kind: str, body: list[Node] | None = None, name: str = "") -> None:
        self.kind = kind
        self.body = body or []
        self.name = name
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []
        self.joiner = ""
        self.negated = False
        self.text = ""
        self.spans: list[tuple[int, int]] = []


def unescape(text: str, zero_leads_octal: bool = False) -> str:
    """Decode the escapes. `echo -e` writes an octal byte with a zero before its three digits."""
    out = bytearray()
    position = 0
    while (found := text.find("\\", position)) >= 0:
        out += text[position:found].encode("utf-8", "replace")
        decoded, position = _escape(text, found + 1, zero_leads_octal)
        out += decoded
    return out.decode("utf-8", "replace") + text[position:]


def _escape(text: str, start: int, zero_leads_octal: bool) -> tuple[bytes, int]:
    letter = text[start : start + 1]
    if letter in _LETTERS:
        return _LETTERS[letter].encode(), start + 1
    if letter in _HEX_WIDTHS:
        digits = _leading(text[start + 1 : start + 1 + _HEX_WIDTHS[letter]], "0123456789abcdefABCDEF")
        if digits:
            code = min(int(digits, 16), 0x10FFFF)
            return bytes([code]) if letter == "x" else chr(code).encode("utf-8", "replace"), start + 1 + len(digits)
    digits = _leading(text[start : start + (4 if zero_leads_octal and letter == "0" else 3)], "01234567")
    if digits:
        return bytes([int(digits, 8) & 0xFF]), start + len(digits)
    return b"\\", start


def _leading(text: str, allowed: str) -> str:
    return text[: len(text) - len(text.lstrip(allowed))]
