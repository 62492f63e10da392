"""Reads a command, a subagent or a SKILL.md as its own agent would."""

import re
import unicodedata
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import agent
from crosshook.editing import decode, parse_data
from crosshook.editing.front_matter import split_front_matter
from crosshook.outputs.parts.files import form_of, owner_of, read_file
from crosshook.outputs.parts.limits import limits_in
from crosshook.outputs.parts.model import USUAL_AGENT, Prompt
from crosshook.outputs.parts.prompts import to_usual
from crosshook.runtime.errors import CrosshookError

MAX_DESCRIPTION = 1024
PLUGIN_MARK = ".claude-plugin"


def inline_prompt(table: dict[str, Any], common: dict[str, Any]) -> Prompt:
    kind, text = common["kind"], table["text"].replace("\r\n", "\n").strip()
    if not table.get("name"):
        raise CrosshookError(f'a {kind} needs a "name"')
    if not text:
        raise CrosshookError(f'{kind} "{table["name"]}" has no text')
    description = table.get("description", "").strip() or (_first_line(text) if kind == "command" else "")
    if not description:
        raise CrosshookError(f'{kind} "{table["name"]}" needs a "description"')
    return Prompt(**common, name=table["name"], description=description, text=text)


def prompt_in(root: Path, path: Path, table: dict[str, Any], common: dict[str, Any], base: Path | None) -> Prompt:
    """`base` is the folder of the glob that found it, if one did."""
    kind, relative = common["kind"], path.relative_to(root).as_posix()
    owner = owner_of(kind, relative)
    form = form_of(agent(owner or USUAL_AGENT), kind)
    data = read_file(root, relative).data
    if path.suffix.lower() == ".toml":
        front = dict(parse_data(data, path))
        text = str(front.pop(form.get("body_key", "prompt"), "")).replace("\r\n", "\n")
    else:
        front, text = split_front_matter(decode(data, path).text)
    text = (to_usual(text, form) if kind == "command" else text).strip()
    if plugin := plugin_folder(root, path):
        text = text.replace("${CLAUDE_PLUGIN_ROOT}", plugin)
    if not text:
        raise CrosshookError("it has no text")
    said = table.get("description") or front.get("description")
    if not said and kind == "subagent":
        raise CrosshookError('a subagent needs a "description" in its front matter')
    return Prompt(
        **common,
        name=table.get("name") or _name(kind, path, str(front.get("name") or ""), base),
        source=path,
        owner=owner,
        limits=limits_in(front, kind, owner or USUAL_AGENT),
        description=str(said or _first_line(text)).strip(),
        text=text,
        front_matter={key: value for key, value in front.items() if key not in ("name", "description")},
    )


def plugin_folder(root: Path, path: Path) -> str | None:
    """The Claude Code plugin that holds a file, from the project's root."""
    folders = (folder for folder in path.parents if folder.is_relative_to(root))
    return next((each.relative_to(root).as_posix() for each in folders if (each / PLUGIN_MARK).is_dir()), None)


def _first_line(text: str) -> str:
    return text.splitlines()[0].lstrip("# ")[:100]


def _name(kind: str, path: Path, declared: str, base: Path | None) -> str:
    """One that the strictest agent takes. Among many commands, a subfolder is part of it."""
    own = path.parent.name if kind == "skill" else re.sub(r"(\.prompt|\.agent)?\.\w+$", "", path.name)
    if base and kind == "command":
        choices = ["-".join([*path.parent.relative_to(base).parts, own])]
    else:
        choices = [declared, own] if kind == "subagent" or _slug(declared, kind) == declared else [own, declared]
    name = next(filter(None, (_slug(choice, kind) for choice in choices)), None)
    if not name:
        raise CrosshookError("its name has no letter or digit that every agent takes")
    return name


def _slug(name: str, kind: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9_]+" if kind == "command" else r"[a-z0-9]+", plain))[:64].strip("-")
