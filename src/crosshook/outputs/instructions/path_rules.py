"""Instructions for some paths only, written in and read from each agent's form of front matter."""

import json
import re
from typing import Any, NamedTuple

from crosshook.config import Scope
from crosshook.config.sources import Sources, fixed_part, is_glob
from crosshook.editing import decode
from crosshook.editing.front_matter import split_front_matter, words_in
from crosshook.runtime.errors import CrosshookError, Refusal

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
MAX_GLOBS = 200
EVERY_PATH = ("**",)


class PathRule(NamedTuple):
    name: str
    paths: tuple[str, ...]
    text: str
    source: str = "crosshook.toml"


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


def body_of(text: str) -> str:
    return split_front_matter(text)[1].strip()


def add_rule_files(scope: Scope, pattern: str, rules: dict[str, PathRule], notes: list[str]) -> None:
    """What several files say alike becomes one rule."""
    sources = Sources(scope)
    found = [path for path in sources.matching(pattern) if not path.name.startswith("crosshook")]
    if not found and not is_glob(pattern):
        raise CrosshookError(f"{pattern} does not exist, or git ignores it")
    for path in found:
        try:
            front, text = split_front_matter(decode(sources.theirs.bytes_of(path) or b"", path).text)
            paths = _paths(front, path.suffix == ".mdc" or path.name.endswith(".instructions.md"))
        except CrosshookError as error:
            notes.append(f"{scope.shown(path)} is not copied: {error.fault if isinstance(error, Refusal) else error}.")
            continue
        below = path.relative_to(scope.root / fixed_part(pattern)).as_posix() if is_glob(pattern) else path.name
        name = "-".join(re.findall(r"[a-z0-9]+", re.sub(r"(\.instructions)?\.\w+$", "", below.lower())))[:60] or "rule"
        if text.strip() and all((paths, text.strip()) != (rule.paths, rule.text) for rule in rules.values()):
            while name in rules:
                name += "-2"
            rules[name] = PathRule(name, paths, text.strip(), scope.shown(path))


def _paths(front: dict[str, Any], off_by_default: bool) -> tuple[str, ...]:
    if str(front.get("alwaysApply")).lower() == "true" or front.get("trigger") == "always_on":
        return EVERY_PATH
    given = front.get("paths") or front.get("globs") or front.get("applyTo")
    paths = tuple(glob.removeprefix("./") for glob in words_in(given.strip("[]") if isinstance(given, str) else given))
    if front.get("trigger", "glob") != "glob" or (not paths and (off_by_default or "alwaysApply" in front)):
        raise CrosshookError("it applies only when a person or the model picks it")
    if not all(glob.isprintable() for glob in paths):
        raise CrosshookError("one of its paths holds a line break")
    return EVERY_PATH if not paths or {"**", "**/*"} & set(paths) else paths
