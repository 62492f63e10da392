"""Rules that hold for some paths only, in each form of front matter."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
MAX_GLOBS = 200


class PathRule(NamedTuple):
    name: str
    paths: tuple[str, ...]
    text: str


def _comma_separated(globs: tuple[str, ...]) -> str:
    """Such forms are split at every comma, so `{a,b}` is written out."""
    done: list[str] = []
    waiting = list(globs)
    while waiting:
        glob = waiting.pop(0)
        braces = _BRACES.search(glob)
        if braces:
            waiting[:0] = [glob[: braces.start()] + choice + glob[braces.end() :] for choice in braces[1].split(",")]
        elif "," in glob:
            raise ValueError("its list of paths cannot hold a comma")
        else:
            done.append(glob)
        if len(done) + len(waiting) > MAX_GLOBS:
            raise ValueError(f"the paths expand to more than the limit of {MAX_GLOBS}")
    return ",".join(done)


def render_path_rule(rule: PathRule, form: str) -> str:
    """The rule's file. `form` is paths, applyTo, mdc or trigger. Raises ValueError where it cannot hold the paths."""
    if form == "paths":
        front = "paths:\n" + "".join(f"  - {json.dumps(glob, ensure_ascii=False)}\n" for glob in rule.paths)
    elif form == "mdc":  # not YAML: quotes would become part of the glob
        front = f"globs: {_comma_separated(rule.paths)}\nalwaysApply: false\n"
    else:
        quoted = json.dumps(_comma_separated(rule.paths), ensure_ascii=False)
        front = f"applyTo: {quoted}\n" if form == "applyTo" else f"trigger: glob\nglobs: {quoted}\n"
    return f"---\n{front}---\n{rule.text}\n"


def is_scoped(text: str) -> bool:
    """Whether a rule file's front matter makes it apply only sometimes."""
    front = re.match(r"---\r?\n(.*?)^---", text, re.S | re.M)
    if not front or re.search(
        r"""^(alwaysApply: *true|trigger: *always_on|applyTo: *["']?\*\*["']?\s*$)""", front[1], re.M
    ):
        return False
    return bool(re.search(r"^(paths|applyTo|globs|trigger|alwaysApply):", front[1], re.M))
