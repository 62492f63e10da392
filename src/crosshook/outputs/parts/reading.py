"""The `[[skill]]`, `[[command]]`, `[[subagent]]` and `[[mcp]]` tables, with their files read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import agent, select
from crosshook.config import Config, resolve
from crosshook.config.hooks import ALL, names
from crosshook.config.model import PACK
from crosshook.config.sources import Sources, fixed_part, is_glob
from crosshook.editing import value_at
from crosshook.outputs.parts.files import form_of, inside, owner_of, sweep
from crosshook.outputs.parts.model import NOUNS, USUAL_AGENT, Part, Prompt, Skill, SourceFile
from crosshook.outputs.parts.prompt_files import MAX_DESCRIPTION, inline_prompt, plugin_folder, prompt_in
from crosshook.outputs.parts.prompts import with_front_matter
from crosshook.outputs.parts.server_entries import server_of, travelling
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.errors import CrosshookError, Refusal

_Reader = Callable[[], Part]


def parts_of(config: Config, notes: list[str] | None = None, findings: list[str] | None = None) -> list[Part]:
    """`notes` is told of files that were left out. So is `findings`, of one that a table names outright;
    without `findings`, that is an error.
    """
    found: dict[str, Part] = {}
    told = [] if notes is None else notes
    for layer in (layer for layer in resolve(config).layers if layer.config.data.keys() & NOUNS.keys()):
        for part in _parts_in(layer.config, told, findings):
            source = None if layer.kind == PACK else part.source  # no agent reads it there
            if _said(found.setdefault(str(part).lower(), replace(part, source=source))) != _said(part):
                raise CrosshookError(f"{layer.shown}: another layer already has a {part}; rename one of them")
    return list(found.values())


def _parts_in(config: Config, told: list[str], findings: list[str] | None) -> list[Part]:
    found: dict[str, Part] = {}
    sources = Sources(config.scope)
    for kind in NOUNS:
        for index, table in enumerate(config.data.get(kind, ())):
            agents = tuple(select(config.agents_at((kind, index), table)))
            named = names(table.get("agents", ()), (*agent_ids(), ALL), "agent")
            common: dict[str, Any] = {"kind": kind, "agents": agents, "named": named}
            with config.blaming((kind, index)):
                for part in _parts(sources, table, common, told, findings):
                    first = found.setdefault(str(part).lower(), part)
                    if first is not part and not (first.found or part.found):
                        raise CrosshookError(f"there is already a {part}")
                    if first is not part and first.source and part.source and _said(first) != _said(part):
                        ours, other = (config.scope.shown(path) for path in (first.source, part.source))
                        told.append(
                            f"The {part} differs between {ours} and {other}. Agents with neither get the first."
                        )
    return list(found.values())


def _said(part: Part) -> object:
    if isinstance(part, Skill):
        return part.files
    return [getattr(part, key, None) for key in ("text", "argv", "url", "env", "headers")]


def checked_name(name: str, what: str) -> str:
    """The rule that fits every vendor's."""
    if len(name) > 64 or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise CrosshookError(
            f'"{name}" cannot name a {what}: agents take up to 64 lower-case letters, digits and single inner hyphens'
        )
    return name


