"""What `[` and `[[` say of the two branches after them."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import is_a_count, is_known, placeholders, resolve
from crosshook.runtime.effects.shell.parameters import key_of
from crosshook.runtime.matching.globs import is_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander
    from crosshook.runtime.effects.shell.scope import Scope

_ORDERS = {"-eq": "=", "-ne": "<>", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}
_NEED_A_NAME = ("-n", "-d", "-e", "-f", "-s", "-x", "-r", "-w")


def decide(words: list[str], scope: Scope, expander: Expander) -> None:
    negated = len(words) > 1 and words[0] == "!"
    words = words[negated:]
    if len(words) == 1 or (len(words) == 2 and words[0] == "-z"):
        words, negated = ["-n", words[-1]], negated != (len(words) == 2)
    holds = _holds(words, scope)
    ok = failed = scope.state
    if holds is not None:
        ok, failed = (ok, failed.ended()) if holds else (ok.ended(), failed)
    elif len(words) == 2 and words[0] in _NEED_A_NAME:
        if expander.may_be_empty(words[1], scope) and placeholders(words[1]) == words[1:]:
            scope.note(("filled", key_of(words[1])))
        if words[0] == "-d":
            scope.note(resolve(words[1], scope.cwd, scope.windows))
        ok, failed = scope.state, scope.state.but(facts=failed.facts)
    scope.state, scope.failed = (failed, ok) if negated else (ok, failed)


def _holds(words: list[str], scope: Scope) -> bool | None:
    """None unless the line itself tells. A path, and a variable that the shell starts with, are only our estimate."""
    if any(
        not is_known(word) or is_glob(word) or word.startswith("/") or word in scope.given.values() for word in words
    ):
        return None
    if len(words) == 2 and words[0] in _NEED_A_NAME:
        return bool(words[1]) if words[0] == "-n" or not words[1] else None
    if len(words) != 3:
        return None
    left, operator, right = words
    if operator in ("=", "==", "!=") and "(" not in right:
        return (left == right) != (operator == "!=")
    if operator in _ORDERS and is_a_count(left) and is_a_count(right):
        return "=><"[(int(left) > int(right)) - (int(left) < int(right))] in _ORDERS[operator]
    return None
