"""Reads agents' own rule files, whose front matter says when they apply."""

from __future__ import annotations

import re
from typing import Any

from crosshook.config import Scope
from crosshook.config.sources import Sources, fixed_part, is_glob
from crosshook.editing import decode
from crosshook.editing.front_matter import split_front_matter, words_in
from crosshook.errors import CrosshookError, Refusal
from crosshook.features.instructions.scoped import PathRule

EVERY_PATH = ("**",)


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
            rules[name] = PathRule(name, paths, text.strip())


def _paths(front: dict[str, Any], off_by_default: bool) -> tuple[str, ...]:
    if str(front.get("alwaysApply")).lower() == "true" or front.get("trigger") == "always_on":
        return EVERY_PATH
    given = front.get("paths") or front.get("globs") or front.get("applyTo")
    paths = tuple(glob.removeprefix("./") for glob in words_in(given.strip("[]") if isinstance(given, str) else given))
    if front.get("trigger", "glob") != "glob" or (not paths and (off_by_default or "alwaysApply" in front)):
        raise CrosshookError("it applies only when a person or the model picks it")
    if not all(glob.isprintable() for glob in paths):
        raise CrosshookError("one of its paths holds a line break")
    return paths or EVERY_PATH
