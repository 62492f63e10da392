"""Turns words into strings: tildes, variables, substitutions and field splitting. Globs stay as written."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import (
    OPEN,
    Stream,
    Vanishing,
    Walk,
    is_known,
    is_wholly_unknown,
    placeholder,
    placeholders,
)
from crosshook.runtime.effects.shell.scanner import (
    ARRAY,
    COMMAND,
    COMPUTED,
    PARAMETER,
    READ_FROM,
    TEXT,
    LimitError,
    Node,
)
from crosshook.runtime.effects.shell.scope import ERREXIT, KEYS, NOT_SET, Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.scanner import Part, Word

    Piece = tuple[list[str], bool]  # some fields, and whether they are safe from splitting

BLANKS = " \t\n"
_PRINT_A_WORD = ("date", "wc", "whoami", "hostname", "uname", "nproc", "id", "seq", "expr", "basename", "uuidgen")


class Expander:
    def __init__(self, size: int) -> None:
        self.walk = Walk()
        self.readers: list[tuple[list[Node], Stream]] = []  # each `>(...)`, run once its writer has
        self.read_from: set[Stream] = set()  # by `read`
        self._characters_left = 4_000_000 + 16 * size

    def run(self, statements: list[Node], scope: Scope) -> None:
        raise NotImplementedError

    def run_apart(self, statements: list[Node], inner: Scope, scope: Scope) -> None:
        """In `inner`, a subshell of `scope`."""
        raise NotImplementedError

    def spend(self, characters: int) -> None:
        """Bound the work, since `a=$a$a` or nested loops grow a short text without end."""
        self._characters_left -= characters
        if self._characters_left < 0:
            raise LimitError("it expands to too much text")

    def output_of(self, stream: Stream, source: str, *, filled: bool = False) -> str:
        """A placeholder for what flows through `stream`."""
        mark = placeholder(source, len(self.walk.origins) + 1)
        self.walk.origins[mark] = stream
        if filled:
            self.walk.filled.add(mark)
        return mark

    def derived(self, source: str, text: str) -> str:
        """A placeholder for some part or form of `text`."""
        mark = self.output_of(Stream(exact=False), source)
        self.walk.derived[mark] = text
        return mark

    def plain(self, mark: str) -> str:
        """Notes that it stands for one word with no slash."""
        self.walk.plain.add(mark)
        self.walk.filled.add(mark)
        return mark

    def may_be_empty(self, text: str, scope: Scope) -> bool:
        if not is_wholly_unknown(text):
            return False
        from crosshook.runtime.effects.shell.parameters import key_of

        return not any(mark in self.walk.filled or scope.knows(("filled", key_of(mark))) for mark in placeholders(text))

    def string(self, word: Word, scope: Scope) -> str:
        """A word's value where the shell does not split it: an assignment, a heredoc."""
        return "".join([" ".join(values) for part in _with_home(word) for values, _ in self._pieces(part, scope)])

    def fields(self, word: Word, scope: Scope) -> list[str]:
        kind, text, _, _ = word[0] if word else (None, "", False, "")
        if len(word) == 1 and kind == TEXT and "{" not in text and "~" not in text and OPEN not in text:
            self.spend(len(text) + 1)
            return [text]
        words = [word]
        if any(kind == TEXT and not quoted and "{" in value for kind, value, quoted, _ in word):
            from crosshook.runtime.effects.shell.braces import expand_braces

            words, is_cut = expand_braces(word, self.spend)
            self.walk.skips_numbers |= is_cut
        return [field for each in words for field in self._split(_with_home(each), scope)]

    def _split(self, word: Word, scope: Scope) -> list[str]:
        fields: list[list[str]] = [[]]
        # The quotes of "$@" keep each element as it is, and make no field where there is none.
        for part in [each for each in word if each[:2] != (TEXT, "")] if any(map(_is_a_list, word)) else word:
            for values, is_whole in self._pieces(part, scope):
                split = [[value] for value in values] if is_whole else _separated(values, scope)
                if not is_whole or (part[0] == TEXT and not part[2]):
                    split = [[Vanishing(v) if self.may_be_empty(v, scope) else v for v in each] for each in split]
                elif not _is_a_list(part):
                    split = [[str(value) for value in each] for each in split]
                fields[-1] += split[0] if split else ()
                fields += split[1:]
        return [_joined(pieces) for pieces in fields if pieces]

    def _pieces(self, part: Part, scope: Scope) -> list[Piece]:
        kind, value, quoted, source = part
        if kind == TEXT:
            pieces = [([value], True)]
        elif kind == PARAMETER:
            pieces = self._parameter(part, scope)
        elif kind == ARRAY:
            pieces = [([field for word in value for field in self.fields(word, scope)], True)]
        elif kind == COMPUTED:
            keys = scope.get(source[3:-4] + KEYS) if source.startswith("${!") and source.endswith("[@]}") else None
            pieces = [([*(keys or ()), self._computed(value, source, scope)], quoted)]
        else:
            pieces = [([self._substitute(part, scope)], quoted)]
        self.spend(sum([sum(map(len, values)) + len(values) for values, _ in pieces]))
        return pieces

    def _computed(self, word: Word, source: str, scope: Scope) -> str:
        from crosshook.runtime.effects.shell.parameters import shown_by

        if source.startswith(("$((", "$[", "${#")):
            self.calculate(self.string(word, scope), scope)
            return self.plain(placeholder(source))
        self.string(word, scope)
        return self.derived(source, shown_by(source, scope))

    def calculate(self, expression: str, scope: Scope) -> None:
        from crosshook.runtime.effects.shell.parameters import note_arithmetic

        for mark in note_arithmetic(expression, scope):
            self.plain(mark)

    def _substitute(self, part: Part, scope: Scope) -> str:
        from crosshook.runtime.effects.shell import flows

        kind, statements, _, source = part
        stream = Stream(mode="" if kind == COMMAND else kind[0])
        if kind in (COMMAND, READ_FROM):
            inner = scope.subshell(stdout=stream)
            if ERREXIT in inner.state.own:  # which bash does not hand on
                inner.put(ERREXIT, NOT_SET)
            self.run_apart(statements, inner, scope)
        else:
            self.readers.append((statements, stream))
        if kind != COMMAND:
            return self.output_of(stream, source, filled=True)
        printed = flows.drawn(scope, stream)
        flows.forget(scope, stream)
        if printed.exact and stream.writers:
            return (printed.text or "").rstrip("\n")
        return self._printed_by(stream, source, scope)

    def _printed_by(self, stream: Stream, source: str, scope: Scope) -> str:
        name, *args = stream.writers[-1].argv if stream.writers else [""]
        is_folder = name == "dirname" or (name == "git" and "--show-toplevel" in args)
        is_filled = is_folder or name == "realpath" or (name == "git" and args[:1] == ["rev-parse"])
        mark = self.output_of(stream, source, filled=is_filled)
        if is_folder:
            scope.note(mark)
        return self.plain(mark) if name in _PRINT_A_WORD and not (name == "date" and "/" in "".join(args)) else mark

    def _parameter(self, part: Part, scope: Scope) -> list[Piece]:
        from crosshook.runtime.effects.shell import parameters

        (name, operator, word, index), quoted, source = part[1:]
        subscript = None if index is None else self.string(index, scope)
        values, action = parameters.elements(name, subscript, scope), operator.lstrip(":")
        if action == "+" or (action in ("-", "=") and word):
            is_set = (
                bool(values) if action == operator and values is not None else parameters.is_filled(name, values, scope)
            )
            if is_set == (action == "+"):
                return self._instead(part, scope)
            values = [] if action == "+" else values
        elif word:
            argument, is_list = self.string(word, scope), not {"@", "*"}.isdisjoint((name, subscript))
            if action != "?" and values is not None:
                found = parameters.edited(values, operator, argument, is_list=is_list, first=int(name in "@*"))
                given_away = parameters.shown_by(source, scope) if operator == ":" else " ".join(values)
                values = [Vanishing(self.derived(source, given_away))] if found is None else found
        if values is None:
            mark = placeholder("$" + name if action in ("-", "=") and not word else source)
            self.walk.filled.update([mark] * (operator == ":?" or (action in ("-", "=") and bool(word))))
            values = [self.plain(mark) if name in parameters.NUMBERS else mark]
            values = [Vanishing(mark)] if "@" in (name, subscript) else values  # it may have no element
        if operator == ":?" and values:
            scope.note(("filled", name), ("filled", parameters.key_of(values[0])))
        if quoted and "*" in (name, subscript):
            values = [(scope.get("IFS") or [" "])[0][:1].join(values)]
        return [(values, quoted)]

    def _instead(self, part: Part, scope: Scope) -> list[Piece]:
        """The word of `${name:-word}` and its kin, with its own quotes."""
        (name, operator, word, _), quoted = part[1:3]
        if operator.endswith("="):
            scope.set(name, [self.string(word, scope)])
            return [(scope.get(name) or [], quoted)]
        pieces = [(each, piece) for each in _with_home(word) for piece in self._pieces(each, scope)]
        return [(values, quoted or (is_whole and each[2])) for each, (values, is_whole) in pieces]


