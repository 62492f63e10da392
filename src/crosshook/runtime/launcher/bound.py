"""An entry in the user's home that runs a repo's hooks. It passes by the agent's trust prompt, so it minds consent."""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder

from crosshook import __version__
from crosshook.runtime.codec import dialect
from crosshook.runtime.engine.consent import REVIEW, Admission, named, parts_of
from crosshook.runtime.engine.hooklist import HookList, Served
from crosshook.runtime.engine.own_entries import in_a_subfolder
from crosshook.runtime.launcher import telling
from crosshook.runtime.launcher.bytecode import is_installed
from crosshook.runtime.store.bindings import list_name
from crosshook.runtime.store.pins import Pins
from crosshook.runtime.store.repos import is_inside, main_checkout
from crosshook.runtime.store.sessions import Tally
from crosshook.runtime.store.worktrees import checkout_holding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from importlib.machinery import ModuleSpec
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledList, Consent

_GONE = "crosshook is gone from this checkout, so its binding stands down. To drop it: crosshook sync --bind"
_UNHEARD = "crosshook: this repo now has hooks at events that {} is not bound for. Run: crosshook sync"


def of_the_repo(every_repo: HookList, entry: str) -> HookList:
    """For an entry that serves every bound repo: the list of that in which the agent was started, if it is bound."""
    for folder in _upwards(_started_in(dialect.load(entry))):
        for name in map(list_name, dict.fromkeys((folder, main_checkout(folder)))):
            if os.path.exists(os.path.join(every_repo.folder, f"{name}.json")):
                found = HookList(every_repo.folder, name)
                if entry in found.data["bound"]:
                    return found
    return every_repo


def served(bound: HookList, entry: str, call: Call, *, readable: bool, trial: bool) -> Served:
    """The hooks to run are the checkout's own, or else those that it was bound with."""
    if "bound" not in bound.data:
        return Served(bound, news=[] if trial else _of_an_unbound_repo(entry, call))
    checkout = _checkout(bound, call, readable=readable)
    # A worktree from before crosshook came is still the repo's.
    holder = checkout and next((each for each in (checkout, bound.base) if has_policy(each)), None)
    if not holder:
        bound.hooks = []
        bound.data.pop("source", None)
        return Served(bound, news=_once_a_session([_GONE], checkout, call, trial) if checkout else [])
    own = list_of(holder)
    news = [_UNHEARD.format(call.dialect.name)] if own and unheard(own.data, bound.data, entry) else []
    bound.base = holder
    if _runs_the_projects_entry(bound, entry, call):
        bound.hooks = []
        return Served(bound)
    consents = bound.data["consents"]
    if call.dialect.agent == entry and _started_in(call.dialect) != checkout:
        _stand_in(entry, own or bound, consents)
    if own:
        bound.hooks = own.hooks
        bound.data.update({"tables": own.data["tables"], "source": own.data["source"]})
        bound.data.update({"sources": own.data.get("sources", {}), "packs": own.data.get("packs", {})})
    # An agent that runs another's entry has a trust prompt of its own.
    needs_consent = any(parts_of(hook, bound.data["tables"]) for hook in bound.hooks)
    if needs_consent and call.dialect.agent == entry and _is_trusted(bound, entry):
        return Served(own or bound, news=_once_a_session(news, holder, call, trial))
    pins = pins_of(bound.data, bound.folder, holder)
    admission = Admission(entry, bound.hooks, bound.data["tables"], consents, pins)
    bound.hooks = admission.hooks
    sys.meta_path.insert(sys.meta_path.index(PathFinder), PinnedImports(pins))
    if waiting := ", ".join(dict.fromkeys(map(named, admission.waiting))):
        news.append(f"crosshook: this waits for your consent, and does not run here: {waiting}. {REVIEW}")
    behind = [
        f"crosshook: {file} has changed since you accepted it, so the earlier hooks rule. {REVIEW}"
        for file in dict.fromkeys(admission.behind.values())
    ]
    return Served(bound, behind, _once_a_session(news, holder, call, trial))


