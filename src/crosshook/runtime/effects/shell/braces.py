"""Brace expansion: `{a,b}` and `{1..3}`."""

from __future__ import annotations

from crosshook.runtime.effects.shell.scanner import TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crosshook.runtime.effects.shell.scanner import Part, Word

MAX_RANGE = 256  # a longer range gives only its two ends

_OPEN, _COMMA, _CLOSE = ((TEXT, character, False, "") for character in "{,}")


def expand_braces(word: Word, spend: Callable[[int], None]) -> tuple[list[Word], bool]:
    """The words that `word` stands for, and whether a range was cut short. `spend` raises when it costs too much."""
    is_cut = False
    done: list[Word] = []
    waiting = [_atoms(word)]
    while waiting:
        atoms = waiting.pop()
        group = _first_group(atoms)
        if group is None:
            done.append(_merged(atoms))
            continue
        start, end, choices = group
        is_cut = is_cut or (end - start == 2 and _range(atoms[start + 1])[1])
        spend(8 * len(atoms) * len(choices))
        waiting += [atoms[:start] + choice + atoms[end + 1 :] for choice in reversed(choices)]
    return done, is_cut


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
            expands = len(marks) > 2 or (index - marks[0] == 2 and _range(atoms[index - 1])[0])
            if expands and (not best or marks[0] < best[0]):
                best = marks
    if not best:
        return None
    if len(best) == 2:
        return best[0], best[1], [[(TEXT, item, True, "")] for item in _range(atoms[best[0] + 1])[0]]
    return best[0], best[-1], [atoms[left + 1 : right] for left, right in zip(best, best[1:])]


def _range(part: Part) -> tuple[list[str], bool]:
    bounds = part[1].split("..") if part[0] == TEXT and not part[2] and len(part[1]) < 40 else []
    if len(bounds) not in (2, 3):
        return [], False
    letters = all(len(bound) == 1 and bound.isalpha() for bound in bounds[:2])
    try:
        first, last = (ord(bound) if letters else int(bound) for bound in bounds[:2])
        step = abs(int(bounds[2])) or 1 if len(bounds) == 3 else 1
    except ValueError:
        return [], False
    if abs(last - first) // step >= MAX_RANGE:
        return bounds[:2], True
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    width = max(map(len, bounds[:2])) if any(bound[0] == "0" and bound != "0" for bound in bounds[:2]) else 0
    return [chr(number) if letters else str(number).zfill(width) for number in numbers], False
