"""Tells a person once that an agent skips a repo's hooks in its subfolders, and what to run."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.store.bindings import bound_folder, is_ci, list_name, refusal_file
from crosshook.runtime.store.folders import make_private_folder, state_folder
from crosshook.runtime.store.repos import main_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import EntryFacts


def of_no_binding(root: str, facts: EntryFacts, call: Call) -> list[str]:
    """Nothing is said where `sync` would do nothing, or where it could not be said just once."""
    agent = call.dialect.agent
    if is_ci() or not _is_installed(facts):
        return []
    main = main_checkout(root)
    if _is_bound(root, agent) or _is_bound(main, agent) or os.path.exists(refusal_file(root)):
        return []
    folder = os.path.join(state_folder(main), "told")
    try:
        make_private_folder(folder)
        open(os.path.join(folder, agent), "x").close()
    except OSError:
        return []
    return [
        f"crosshook: when it is started in a subfolder, {call.dialect.name} skips this repo's policy. "
        "To close that on this machine, run once: crosshook sync"
    ]


def _is_installed(facts: EntryFacts) -> bool:
    on_path = os.environ.get("PATH", "").split(os.pathsep)
    programs = (os.path.join(folder, name) for folder in on_path for name in facts["programs"])
    return any(os.path.isdir(os.path.expanduser(each)) for each in facts["folders"]) or any(
        os.access(each, os.X_OK) for each in programs
    )


def _is_bound(root: str, agent: str) -> bool:
    try:
        return agent in fastjson.load_file(os.path.join(bound_folder(), f"{list_name(root)}.json"))["bound"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
