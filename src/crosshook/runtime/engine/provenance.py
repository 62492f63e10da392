"""Who made a call, where, and under which policy: the audit fields that tell one machine's records from another's."""

from __future__ import annotations

import os
import sys

from crosshook import __version__
from crosshook.runtime.engine.agent_versions import agent_version
from crosshook.runtime.store.git_facts import branch_of, origin_of
from crosshook.runtime.store.repos import main_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.hooklist import HookList


def of_a_place(root: str) -> dict[str, Any]:
    return {
        "user": _user(),
        "host": os.environ.get("COMPUTERNAME") if sys.platform == "win32" else os.uname().nodename,
        "repo": origin_of(root) or os.path.basename(main_checkout(root)),
        "branch": branch_of(root),
        "release": __version__,
    }


def of_a_call(hooks: HookList, call: Call) -> dict[str, Any]:
    return {**of_a_place(hooks.root_of(call)), "packs": _packs(hooks, call), "agent_version": agent_version(call)}


def _user() -> str | None:
    """As `getpass` finds it, which is slow to import."""
    named = next(filter(None, map(os.environ.get, ("LOGNAME", "USER", "USERNAME"))), None)
    if named or sys.platform == "win32":
        return named
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return str(os.getuid())


def _packs(hooks: HookList, call: Call) -> dict[str, dict[str, str]]:
    """Those of every scope that reach this agent, since only one of the scopes may have the log."""
    agent, found = call.dialect.agent, {}
    names = {agent, hooks.entry, hooks.data["hosts"].get(agent)}
    for each in (*hooks.others(call), hooks):
        try:
            for name, pack in each.data.get("packs", {}).items():
                if "agents" not in pack or not names.isdisjoint(pack["agents"]):
                    found[name] = {key: str(value) for key, value in pack.items() if key != "agents"}
        except (TypeError, AttributeError):  # a project's list is not to be trusted
            continue
    return found
