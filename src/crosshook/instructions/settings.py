"""The `[instructions]` table, with its files read."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.config import Config
from crosshook.config.checking import Route
from crosshook.editing import read_text, split_block
from crosshook.instructions.scoped import PathRule
from crosshook.wiring.agents import listed_at


class Instructions(NamedTuple):
    """`file` is where `text` came from, if from a file."""

    text: str
    agents: tuple[str, ...]
    rules: tuple[PathRule, ...] = ()
    file: Path | None = None


def instructions_of(config: Config) -> Instructions:
    route, table = ("instructions",), config.data.get("instructions", {})
    rules: dict[str, PathRule] = {}
    for index, rule in enumerate(table.get("rule", ())):
        at = (*route, "rule", index)
        paths = tuple([rule["paths"]] if isinstance(rule["paths"], str) else rule["paths"])
        if not all(glob.strip() and glob.isprintable() for glob in paths):
            raise config.error((*at, "paths"), "a path is empty, or holds a line break")
        text = _text(config, at, rule)[0]
        if not text:
            raise config.error(at, 'a rule needs "text" or "file"')
        name = rule.get("name") or "-".join(re.findall(r"[a-z0-9]+", paths[0].lower()))[:40] or "all"
        if name.lower() in rules and "name" in rule:
            raise config.error((*at, "name"), f'two rules are named "{name}"')
        while name.lower() in rules:
            name = f"{name}-{index + 1}"
        rules[name.lower()] = PathRule(name, tuple(glob.removeprefix("./") for glob in paths), text)
    text, file = _text(config, route, table)
    return Instructions(text, tuple(listed_at(config, route, table)), tuple(rules.values()), file)


def tidy(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).lstrip("\ufeff").strip("\n").rstrip()


def _text(config: Config, route: Route, table: dict[str, Any]) -> tuple[str, Path | None]:
    if "file" not in table:
        return tidy(table.get("text", "")), None
    at, scope = (*route, "file"), config.scope
    if "text" in table:
        raise config.error(at, 'give "text" or "file", not both')
    if not table["file"].isprintable():
        raise config.error(at, "this is no file name")
    path = scope.root / Path(table["file"]).expanduser()
    # A cloned crosshook.toml must not be able to copy a private file into the repo.
    if not scope.user and not path.resolve().is_relative_to(scope.root):
        raise config.error(at, f"{table['file']} lies outside the project")
    source = read_text(path)
    if source is None:
        raise config.error(at, f"{table['file']} does not exist")
    return tidy(split_block(source.text, path)[0]), path
