"""Assignments: alone, in front of a command, and as the arguments of `export` or `local`."""

from __future__ import annotations

from crosshook.runtime.effects.shell.functions import make_local
from crosshook.runtime.effects.shell.parser import assigned_name
from crosshook.runtime.effects.shell.scanner import ARRAY, TEXT
from crosshook.runtime.effects.shell.scope import either

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander
    from crosshook.runtime.effects.shell.scanner import Word
    from crosshook.runtime.effects.shell.scope import Scope


class Assignment:
    """`text` is the value as it is given, and `elements` all that the variable then holds."""

    def __init__(self, word: Word, scope: Scope, expander: Expander) -> None:
        self.name = name = assigned_name(word) or ""
        left, value = _halves(word)
        if "[" in left[0][1]:
            expander.string(left, scope)
        earlier = [] if left[0][1] == name else scope.get(name) or []
        expander.spend(len(earlier) // 8)
        self._in_order = "[" not in left[0][1] and (not earlier or scope.knows(("in order", name)))
        if word[-1][0] == ARRAY:
            keyed = [each[0][0] == TEXT and each[0][1].startswith("[") and _has_key(each) for each in word[-1][1]]
            elements = [_halves(each)[1] if has_key else each for each, has_key in zip(word[-1][1], keyed)]
            values = [field for each in elements for field in expander.fields(each, scope)]
            self._in_order &= not any(keyed)
        else:
            values = [expander.string(value, scope)]
            if left[0][1] == name + "+":
                earlier, values = [], ["".join(earlier[:1] + values)]
                expander.spend(len(values[0]) // 64)
        self.text, self.elements = " ".join(values), earlier + values

    def make(self, scope: Scope) -> None:
        scope.set(self.name, self.elements)
        if self._in_order != scope.knows(("in order", self.name)):
            (scope.note if self._in_order else scope.doubt)(("in order", self.name))


def _has_key(word: Word) -> bool:
    return any(kind == TEXT and not quoted and "]=" in text for kind, text, quoted, _ in word)


def _halves(word: Word) -> tuple[Word, Word]:
    at = next((at for at, (kind, text, quoted, _) in enumerate(word) if kind == TEXT and not quoted and "=" in text), 0)
    left, _, right = word[at][1].partition("=")
    return [*word[:at], (TEXT, left, False, "")], [(TEXT, right, False, ""), *word[at + 1 :]]


def declare(argv: list[str], assignments: list[Assignment], scope: Scope) -> None:
    """The shell works out all the values before it assigns any."""
    flags = "".join(word for word in argv[1:] if word.startswith("-"))
    bare = [word for word in argv[1:] if word.isidentifier()]
    is_local = scope.call and argv[0] not in ("export", "readonly") and "g" not in flags
    for name in (*bare, *(each.name for each in assignments)):
        if is_local:
            is_new = not scope.knows((scope.call, name))
            make_local(name, scope)
            scope.set(name, []) if is_new else None
        if argv[0] == "export" or "x" in flags:
            (scope.doubt if "n" in flags else scope.note)(("exported", name))
    before = scope.state
    for each in assignments:
        each.make(scope)
    if argv[0] == "local" and not scope.call:  # which bash refuses, and zsh does not
        scope.state = either(scope.state, before)
    for name, _, value in (word.partition("=") for word in argv[1:]):  # as in `export "A=b"`
        if name.isidentifier() and name not in (*bare, *(each.name for each in assignments)):
            scope.set(name, [value])
