"""`init`: an import, the guard and the log."""

from __future__ import annotations

from collections.abc import Iterable

from crosshook.adopting.draft import Draft
from crosshook.adopting.importing import Imported, import_config
from crosshook.config import Scope
from crosshook.errors import CrosshookError
from crosshook.wiring.installing import add_hook, hook_agents


def init(scope: Scope, agents: Iterable[str] = (), *, dry_run: bool = False) -> Imported:
    """For the user's own scope there is nothing to import."""
    return import_config(scope, agents=agents, dry_run=dry_run, then=_wire_the_builtins)


def _wire_the_builtins(draft: Draft) -> None:
    editor, hooked = draft.editor, hook_agents(draft.targets, draft.scope).listed
    if not hooked:
        raise CrosshookError(f"{', '.join(draft.targets)} cannot run hooks. Name other agents: --agents ID,ID")
    for builtin in ("guard", "log"):
        name = next((hook.name for hook in editor.config.hooks if hook.builtin == builtin), builtin)
        add_hook(editor, hooked, {"name": name, "command": f"builtin:{builtin}"})
    if editor.get(("guard", "live_git")) is None:
        editor.set(("guard", "live_git"), True)
