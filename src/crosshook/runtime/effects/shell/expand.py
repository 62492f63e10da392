"""Turns words into strings: braces, tildes, variables, substitutions and field splitting. Globs stay as written."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, Walk, is_known, placeholder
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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crosshook.runtime.effects.shell.scanner import Part, Word

MAX_RANGE = 256  # a longer range gives only its two ends

_OPEN, _COMMA, _CLOSE = ((TEXT, character, False, "") for character in "{,}")


class Scope:
    """A shell's state. A subshell reads its parent's variables and keeps its own changes. Each value is a list."""

    __slots__ = ("cwd", "descriptors", "directories", "outer", "parent", "remote", "variables", "windows")

    def __init__(self, cwd: str, descriptors: dict[str, Stream], outer: Scope | None = None) -> None:
        self.cwd = cwd
        self.descriptors = descriptors
        self.outer = outer
        self.variables: dict[str, list[str]] = {}
        self.directories: list[str] = outer.directories[-32:] if outer else []
        self.parent: SimpleCommand | None = outer.parent if outer else None
        self.remote: bool = outer.remote if outer else False
        self.windows: bool = outer.windows if outer else False

    def subshell(self, stdin: Stream | None = None, stdout: Stream | None = None) -> Scope:
        descriptors = self.descriptors
        return Scope(self.cwd, {**descriptors, "0": stdin or descriptors["0"], "1": stdout or descriptors["1"]}, self)

    def get(self, name: str) -> list[str] | None:
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = scope.outer
        return scope.variables[name] if scope else None


class Expander:
    def __init__(self, size: int) -> None:
        self.walk = Walk()
        self.readers: list[tuple[list[Node], Stream]] = []  # each `>(...)`, run once its writer has
        self._characters_left = 4_000_000 + 16 * size

    def run(self, statements: list[Node], scope: Scope) -> None:
        raise NotImplementedError

    def spend(self, characters: int) -> None:
        """Bound the work, since `a=$a$a` or nested loops grow a short text without end."""
        self._characters_left -= characters
        if self._characters_left < 0:
            raise LimitError("it expands to too much text")

    def output_of(self, stream: Stream, source: str) -> str:
        """A placeholder for what flows through `stream`."""
        mark = placeholder(source, len(self.walk.origins) + 1)
        self.walk.origins[mark] = stream
        return mark

    def derived(self, source: str, text: str) -> str:
        """A placeholder for some part or form of `text`."""
        mark = self.output_of(Stream(exact=False), source)
        self.walk.derived[mark] = text
        return mark

    def string(self, word: Word, scope: Scope) -> str:
        """A word's value where the shell does not split it: an assignment, a heredoc."""
        return "".join([" ".join(self._values(part, scope)) for part in _with_home(word)])

    def fields(self, word: Word, scope: Scope) -> list[str]:
        if len(word) == 1 and word[0][0] == TEXT and "{" not in word[0][1] and "~" not in word[0][1]:
            self.spend(len(word[0][1]) + 1)
            return [word[0][1]]
        words = [word]
        if any(kind == TEXT and not quoted and "{" in value for kind, value, quoted, _ in word):
            words = expand_braces(word, self.spend)
        return [field for each in words for field in self._split(_with_home(each), scope)]

    def _split(self, word: Word, scope: Scope) -> list[str]:
        fields: list[list[str]] = [[]]
        for part in word:
            values = self._values(part, scope)
            if part[0] == TEXT or part[2]:
                pieces = [[value] for value in values]
            else:
                text = " ".join(values)
                pieces = [[]] * text[:1].isspace() + [[value] for value in text.split()]
                pieces += [[]] * text[-1:].isspace()
            if pieces:
                fields[-1] += pieces[0]
                fields += [list(piece) for piece in pieces[1:]]
            elif part[3] in ("$@", "${@}") and not any(fields[-1]) and len(word) == 3:
                return []  # "$@" with no arguments is no field at all
        return ["".join(field) for field in fields if field]

    def _values(self, part: Part, scope: Scope) -> list[str]:
        kind, value, _, source = part
        if kind == TEXT:
            values = [value]
        elif kind == PARAMETER:
            values = self._parameter(part, scope)
        elif kind == ARRAY:
            values = [field for word in value for field in self.fields(word, scope)]
        elif kind == COMPUTED:
            self.string(value, scope)
            values = [self.derived(source, _shown_by(source, scope))]
        else:
            values = [self._substitute(part, scope)]
        self.spend(sum(map(len, values)) + len(values))
        return values

    def _substitute(self, part: Part, scope: Scope) -> str:
        kind, statements, _, source = part
        stream = Stream(mode="" if kind == COMMAND else kind[0])
        if kind in (COMMAND, READ_FROM):
            self.run(statements, scope.subshell(stdout=stream))
        else:
            self.readers.append((statements, stream))
        if kind == COMMAND and stream.exact and stream.text is not None:
            return stream.text.rstrip("\n")
        return self.output_of(stream, source)

    def _parameter(self, part: Part, scope: Scope) -> list[str]:
        name, operator, word = part[1]
        values = _lookup(name, scope)
        if not operator:
            return [placeholder(part[3])] if values is None else values
        argument = self.string(word, scope)
        action = operator.lstrip(":")
        filled = values is not None and (any(values) or operator[0] != ":")
        if action in "-=":
            if action == "=" and not filled:
                scope.variables[name] = [argument]
            return values if values and filled else [argument]
        if values is None:
            return [placeholder(part[3])]
        if action in "+?":
            return values if action == "?" else [argument if filled else ""]
        edited = _edit(" ".join(values), operator, argument)
        return [self.derived(part[3], " ".join(values)) if edited is None else edited]


