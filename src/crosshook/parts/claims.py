"""Puts the parts into each agent's own files, beside the user's."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from crosshook.config import Config, Scope
from crosshook.editing import Claim, Member, OwnedFile, identity
from crosshook.parts.model import NOUNS, Part, Prompt, Server, Skill, UnsupportedError
from crosshook.parts.prompts import render_prompt
from crosshook.parts.reading import parts_of
from crosshook.parts.servers import render_server
from crosshook.wiring import Contribution
from crosshook.wiring.agents import Agent, agent


def contribute(config: Config) -> Contribution:
    """An agent that cannot take a part is a finding if it was named, and a note if `all` reached it."""
    result = Contribution(claims=[], notes=[], findings=[])
    for part in parts_of(config, result.notes):
        missed: dict[tuple[bool, str], list[str]] = {}
        for agent_id in part.agents:
            try:
                result.claims.extend(_claims(part, agent(agent_id), config.scope))
            except UnsupportedError as why:
                missed.setdefault((agent_id in part.named, str(why)), []).append(agent_id)
        for (named, reason), agents in missed.items():
            (result.findings if named else result.notes).append(f"The {part} skips {', '.join(agents)}: {reason}.")
    return result


def _claims(part: Part, each: Agent, scope: Scope) -> list[Claim]:
    form = each.facts("parts").get(part.kind, {})
    path = _place(part, each, form, scope)
    if isinstance(part, Server):
        return [Member(path, (form["key"], part.name), render_server(part, form))]
    if part.source and identity(part.source) == identity(path):
        return []  # the user's original, which must never become ours to remove
    if isinstance(part, Skill):
        return [OwnedFile(path / name, file.data, file.executable) for name, file in part.files.items()]
    assert isinstance(part, Prompt)
    return [OwnedFile(path, render_prompt(part, form))]


def _place(part: Part, each: Agent, form: dict[str, Any], scope: Scope) -> Path:
    given = form.get("user" if scope.user else "project")
    if given is None:
        only_home = "user" in form
        raise UnsupportedError(
            "read only from the home folder, with --user" if only_home else f"no place for {NOUNS[part.kind]}s is known"
        )
    names = [name.replace("{name}", part.name) for name in ([given] if isinstance(given, str) else given)]
    paths = [each.home_path(name) if scope.user else scope.root / name for name in names]
    return next(filter(os.path.lexists, paths), paths[-1])