def _is_a_list(part: Part) -> bool:
    return part[0] == PARAMETER and (part[1][0] == "@" or part[1][3] == [(TEXT, "@", True, "")])


def _joined(pieces: list[str]) -> str:
    return Vanishing("".join(pieces)) if all(type(piece) is Vanishing for piece in pieces) else "".join(pieces)


def _separated(values: list[str], scope: Scope) -> list[list[str]]:
    """The fields of an unquoted expansion. An empty list first or last says that it does not join its neighbour."""
    separators = (scope.get("IFS") or [BLANKS])[0]
    separators = separators if is_known(separators) else BLANKS
    found: list[list[str]] = []
    for value in values:
        ends_apart = bool(value) and value[-1] in separators
        starts_apart = bool(value) and value[0] in separators and value[0] in BLANKS
        found += [[]] * starts_apart + [[field] for field in split_at(value, separators)] + [[]] * ends_apart
    return [[], []] if found == [[]] else found


def split_at(text: str, separators: str, limit: int = -1) -> list[str]:
    """As the shell splits at IFS: a run of blanks counts once, and any other separator each time."""
    blanks = "".join(char for char in separators if char in BLANKS)
    if not is_known(text):  # whose placeholders hold no blank, but may hold any other separator
        separators = "".join(char for char in separators if not (char.isalnum() or char in "_-"))
    marked = text.translate(dict.fromkeys(map(ord, separators), "\0"))
    fields: list[str] = []
    start, end = len(text) - len(text.lstrip(blanks)), len(text.rstrip(blanks))
    while start < end:
        stop = marked.find("\0", start, end) if len(fields) != limit else -1
        fields.append(text[start : end if stop < 0 else stop])
        if stop < 0:
            break
        start, has_hard = stop, False
        while start < end and marked[start] == "\0" and (text[start] in blanks or not has_hard):
            start, has_hard = start + 1, has_hard or text[start] not in blanks
    return fields


def _with_home(word: Word) -> Word:
    """Replace a tilde that starts the word, or follows the `=` of `name=~/x`."""
    if not word or word[0][0] != TEXT or word[0][2] or "~" not in word[0][1]:
        return word
    before, _, after = word[0][1].partition("~")
    if before and not (before.endswith("=") and before[:-1].isidentifier()):
        return word
    user, slash, rest = after.partition("/")
    variable = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user)
    if variable:
        home: Part = (PARAMETER, (variable, "", [], None), True, "~" + user)
    elif user.replace("-", "_").isidentifier():
        home = (TEXT, "/root" if user == "root" else "/home/" + user, True, "")
    else:
        return word
    return [(TEXT, before, True, ""), home, (TEXT, slash + rest, True, ""), *word[1:]]
