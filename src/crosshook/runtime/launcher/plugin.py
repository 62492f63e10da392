"""A bundle's hooks work in the user's project, while their own files stay in the bundle."""

from __future__ import annotations

import os

from crosshook.runtime.codec import dialect
from crosshook.runtime.launcher.hooklist import POLICY
from crosshook.runtime.store.repos import enclosing_repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.event import Event


def project_of(event: Event) -> str:
    """The repo that the agent was started in, which a `cd` into a nested one does not change."""
    started_in = os.environ.get(dialect.load(event.agent).data.get("project_variable", ""))
    folder = enclosing_repo(started_in or event.cwd or os.getcwd())
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):  # the agent may have deleted it
        folder = os.path.dirname(folder)
    return folder


def relocated(hook: CompiledHook, base: str) -> CompiledHook:
    """The hook with its own paths made absolute."""
    hook = hook.copy()
    if "file" in hook:
        hook["file"] = os.path.join(base, hook["file"])
    if "arguments" in hook:
        hook["arguments"] = [word.replace(f"${POLICY}", base) for word in hook["arguments"]]
    if os.name == "nt":
        hook["command"] = hook["command"].replace(f'"${POLICY}"', f'"%{POLICY}%"')
    return hook
