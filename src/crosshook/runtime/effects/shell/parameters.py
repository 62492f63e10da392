"""A variable's value in each of its forms: `$name`, `${name[1]}`, `${name:-word}`, `${name%pattern}`."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import is_a_count, is_known, is_wholly_unknown, placeholder, shown
from crosshook.runtime.effects.shell.scope import FOLDER, Scope
from crosshook.runtime.matching.globs import is_glob

NUMBERS = frozenset(("$", "?", "#", "!", "RANDOM", "PPID", "BASHPID", "UID", "EUID", "SECONDS", "LINENO"))
_SEPARATE_GUESSES = 3  # in one statement. Further variables are all set, or all not, as the last of these is


def elements(name: str, subscript: str | None, scope: Scope) -> list[str] | None:
    """None if only the environment would tell."""
    if name == "PWD" and scope.pick(name) is None:
        return [scope.cwd]
    if name == "OLDPWD" and scope.pick(name) is None:
        return list(filter(None, scope.pick(FOLDER)[1:2])) or None
    if name == "#" and (counted := scope.get("@")) is not None and _is_countable(counted):
        return [str(len(counted))]
    if name in ("@", "*"):
        return scope.get("@")
    if name.isdigit() and name != "0" and len(name) < 4:
        arguments = scope.get("@")
        return arguments and arguments[int(name) - 1 : int(name)]
    values = scope.get(name)
    if not values or subscript in ("@", "*"):
        return values
    index = subscript or "0"
    if len(values) == 1 and index == "0":
        return values
    is_placed = scope.knows(("in order", name)) and _is_countable(values)
    if is_placed and is_a_count(index):
        return values[int(index) : int(index) + 1]
    return scope.choices.among([*([value] for value in dict.fromkeys(values)), []])  # it may have no such element


def _is_countable(values: list[str]) -> bool:
    return all(is_known(value) and not is_glob(value) for value in values)


def key_of(mark: str) -> str:
    """The same for `$name` and `${name}`."""
    return shown(mark).strip("${}") if mark[1:3] == "0_" else mark


def is_filled(name: str, values: list[str] | None, scope: Scope) -> bool:
    """Whether a variable is not empty. Where only running would tell, each answer is a way of its own."""
    text = placeholder("$" + name) if values is None else "".join(values)
    if not is_wholly_unknown(text):
        return bool(text)
    key, guesses = key_of(text), scope.choices.guesses
    if scope.knows(("filled", key)) or scope.knows(("empty", key)) or key in NUMBERS:
        return not scope.knows(("empty", key))
    guesses.append(scope.choices.among((False, True)) if len(guesses) < _SEPARATE_GUESSES else guesses[-1])
    scope.note(("filled" if guesses[-1] else "empty", key))
    return guesses[-1]


def edited(values: list[str], operator: str, argument: str, *, is_list: bool, first: int) -> list[str] | None:
    """None for a form that we do not work out. `first` is the number of a list's first element."""
    if operator != ":":
        each = [_edit(value, operator, argument) for value in values]
        return None if None in each else [value or "" for value in each]
    bounds = [bound.strip() for bound in argument.split(":")]
    if len(bounds) > 2 or not all(map(is_a_count, bounds)):
        return None
    start = int(bounds[0]) - first
    end = start + int(bounds[1]) if bounds[1:] else None
    if start < 0 or not all(map(is_known, values)):
        return None
    return values[start:end] if is_list else ["".join(values)[start:end]]


def shown_by(source: str, scope: Scope) -> str:
    """The value that a form such as `${name^^}` gives away. Its length or its first few characters do not count."""
    inside = source[2:-1] if source.startswith("${") else ""
    name = inside[: next((index for index, char in enumerate(inside) if not (char.isalnum() or char == "_")), None)]
    is_glimpse = inside[len(name) :] in [f":0:{count}" for count in range(1, 11)]
    return "" if is_glimpse else " ".join((scope.get(name) or [])[:64])


def note_arithmetic(expression: str, scope: Scope) -> list[str]:
    """Each variable that it may assign to becomes an unknown number. Returns their placeholders."""
    for comparison in ("==", "<=", ">=", "!="):
        expression = expression.replace(comparison, " ")
    if not any(operator in expression for operator in ("=", "++", "--")):
        return []
    words = "".join(char if char.isalnum() or char == "_" else " " for char in expression[:1000]).split()
    marks = {name: placeholder(f"$(({name}))") for name in words if name.isidentifier()}
    for name, mark in marks.items():
        scope.set(name, [mark])
    return list(marks.values())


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