def _parts(
    sources: Sources, table: dict[str, Any], common: dict[str, Any], notes: list[str], findings: list[str] | None
) -> Iterator[Part]:
    """A fault in crosshook.toml is an error. A fault in one of the files that it names costs only that file."""
    kind = common["kind"]
    key = "path" if kind == "skill" else "file"
    if kind == "mcp" and key not in table:
        changes: list[str] = []
        yield replace(server_of(table, common, changes), changes=tuple(changes))
        return
    if kind != "mcp" and (key in table) == ("text" in table):
        raise CrosshookError(f'a {kind} needs "text" or "{key}", and not both')
    if kind != "mcp" and "name" in table:
        checked_name(table["name"].replace("_", "x") if kind == "command" else table["name"], kind)
    if key not in table:
        prompt = inline_prompt(table, common)
        yield _skill(prompt, {}) if kind == "skill" else prompt
        return
    many = kind == "mcp" or is_glob(table[key])
    if many and (stray := next((each for each in table if each not in (key, "agents")), None)):
        raise CrosshookError(f'"{stray}" is for one {NOUNS[kind]}, and {table[key]} may hold several')
    readers = _servers(sources, table[key], common) if kind == "mcp" else _files(sources, table, common, notes)
    for what, read in readers:
        try:
            yield replace(read(), found=many)
        except CrosshookError as error:
            why = error.fault if isinstance(error, Refusal) else str(error)
            if not many and findings is None:
                raise CrosshookError(f"{what}: {why}") from None
            (notes if many or findings is None else findings).append(f"{what} is not copied: {why}.")


def _files(
    sources: Sources, table: dict[str, Any], common: dict[str, Any], notes: list[str]
) -> Iterator[tuple[str, _Reader]]:
    root, is_skill = sources.root, common["kind"] == "skill"
    given = table["path"].removesuffix("SKILL.md").rstrip("/") or "." if is_skill else table["file"]
    if is_skill and not is_glob(given) and inside(root, given) == root:
        raise CrosshookError("a skill needs a folder of its own")
    pattern = f"{given}/SKILL.md" if is_skill else given
    base = root / fixed_part(pattern) if is_glob(pattern) else None

    def read(path: Path) -> Part:
        prompt = prompt_in(root, path, table, common, base)
        if not is_skill:
            return prompt
        swept = {
            root / name: file for name, file in sweep(root, path.parent.relative_to(root).as_posix(), notes).items()
        }
        kept = {at: file for at, file in swept.items() if base is None or not sources.is_personal(at)}
        return _skill(prompt, {at.relative_to(path.parent).as_posix(): file for at, file in kept.items()})

    for path in sources.matching(pattern) if base else [inside(root, pattern)]:
        yield path.relative_to(root).as_posix(), partial(read, path)


def _skill(main: Prompt, files: dict[str, SourceFile]) -> Skill:
    changes = [f"the description is cut to {MAX_DESCRIPTION} characters"] * (len(main.description) > MAX_DESCRIPTION)
    front = {"name": main.name, "description": main.description[:MAX_DESCRIPTION], **main.front_matter}
    files["SKILL.md"] = SourceFile(with_front_matter(front, main.text).encode())
    shared = {key: getattr(main, key) for key in ("kind", "name", "agents", "named", "owner", "limits")}
    return Skill(**shared, source=main.source and main.source.parent, files=files, changes=tuple(changes))


def _servers(sources: Sources, name: str, common: dict[str, Any]) -> Iterator[tuple[str, _Reader]]:
    path = inside(sources.root, name)
    owner = owner_of("mcp", name)
    form, data = form_of(agent(owner or USUAL_AGENT), "mcp"), sources.theirs.data_of(path)
    plugin = plugin_folder(sources.root, path)
    held = value_at(data, [form["key"]]) or (data if plugin and path.name == ".mcp.json" else {})

    def rooted(value: Any) -> Any:
        if isinstance(value, dict | list):
            return {k: rooted(v) for k, v in value.items()} if isinstance(value, dict) else list(map(rooted, value))
        moved = plugin and isinstance(value, str)
        return value.replace("${CLAUDE_PLUGIN_ROOT}", f"${{workspaceFolder}}/{plugin}") if moved else value

    def read(server: str) -> Part:
        changes: list[str] = []
        found = travelling(server, rooted(held[server]), form, common, changes)
        return replace(found, source=path, owner=owner, changes=tuple(changes))

    for server in held if isinstance(held, dict) and held.keys() != {form["key"]} else ():
        yield f'The MCP server "{server}" of {name}', partial(read, server)
