"""The `[instructions]` table, with its files read."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.adapters.registry import select
from crosshook.config import Config, resolve
from crosshook.config.checking import Route
from crosshook.config.hooks import as_list
from crosshook.config.model import FOLDER, PROJECT, USER
from crosshook.editing import read_text, split_block
from crosshook.outputs.instructions.path_rules import PathRule, add_rule_files


class Instructions(NamedTuple):
    """`file` is where `text` came from, if from a file."""

    text: str
    agents: tuple[str, ...]
    rules: tuple[PathRule, ...] = ()
    file: Path | None = None
    notes: tuple[str, ...] = ()  # of rule files that stay with their own agent


def instructions_of(config: Config) -> Instructions:
    """Those of all its layers. A package's text becomes a rule for that package's paths."""
    layers = [layer for layer in resolve(config).layers if "instructions" in layer.config.data]
    if all(layer.kind in (PROJECT, USER) for layer in layers):
        return _instructions_in(config)
    said = [(layer, _instructions_in(layer.config)) for layer in layers]
    rules: list[PathRule] = []
    for layer, each in said:
        prefix = "".join(f"{word}-" for word in re.findall(r"[a-z0-9]+", layer.name.partition(" ")[2].lower()))
        if layer.kind == FOLDER and each.text:
            rules.append(PathRule(f"{prefix}package", (f"{layer.folder}/**",), each.text))
        rules += [rule._replace(name=f"{prefix}{rule.name}") for rule in each.rules]
    return Instructions(
        "\n\n".join(dict.fromkeys(each.text for layer, each in said if each.text and layer.kind != FOLDER)),
        tuple(dict.fromkeys(agent for _, each in said for agent in each.agents)),
        tuple(rules),
        notes=tuple(note for _, each in said for note in each.notes),
    )


def _instructions_in(config: Config) -> Instructions:
    route, table = ("instructions",), config.data.get("instructions", {})
    rules: dict[str, PathRule] = {}
    notes: list[str] = []
    for index, rule in enumerate(table.get("rule", ())):
        at = (*route, "rule", index)
        if "paths" not in rule:
            if rule.keys() != {"file"}:
                raise config.error(
                    at, 'a rule needs "paths", unless it has only a "file" whose front matter gives them'
                )
            with config.blaming((*at, "file")):
                add_rule_files(config.scope, rule["file"], rules, notes)
            continue
        paths = tuple(as_list(rule["paths"]))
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
    return Instructions(text, tuple(select(config.agents_at(route, table))), tuple(rules.values()), file, tuple(notes))


def tidy(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip("\n").rstrip()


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