def _stand_in(agent: str, listed: HookList, consents: dict[str, Consent]) -> None:
    """For the hooks that were imported from this agent."""
    listed.hooks = [in_a_subfolder(hook, agent) for hook in listed.hooks]
    for consent in (each for each in consents.values() if "hook" in each):
        consent["hook"] = in_a_subfolder(consent["hook"], agent)


def list_of(checkout: str) -> HookList | None:
    """A checkout's own list, if our runtime is of the release that compiled it."""
    try:
        own = HookList(os.path.join(checkout, ".crosshook"), "hooks")
        if (own.scope, own.base, own.data["release"]) != ("project", checkout, __version__):
            return None
        own.add_local()
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return own


def pins_of(bound: CompiledList, folder: str, checkout: str) -> Pins:
    return Pins(bound["pins"], checkout, os.path.join(folder, "repos", bound["key"]))


def unheard(own: CompiledList, bound: CompiledList, agent: str) -> list[str]:
    """The native events at which a checkout has hooks, and the binding no entry."""
    events = {event for hook in own["hooks"] if agent in hook["agents"] for event in hook["events"]}
    wanted, wired = (each["entries"].get(agent, {}).get("budgets", {}) for each in (own, bound))
    return [n for event in events for n in dialect.load(agent).natives(event) if n in wanted and n not in wired]


def _runs_the_projects_entry(bound: HookList, entry: str, call: Call) -> bool:
    at_the_root = entry in bound.data["trust"] and _started_in(call.dialect) == bound.base
    return at_the_root and bound.has_entry(entry, call.event_name) and _is_trusted(bound, entry)


def _is_trusted(bound: HookList, agent: str) -> bool:
    if agent not in bound.data["trust"]:
        return False
    from crosshook.runtime.engine.folder_trust import is_trusted

    return bool(is_trusted(agent, bound.base, bound.data["trust"][agent]))


def _once_a_session(notices: list[str], root: str, call: Call, trial: bool) -> list[str]:
    if not (notices and ("warn" in call.spec or "context" in call.spec)):
        return []
    told = Tally(root, "told", call.dialect.agent, call.text("session_id"), notices)
    is_news = trial or not told.count()
    if is_news and not trial:
        told.add()
    return notices if is_news else []


def _of_an_unbound_repo(entry: str, call: Call) -> list[str]:
    own = next(filter(None, map(list_of, _upwards(_started_in(call.dialect)))), None)
    facts = own.data["entries"].get(entry, {}) if own and call.dialect.agent == entry else {}
    return telling.of_no_binding(own.base, facts, call) if own and facts.get("tells_at") == call.native else []


def has_policy(root: str) -> bool:
    return any(os.path.lexists(os.path.join(root, name)) for name in ("crosshook.toml", ".crosshook/hooks.json"))


def _started_in(spoken: dialect.Dialect) -> str:
    return os.path.realpath(os.environ.get(spoken.data.get("project_variable", "")) or os.getcwd())


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
        yield folder


def _checkout(bound: HookList, call: Call, *, readable: bool) -> str | None:
    """None outside the bound repo and its worktrees, and in a worktree that has a binding of its own."""
    folder = call.text("cwd") if call.dialect.data.get("runs_hooks_elsewhere") else _started_in(call.dialect)
    if not folder:
        return None if readable else bound.base  # it may be this repo's
    checkout = checkout_holding(folder, bound.base)
    if checkout in (None, bound.base):
        return checkout
    has_its_own = os.path.exists(os.path.join(bound.folder, f"{list_name(checkout)}.json"))
    return None if has_its_own or main_checkout(checkout) != bound.base else checkout


class PinnedImports:
    """Refuses to import a module from the repo unless it was pinned: a pull could add one that hides a real one."""

    def __init__(self, pins: Pins) -> None:
        self._pins = pins

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec, checkout = PathFinder.find_spec(name, path), self._pins.checkout
        origin = spec.origin if spec else None
        ours = name.partition(".")[0] == "crosshook"
        # A virtual environment may lie in the repo.
        if spec and origin and not ours and is_inside(origin, checkout) and not is_installed(origin):
            relative = os.path.relpath(os.path.realpath(origin), checkout).replace(os.sep, "/")
            if not self._pins.vouch_for(relative):
                raise ImportError(f"{relative} is not pinned; run: crosshook sync --bind")
        return None
