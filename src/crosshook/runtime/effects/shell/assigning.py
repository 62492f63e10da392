"""Assignments: alone, in front of a command, and as the arguments of `export` or `local`."""

from __future__ import annotations

from crosshook.runtime.effects.shell.functions import make_local
from crosshook.runtime.effects.shell.parser import assigned_name
from crosshook.runtime.effects.shell.scanner import ARRAY, TEXT
from crosshook.runtime.effects.shell.scope import KEYS, either

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander
    from crosshook.runtime.effects.shell.scanner import Word
    from crosshook.runtime.effects.shell.scope import Scope

_MAX_PLACES = 8


class Assignment:
    """`text` is the value as it is given, and `elements` all that the variable then holds."""

    def __init__(self, word: Word, scope: Scope, expander: Expander) -> None:
        self.name = name = assigned_name(word) or ""
        left, value = _halves(word)
        key = expander.string(left, scope).partition("[")[2].rpartition("]")[0] if "[" in left[0][1] else None
        self._keys = [] if key is None else [*(scope.get(name + KEYS) or ()), key]
        earlier = [] if left[0][1] == name else scope.get(name) or []
        expander.spend(len(earlier) // 8)
        self._in_order = "[" not in left[0][1] and (not earlier or scope.knows(("in order", name)))
        if word[-1][0] == ARRAY:
            keyed = [each[0][0] == TEXT and each[0][1].startswith("[") and _has_key(each) for each in word[-1][1]]
            elements = [_halves(each)[1] if has_key else each for each, has_key in zip(word[-1][1], keyed)]
            values = [field for each in elements for field in expander.fields(each, scope)]
            self._in_order &= not any(keyed)
            halves = (_halves(each)[0] for each, has_key in zip(word[-1][1], keyed) if has_key)
            self._keys = [expander.string(each, scope)[1:-1] for each in halves]
            self._keys += (scope.get(name + KEYS) or []) if self._keys and earlier else []
        else:
            values = [expander.string(value, scope)]
            if left[0][1] == name + "+":
                earlier, values = [], ["".join(earlier[:1] + values)]
                expander.spend(len(values[0]) // 64)
        self.text, self.elements = " ".join(values), earlier + values
        if key is not None and earlier and scope.knows(("in order", name)) and (at := _place(key, earlier, scope)) >= 0:
            joined = earlier[at : at + 1] * left[-1][1].endswith("+")
            self.elements = [*earlier[:at], "".join(joined + values), *earlier[at + 1 :]]
            self._in_order, self._keys = True, []

    def make(self, scope: Scope) -> None:
        scope.set(self.name, self.elements)
        if self._keys:
            scope.set(self.name + KEYS, self._keys)
        if self._in_order != scope.knows(("in order", self.name)):
            (scope.note if self._in_order else scope.doubt)(("in order", self.name))


def _place(key: str, elements: list[str], scope: Scope) -> int:
    """Of the element that is assigned to, which may be the next one; -1 for one further on."""
    key = "".join(scope.get(key) or [key]) if key.isidentifier() else key
    if key.removeprefix("-").isdigit() and key.isascii() and len(key) < 9:
        at = int(key) + len(elements) * key.startswith("-")
        return at if 0 <= at <= len(elements) else -1
    return scope.choices.among([-1, *range(min(len(elements), _MAX_PLACES))])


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
