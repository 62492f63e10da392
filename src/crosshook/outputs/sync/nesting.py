"""An entry starts the nearest `.crosshook`, so a second one below would stand in for the repo's own."""

from pathlib import Path

from crosshook.config import Scope
from crosshook.editing import git
from crosshook.runtime.errors import CrosshookError

HIDES_THE_ROOTS = "has wiring of its own, which an agent started there may use in place of the repo's."


def wired_above(scope: Scope) -> Path | None:
    """The nearest folder of the same repo, above this one, that has hooks."""
    if scope.user or (scope.root / ".git").exists():
        return None
    top = next((folder for folder in scope.root.parents if (folder / ".git").exists()), None)
    inside = (folder for folder in scope.root.parents if top and folder.is_relative_to(top))
    return next((folder for folder in inside if (folder / ".crosshook/hook.sh").exists()), None)


def wired_below(scope: Scope) -> list[str]:
    """The folders in this repo that have a `.crosshook` too."""
    if scope.user or not (scope.folder / "hook.sh").exists():
        return []
    found = git.unignored(scope.root, "*/.crosshook/hooks.json") or []
    return [name.removesuffix(".crosshook/hooks.json") for name in found if (scope.root / name).exists()]


def refuse_hiding(scope: Scope) -> None:
    if folder := wired_above(scope):
        raise CrosshookError(
            f"{folder} is already wired, and wiring here would hide its own. Nothing was written. "
            f"Put the policy in its crosshook.toml, and use --repo {folder}"
        )
