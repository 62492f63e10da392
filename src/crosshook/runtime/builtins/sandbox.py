"""Mends what an agent's own sandbox breaks, and explains what it refuses. `[sandbox]` wires it."""

from __future__ import annotations

import os

from crosshook.runtime.decision import Decision
from crosshook.runtime.resources import folders_holding, load_json
from crosshook.runtime.sandbox import caches
from crosshook.runtime.store.folders import walls_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event
    from crosshook.runtime.store.records import Walls

EVENTS = ("session_start", "pre_tool", "post_tool", "tool_failure", "stop", "session_end")
TOOLS = ("shell", "read", "search")
ON_ERROR = "allow"
TABLE = "sandbox"
_REPAIRS = "sandbox_repairs.json"


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if setup.trial:
        return None
    if event.kind in ("read", "search"):
        return _of_a_key(event) if event.event == "pre_tool" else None
    if event.event in ("post_tool", "tool_failure"):
        return _explained(event, setup) if event.output and not os.path.exists(walls_file()) else None
    from crosshook.runtime.sandbox.planted import ignore

    facts = (
        load_json(f"adapters/{event.agent}/{_REPAIRS}") if event.agent in folders_holding("adapters", _REPAIRS) else {}
    )
    if event.event == "session_start":  # a folder that is missing cannot be made from inside
        for folder in map(os.path.expanduser, (*caches.in_use(), *facts.get("needs_folders", ()))):
            try:
                os.makedirs(folder, 0o700, exist_ok=True)
            except OSError:  # this hook is inside too
                continue
    elif "planted" in facts:
        ignore(facts["planted"] if event.event == "pre_tool" else (), event.cwd or setup.root, setup.root)
    return None


def _of_a_key(event: Event) -> Decision | None:
    """Droid's file tools heed no pattern, and ssh's keys may have any name."""
    from crosshook.runtime.secrets.files import has_secret_name
    from crosshook.runtime.store.repos import is_inside

    for path in (_whole(each, event.cwd or "/") for each in event.paths):
        if is_inside(path, os.path.expanduser("~/.ssh")) and has_secret_name(f"/.ssh/{os.path.basename(path).lower()}"):
            return Decision.deny(f"crosshook: the sandbox hides {path}, which may hold a key.", {"rule": "sandbox"})
    return None


def _explained(event: Event, setup: HookSetup) -> Decision | None:
    from crosshook.runtime.sandbox.explaining import explanations
    from crosshook.runtime.secrets.logins import usual_logins

    given = {
        "open": [".", "/dev", "/proc", os.environ.get("TMPDIR") or "/tmp", *caches.in_use()],
        "hidden": usual_logins(),
        "ours": [".crosshook", ".git/config", ".git/hooks", "~/.cache/crosshook", "~/.local/state/crosshook"],
    }
    lists = [*given.items(), ("open", setup.table.get("writable", ())), ("listed", setup.table.get("hide", ()))]
    places = {_whole(path, setup.root): how for how, paths in lists for path in paths}
    walls: Walls = {"places": places, "then": "run crosshook sync, and start the agent again"}
    said = "\n".join(explanations(event, walls))
    return Decision("warn", said, context=said) if said else None


def _whole(path: str, root: str) -> str:
    return os.path.realpath(os.path.join(root, os.path.expanduser(path.removesuffix("/**"))))
