"""Where each agent keeps parts, and so whose a file is."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import Agent, every_agent
from crosshook.config import Scope
from crosshook.features.parts.model import NOUNS, USUAL_AGENT, UnsupportedError


def form_of(each: Agent, kind: str) -> dict[str, Any]:
    """The agent's table for this kind of part; empty if it has no such thing."""
    form = each.facts("parts").get(kind)
    return form if isinstance(form, dict) else {}


def place_of(kind: str, name: str, each: Agent, scope: Scope) -> Path:
    """Where we write. Raises UnsupportedError."""
    form = form_of(each, kind)
    given = form.get("user" if scope.user else "project")
    if given is None:
        only_home = "user" in form
        raise UnsupportedError(
            "read only from the home folder, with --user" if only_home else f"no place for {NOUNS[kind]}s is known"
        )
    names = [one.replace("{name}", name) for one in ([given] if isinstance(given, str) else given)]
    paths = [each.home_path(one) if scope.user else scope.root / one for one in names]
    return next(filter(os.path.lexists, paths), paths[-1])


def places_read(each: Agent, kind: str) -> list[str]:
    """Every place in a project where it finds such parts. `{name}` stands for a part's own name."""
    form = form_of(each, kind)
    given = form.get("project", ())
    return [*([given] if isinstance(given, str) else given), *form.get("also", ())]


def owner_of(kind: str, name: str) -> str | None:
    """The agent in whose own folder a file lies. `name` is its path from the project's root."""
    for each in sorted(every_agent(), key=lambda each: each.id != USUAL_AGENT):
        for place in places_read(each, kind):
            if name.startswith(place.partition("{name}")[0]):
                return each.id
    return None
