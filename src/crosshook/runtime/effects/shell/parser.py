"""The grammar of POSIX sh and everyday bash. Bad input is noted and skipped, so the rest is still seen."""

from __future__ import annotations

from crosshook.runtime.effects.shell.scanner import ARRAY, TEXT, TOO_DEEP, LimitError, Node, Redirect, Scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.scanner import Word

_REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "<", ">")
_CLOSERS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
_OPENERS = frozenset(("{", "if", "while", "until", "for", "select", "case", "function", "[["))
_CASE_ENDS = (";;&", ";;", ";&")


def parse(text: str, depth: int = 0) -> tuple[list[Node], str | None]:
    """The statements, and why they are incomplete (None when they are not). Never raises."""
    parser = _Parser(text, depth)
    statements: list[Node] = []
    try:
        parser.statements(statements, ())
    except (LimitError, RecursionError):
        return statements, TOO_DEEP
    return parse(parser.rejoined(), depth + 8) if parser.joints else (statements, parser.problem)


def assigned_name(word: Word) -> str | None:
    """The name in `name=...`, `name+=...` or `name[1]=...`."""
    kind, text, quoted, _ = word[0]
    if kind != TEXT or quoted:
        return None
    name: str = text.partition("=")[0].removesuffix("+").partition("[")[0]
    if "=" not in text and not ("[" in text and any(part[0] == TEXT and "]=" in part[1] for part in word)):
        return None
    return name if name.isidentifier() else None


def _arithmetic(expression: Word) -> Node:
    node = Node("arithmetic")
    node.words.append(expression)
    return node


