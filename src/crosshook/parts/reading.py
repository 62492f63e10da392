"""The `[[skill]]`, `[[command]]`, `[[subagent]]` and `[[mcp]]` tables, with their files read."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from crosshook.config import Config
from crosshook.config.hooks import ALL, names
from crosshook.editing import decode, parse_data
from crosshook.errors import CrosshookError
from crosshook.parts.files import inside, read_file, refuse_key, sweep
from crosshook.parts.model import NOUNS, Part, Prompt, Server, Skill, SourceFile
from crosshook.parts.prompts import with_front_matter
from crosshook.parts.servers import REFERENCE
from crosshook.runtime.dialect import agent_ids
from crosshook.wiring.agents import listed_at

MAX_DESCRIPTION = 1024


def parts_of(config: Config, notes: list[str] | None = None) -> list[Part]:
    """`notes` is told of files that were left out."""
    found: dict[str, Part] = {}
    root = config.scope.root
    for kind in NOUNS:
        for index, table in enumerate(config.data.get(kind, ())):
            agents = tuple(listed_at(config, (kind, index), table))
            named = names(table.get("agents", ()), (*agent_ids(), ALL), "agent")
            common: dict[str, Any] = {"kind": kind, "agents": agents, "named": named}
            with config.blaming((kind, index)):
                if kind == "mcp":
                    part: Part = _server(table, common)
                elif kind == "skill":
                    part = _skill(root, table, common, [] if notes is None else notes)
                else:
                    part = _prompt(root, table, common, "file", table.get("file"))
                if found.setdefault(str(part).lower(), part) is not part:
                    raise CrosshookError(f"there is already a {part}")
    return list(found.values())


def checked_name(name: str, what: str) -> str:
    """The rule that fits every vendor's."""
    if len(name) > 64 or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise CrosshookError(
            f'"{name}" cannot name a {what}: agents take up to 64 lower-case letters, digits and single inner hyphens'
        )
    return name


def _prompt(root: Path, table: dict[str, Any], common: dict[str, Any], key: str, file: str | None) -> Prompt:
    kind = common["kind"]
    if (file is None) == ("text" not in table):
        raise CrosshookError(f'a {kind} needs "text" or "{key}", and not both')
    source = None if file is None else inside(root, file)
    front: dict[str, Any] = {}
    text, default = table.get("text", ""), ""
    if file is not None and source:
        front, text = _split(decode(read_file(root, file).data, source).text, source)
        default = source.parent.name if kind == "skill" else source.name.partition(".")[0]
    name = str(table.get("name", front.get("name", default)))
    if not name:
        raise CrosshookError(f'a {kind} needs a "name"')
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise CrosshookError(f'{kind} "{name}" has no text')
    fallback = text.splitlines()[0].lstrip("# ")[:100] if kind == "command" else ""
    description = str(table.get("description") or front.get("description") or fallback).strip()
    if not 0 < len(description) <= MAX_DESCRIPTION:
        raise CrosshookError(f'{kind} "{name}" needs a "description", of at most {MAX_DESCRIPTION} characters')
    others = {key: value for key, value in front.items() if key not in ("name", "description")}
    return Prompt(
        **common, name=checked_name(name, kind), source=source, description=description, text=text, front_matter=others
    )


def _split(text: str, path: Path) -> tuple[dict[str, Any], str]:
    found = re.match(r"---[ \t]*\n(.*?)^---[ \t]*$", text, re.S | re.M)
    if not found:
        return {}, text
    try:
        front = parse_data(found[1].encode(), path.with_suffix(".yaml"))
    except CrosshookError:
        # Agents also read `hint: [a] [b]` and `description: Use when: x`, which are not YAML.
        lines = [re.fullmatch(r"([\w-]+):[ \t]+(.*)", line) for line in found[1].splitlines() if line.strip()]
        front = {line[1]: line[2].strip() for line in lines if line} if all(lines) else None
    if not isinstance(front, dict):
        raise CrosshookError(f"the front matter of {path.name} is not a YAML table")
    return front, text[found.end() :]


def _skill(root: Path, table: dict[str, Any], common: dict[str, Any], notes: list[str]) -> Skill:
    folder = inside(root, table["path"]) if "path" in table else None
    if folder and folder.name == "SKILL.md":
        folder = folder.parent
    prefix = folder.relative_to(root) if folder else None
    main = _prompt(root, table, common, "path", None if prefix is None else (prefix / "SKILL.md").as_posix())
    files: dict[str, SourceFile] = {}
    if prefix is not None:
        if folder == root:
            raise CrosshookError("a skill needs a folder of its own")
        swept = sweep(root, prefix.as_posix(), notes)
        files = {Path(name).relative_to(prefix).as_posix(): file for name, file in swept.items()}
    front = {"name": main.name, "description": main.description, **main.front_matter}
    files["SKILL.md"] = SourceFile(with_front_matter(front, main.text).encode())
    return Skill(**common, name=main.name, source=folder, files=files)


def _server(table: dict[str, Any], common: dict[str, Any]) -> Server:
    name = table["name"]
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise CrosshookError(f'"{name}" cannot name an MCP server: use up to 64 letters, digits, "-" and "_"')
    local = bool(table.get("command"))
    if local == bool(table.get("url")):
        raise CrosshookError('an MCP server needs "command" or "url", and not both')
    for key in ("transport", "headers") if local else ("args", "env"):
        if key in table:
            raise CrosshookError(f'"{key}" has no meaning for a server with "{"command" if local else "url"}"')
    if local and " " in table["command"] and "/" not in table["command"].split()[0]:
        raise CrosshookError('"command" is the program alone; its arguments go in "args"')
    if not local and not table["url"].startswith(("http://", "https://", "${")):
        raise CrosshookError('"url" must begin with http:// or https://')
    env, headers, url = table.get("env", {}), table.get("headers", {}), table.get("url", "")
    for key in env:
        if not (key.isascii() and key.isidentifier()):
            raise CrosshookError(f'"{key}" cannot name an environment variable')
    argv = (table["command"], *table.get("args", ())) if local else ()
    for value in (*argv, *env.values(), *headers.values(), url):
        refuse_key(value, f'MCP server "{name}"', "refer to a variable instead, as ${NAME}")
        if "${" in REFERENCE.sub("", value):
            raise CrosshookError("a reference is written ${NAME}; agents share no other form")
    transport = "stdio" if local else table.get("transport", "http")
    return Server(**common, name=name, transport=transport, argv=argv, env=env, url=url, headers=headers)