def _lookup(name: str, scope: Scope) -> list[str] | None:
    if name == "PWD":
        return [scope.cwd]
    if name in ("@", "*") or name.endswith("[@]"):
        return scope.get(name[:-3] or "@")
    if name.isdigit() and name != "0" and len(name) < 4:
        arguments = scope.get("@")
        return None if arguments is None else arguments[int(name) - 1 : int(name)] or [""]
    values = scope.get(name)
    return values and values[:1]


def _shown_by(source: str, scope: Scope) -> str:
    """The value that a form such as `${name^^}` gives away. Its length or its first few characters do not count."""
    inside = source[2:-1] if source.startswith("${") else ""
    name = inside[: next((index for index, char in enumerate(inside) if not (char.isalnum() or char == "_")), None)]
    is_glimpse = inside[len(name) :] in [f":0:{count}" for count in range(1, 11)]
    return "" if is_glimpse else " ".join((scope.get(name) or [])[:64])


def _edit(value: str, operator: str, pattern: str) -> str | None:
    """`${name%pattern}` and its kin, for plain text with at most a `*` at the open end. None for any other."""
    if operator[0] == "/":
        old, _, new = pattern.partition("/")
        plain = old and is_known(value + old) and not any(character in old for character in "*?[#%")
        return value.replace(old, new, -1 if operator == "//" else 1) if plain and len(new) < 256 else None
    prefix = operator[0] == "#"
    fixed = pattern.removeprefix("*") if prefix else pattern.removesuffix("*")
    if not fixed or not is_known(value + fixed) or any(character in fixed for character in "*?["):
        return None
    if fixed == pattern or fixed not in value:
        return value.removeprefix(fixed) if prefix else value.removesuffix(fixed)
    before, _, after = value.rpartition(fixed) if operator in ("##", "%") else value.partition(fixed)
    return after if prefix else before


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
        home: Part = (PARAMETER, (variable, "", []), True, "~" + user)
    elif user.replace("-", "_").isidentifier():
        home = (TEXT, "/root" if user == "root" else "/home/" + user, True, "")
    else:
        return word
    return [(TEXT, before, True, ""), home, (TEXT, slash + rest, True, ""), *word[1:]]


def expand_braces(word: Word, spend: Callable[[int], None]) -> list[Word]:
    """The words that `word` stands for. `spend` is told the cost of each step, and raises when that is too much."""
    done: list[Word] = []
    waiting = [_atoms(word)]
    while waiting:
        atoms = waiting.pop()
        group = _first_group(atoms)
        if group is None:
            done.append(_merged(atoms))
            continue
        start, end, choices = group
        spend(8 * len(atoms) * len(choices))
        waiting += [atoms[:start] + choice + atoms[end + 1 :] for choice in reversed(choices)]
    return done


def _atoms(word: Word) -> Word:
    """The word with each unquoted brace and comma as a part of its own."""
    atoms: Word = []
    for part in word:
        if part[0] != TEXT or part[2]:
            atoms.append(part)
            continue
        spaced = part[1].replace("{", " { ").replace(",", " , ").replace("}", " } ")
        atoms += [(TEXT, piece, False, "") for piece in spaced.split(" ") if piece]
    return atoms


def _merged(atoms: Word) -> Word:
    """Join the unquoted text at the start again, where a tilde is looked for."""
    count = next((index for index, part in enumerate(atoms) if part[0] != TEXT or part[2]), len(atoms))
    return [(TEXT, "".join(part[1] for part in atoms[:count]), False, ""), *atoms[count:]] if count else atoms


def _first_group(atoms: Word) -> tuple[int, int, list[Word]] | None:
    """The leftmost pair of braces that expands, and its choices."""
    unclosed: list[list[int]] = []
    best: list[int] = []
    for index, atom in enumerate(atoms):
        if atom == _OPEN:
            unclosed.append([index])
        elif unclosed and atom == _COMMA:
            unclosed[-1].append(index)
        elif unclosed and atom == _CLOSE:
            marks = [*unclosed.pop(), index]
            expands = len(marks) > 2 or (index - marks[0] == 2 and _range(atoms[index - 1]))
            if expands and (not best or marks[0] < best[0]):
                best = marks
    if not best:
        return None
    if len(best) == 2:
        return best[0], best[1], [[(TEXT, item, True, "")] for item in _range(atoms[best[0] + 1])]
    return best[0], best[-1], [atoms[left + 1 : right] for left, right in zip(best, best[1:])]


def _range(part: Part) -> list[str]:
    bounds = part[1].split("..") if part[0] == TEXT and not part[2] and len(part[1]) < 40 else []
    if len(bounds) not in (2, 3):
        return []
    letters = all(len(bound) == 1 and bound.isalpha() for bound in bounds[:2])
    try:
        first, last = (ord(bound) if letters else int(bound) for bound in bounds[:2])
        step = abs(int(bounds[2])) or 1 if len(bounds) == 3 else 1
    except ValueError:
        return []
    if abs(last - first) // step >= MAX_RANGE:
        return bounds[:2]
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    width = max(map(len, bounds[:2])) if any(bound[0] == "0" and bound != "0" for bound in bounds[:2]) else 0
    return [chr(number) if letters else str(number).zfill(width) for number in numbers]