class _Parser(Scanner):
    def __init__(self, text: str, depth: int) -> None:
        super().__init__(text, depth)
        self._heredocs: list[Redirect] = []
        self._substitutions = 0

    def substitution(self, closer: str = ")") -> list[Node]:
        outer, self._heredocs = self._heredocs, []
        self._substitutions += 1
        body = self._block(closer)
        self._substitutions -= 1
        outer += self._heredocs
        self._heredocs = outer
        return body

    def statements_of(self, text: str) -> list[Node]:
        statements, problem = parse(text, self.depth)
        self.problem = self.problem or problem
        return statements

    def statements(self, into: list[Node], closers: tuple[str, ...]) -> str:
        """Read statements up to one of `closers`, which is consumed and returned; "" at the end of the text."""
        self.descend()
        closer = joiner = ""
        job_start = len(into)
        while self._skip_lines():
            token = self._closer()
            if token:
                self.position += len(token)
                if token in closers:
                    closer = token
                    break
                self.fail(f"{token} is out of place")
                continue
            into.append(self._pipeline())
            into[-1].joiner, joiner = joiner, self.peek(2) if self.peek(2) in ("&&", "||") else ""
            if self.take("&&") or self.take("||"):
                if not self._skip_lines():
                    self.fail("a command is missing at the end")
                continue
            if self.take("&"):
                into[job_start:] = [Node("job", into[job_start:])]
            elif not self.text.startswith(_CASE_ENDS, self.position):
                self.take(";")
            job_start = len(into)
        if closers and not closer:
            self.fail(f"{closers[0]} is missing")
        self.depth -= 1
        return closer

    def _block(self, closer: str) -> list[Node]:
        body: list[Node] = []
        self.statements(body, (closer,))
        return body

    def _closer(self) -> str:
        """The token here, if no command can start with it."""
        character = self.peek()
        if character in ");&|" and self.peek(2) != "&>":
            return next((end for end in _CASE_ENDS if self.peek(len(end)) == end), character)
        word = self.plain_word()
        return word if word in _CLOSERS else ""

    def _skip_lines(self) -> bool:
        """Skip blanks and newlines, reading the heredocs that wait for one. False at the end of the text."""
        self.skip_blanks()
        while self.take("\n"):
            waiting, self._heredocs = self._heredocs, []
            crlf = self.text.endswith("\r\n", 0, self.position)
            for redirect in waiting:
                self._heredoc(redirect, crlf)
            self.skip_blanks()
        return self.position < len(self.text)

    def _heredoc(self, redirect: Redirect, crlf: bool) -> None:
        delimiter = "".join(value if kind == TEXT else source for kind, value, _, source in redirect.word)
        tabs = "\t" if redirect.operator == "<<-" else ""
        text, start = self.text, self.position
        end = self.position = len(text)
        search = start
        while search < len(text) and (found := text.find(delimiter, search)) >= 0:
            line_start = max(text.rfind("\n", search, found) + 1, search)
            search = self.line_end(found) + 1
            line = text[line_start : search - 1].lstrip(tabs)
            if line == delimiter or (crlf and line == delimiter + "\r"):
                end, self.position = line_start, min(search, len(text))
                break
            if self._substitutions and line.startswith(delimiter + ")"):
                end, self.position = line_start, found + len(delimiter)
                break
        body, redirect.body = text[start:end], (text, start, end)
        literal = any(part[2] for part in redirect.word)
        if not literal and "\\\n" in body:
            self._note_continued_delimiter(body, start, delimiter)
        if tabs:
            body = "\n".join(line.lstrip(tabs) for line in body.split("\n"))
        redirect.word = [(TEXT, body, True, "")] if literal else self.expansions_of(body)

    def _note_continued_delimiter(self, body: str, start: int, delimiter: str) -> None:
        """Continued lines are joined before the shell looks for it, which can make one and can hide one."""
        joints: list[int] = []
        line = ""
        for piece in body.split("\n")[:-1]:
            start += len(piece) + 1
            if (len(piece) - len(piece.rstrip("\\"))) % 2:
                line, joints = line + piece[:-1], [*joints, start - 2]
            elif joints and (line + piece).lstrip("\t") == delimiter:
                break
            else:
                line, joints = "", []
        self.joints.update(joints)

    def _pipeline(self) -> Node:
        prefixes = self._prefixes()
        stages = [self._command()]
        while self.peek(2) != "||" and (self.take("|&") or self.take("|")):
            if not self._skip_lines():
                self.fail("a command is missing at the end")
            self._prefixes()
            stages.append(self._command())
        node = stages[0] if len(stages) == 1 else Node("pipeline", stages)
        node.negated = prefixes.count("!") % 2 == 1
        return Node("job", [node]) if "coproc" in prefixes else node

    def _command(self) -> Node:
        keyword = self.plain_word()
        if keyword in _OPENERS:
            self.position += len(keyword)
            node = self._compound(keyword)
        elif (expression := self.arithmetic()) is not None:
            node = _arithmetic(expression)
        elif self.take("("):
            node = Node("subshell", self._block(")"))
        else:
            return self._simple()
        self.skip_blanks()
        while self._redirect(node):
            self.skip_blanks()
        return node

    def _prefixes(self) -> list[str]:
        """Consumes `!`, `coproc` and the keyword `time`."""
        found = []
        while (keyword := self.plain_word()) in ("!", "time", "coproc"):
            start = self.position
            self.position += len(keyword)
            self.skip_blanks()
            if keyword == "time" and self.peek() == "-":
                if not self.take("-p "):
                    self.position = start  # the program, which has options of its own
                    break
                self.skip_blanks()
            found.append(keyword)
        return found

    def _compound(self, keyword: str) -> Node:
        if keyword in ("for", "select"):
            return self._for(keyword)
        if keyword == "function":
            self.skip_blanks()
            return self._function(self.word())
        if keyword == "{":
            return Node("group", self._block("}"))
        node = Node("test" if keyword == "[[" else keyword)
        if keyword == "if":
            closer = keyword
            while closer not in ("fi", ""):
                node.body.append(Node("group"))
                closer = self.statements(node.body[-1].body, ("fi", "then", "elif", "else"))
        elif keyword == "case":
            self._case(node)
        elif keyword == "[[":
            self._words_until("]]", node.words)
        else:
            node.body = [Node("group", self._block("do")), Node("group", self._block("done"))]
        return node

    def _words_until(self, closer: str, words: list[Word]) -> None:
        """Read the words of a test, a case pattern or an array. Only in a test are operators kept, as words."""
        while self._skip_lines():
            if (closer == ")" or self.plain_word() == closer) and self.take(closer):
                return
            start = self.position
            word = self.word()
            if word:
                words.append(word)
            elif self.position == start:
                words += [[(TEXT, self.peek(), True, "")]] * (closer == "]]")
                self.position += 1
        self.fail(f"{closer} is missing")

    def _for(self, keyword: str) -> Node:
        self.skip_blanks()
        expression = self.arithmetic()
        node = Node(keyword)
        if expression is None:
            node.name = self.plain_word()
            self.position += len(node.name)
            self._skip_lines()
            if self.plain_word() == "in" and self.take("in"):
                self.skip_blanks()
                while word := self.word():
                    node.words.append(word)
                    self.skip_blanks()
            else:
                node.words.append(self.expansions_of("$@"))
        self.skip_blanks()
        self.take(";")
        self._skip_lines()
        braces = self.take("{")
        if not braces and not self.take("do"):
            self.fail("do is missing")
        node.body = self._block("}" if braces else "done")
        return node if expression is None else Node("while", [_arithmetic(expression), Node("group", node.body)])

    def _case(self, node: Node) -> None:
        self._words_until("in", node.words)
        while self._skip_lines():
            if self.plain_word() == "esac" and self.take("esac"):
                return
            arm = Node("group")
            node.body.append(arm)
            self._words_until(")", arm.words)
            arm.name = self.statements(arm.body, ("esac", *_CASE_ENDS))
            if arm.name == "esac":
                return
        self.fail("esac is missing")

    def _function(self, name: Word) -> Node:
        self.skip_blanks()
        start = self.position
        if self.take("("):
            self.skip_blanks()
            if not self.take(")"):
                self.position = start
        self._skip_lines()
        self.descend()
        body = self._command()
        self.depth -= 1
        return Node("function", [body], "".join(part[1] for part in name if part[0] == TEXT))

    def _simple(self) -> Node:
        node = Node("simple")
        node.text = self.text
        while True:
            self.skip_blanks()
            if self._redirect(node):
                continue
            start = self.position
            word = self.word()
            if not word:
                break
            node.words.append(word)
            node.spans.append((start, self.position))
            if self.peek() == "(" and self.text[self.position - 1] == "=" and assigned_name(word):
                self.position += 1
                elements: list[Word] = []
                self._words_until(")", elements)
                word.append((ARRAY, elements, True, "(...)"))
        if self.peek() == "(":
            if len(node.words) == 1 and self.peek(16)[1:].lstrip(" \t").startswith(")"):
                return self._function(node.words[0])
            self.fail("( is out of place")
        first = self.text[slice(*node.spans[0])] if node.spans else ""
        if first[:1] == "{" and first[1:2].isalpha() and "}" not in first:
            self.fail("{ needs a space after it")  # zsh runs `{rm x}` as a group
        return node

    def _redirect(self, node: Node) -> bool:
        text, start = self.text, self.position
        end = start
        while end < len(text) and text[end] in "0123456789":
            end += 1
        if text[end : end + 1] not in ("<", ">", "&") or text.startswith(("<(", ">("), end):
            return False
        operator = next((operator for operator in _REDIRECTIONS if text.startswith(operator, end)), "")
        if not operator or (operator[0] == "&" and end > start):
            return False
        self.position = end + len(operator)
        self.skip_blanks()
        redirect = Redirect(text[start:end], operator, self.word())
        if not redirect.word:
            self.fail(f"{operator} has no target")
            return True
        node.redirects.append(redirect)
        if operator in ("<<", "<<-"):
            self._heredocs.append(redirect)
        return True
