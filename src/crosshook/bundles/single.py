"""The handlers, the launcher and the runtime as one Python file."""

from __future__ import annotations

import hashlib
from pathlib import Path

from crosshook.adapters.registry import every_agent
from crosshook.bundles.policy import Contents, context_event
from crosshook.features.wiring.commands import Location


def single_file(policy: Contents) -> bytes | None:
    """None when there is no hook to run."""
    agents = [each for each in every_agent() if each.has_hooks]
    hooks = policy.hooks_for(agents)
    for event in ("session_start", "prompt_submit"):
        instructed = [each for each in agents if each.id in policy.instructed and context_event(each) == event]
        hooks += [policy.instructions_hook(instructed, event)] if instructed else []
    if not hooks:
        return None
    name = policy.about.name
    files = policy.folder(hooks, Location(repair=f"get a new copy of {name}.py"))
    rows = "".join(f"    {path!a}: ({file.executable}, {file.data!r}),\n" for path, file in sorted(files.items()))
    stamp = f"{name}-{policy.about.version}-{hashlib.sha256(rows.encode()).hexdigest()[:16]}"
    template = (Path(__file__).parent / "templates/single.py").read_text("utf-8")
    return template.replace('BUILD = ""', f'BUILD = "{stamp}"').replace("= {}  # the files", f"= {{\n{rows}}}").encode()
