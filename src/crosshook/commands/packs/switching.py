"""Writes an update so that the old gate or the new one holds at every moment, wherever it is killed.

The old hooks first move to a copy of their pack. They run from there, beside the new ones, until the agents' entries
are the new ones too.
"""

import json
import re
import shutil
from collections.abc import Iterable
from typing import Any

from crosshook.config import Scope
from crosshook.config.pack_copies import PACKS
from crosshook.editing import Change, Plan, apply
from crosshook.outputs.wiring.compiling import dumped

_ASIDE = ".crosshook/replaced"


def switch_over(scope: Scope, names: Iterable[str], plan: Plan) -> None:
    listing = next((change for change in plan.changes if change.path == scope.folder / "hooks.json"), None)
    old = _parsed(listing.before) if listing and listing.after else None
    if listing and old:
        for name in names:
            old = _moved_aside(scope, name, old)
        aside = dumped(old)
        apply(Plan(plan.root, plan.ledger, [Change(listing.path, listing.before, aside)]))
        plan = _in_steps(plan, listing._replace(before=aside), dumped(_both(old, json.loads(listing.after or b""))))
    apply(plan)
    shutil.rmtree(scope.root / _ASIDE, ignore_errors=True)


def _parsed(data: bytes | None) -> dict[str, Any] | None:
    try:
        listed = json.loads(data or b"")
    except ValueError:
        return None
    return listed if isinstance(listed, dict) and {"hooks", "entries"} <= listed.keys() else None


def _moved_aside(scope: Scope, name: str, listed: dict[str, Any]) -> dict[str, Any]:
    """After a kill the list may name the copy already, and the pack's own folder is then half written."""
    text, ending = json.dumps(listed), r"(?![\w.-])"
    if re.search(re.escape(f"{_ASIDE}/{name}") + ending, text):
        in_place = re.compile(re.escape(f"{PACKS}/{name}") + ending)
        return {**listed, "hooks": [hook for hook in listed["hooks"] if not in_place.search(json.dumps(hook))]}
    if not (scope.root / PACKS / name).is_dir():
        return listed
    shutil.rmtree(scope.root / _ASIDE / name, ignore_errors=True)
    shutil.copytree(scope.root / PACKS / name, scope.root / _ASIDE / name, symlinks=True)
    moved: dict[str, Any] = json.loads(re.sub(re.escape(f"{PACKS}/{name}") + ending, f"{_ASIDE}/{name}", text))
    return moved


def _both(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    earlier = [{**hook, "name": f"{hook['name']}-replaced"} for hook in old["hooks"] if hook not in new["hooks"]]
    entries = {**old["entries"], **new["entries"]}
    for agent in old["entries"].keys() & new["entries"].keys():
        entries[agent] = {**entries[agent], "budgets": old["entries"][agent]["budgets"] | entries[agent]["budgets"]}
    return {**new, "hooks": [*earlier, *new["hooks"]], "entries": entries}


def _in_steps(plan: Plan, listing: Change, both: bytes) -> Plan:
    """The pack's files, the list of both, the entries, the new list, and then the ledger."""
    ready, rest = plan.changes[: plan.ready_made], plan.changes[plan.ready_made :]
    ledger = [change for change in rest if change.path == plan.ledger]
    rest = [change for change in rest if change.path not in (listing.path, plan.ledger)]
    ours = [change for change in rest if change.path.is_relative_to(plan.ledger.parent) and change.after is not None]
    others = [change for change in rest if change not in ours]
    return plan._replace(changes=[*ready, *ours, listing._replace(after=both), *others, listing, *ledger])
