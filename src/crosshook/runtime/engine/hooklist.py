"""The compiled hook list, and which of its hooks one call is for."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.checksum import source_checksum
from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.events import shared_event
from crosshook.runtime.codec.kinds import counts_as
from crosshook.runtime.event import GATE_EVENTS, TOOL_EVENTS
from crosshook.runtime.store.folders import own_folder
from crosshook.runtime.store.repos import main_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crosshook.runtime.engine.compiled import CompiledHook, CompiledList

VERSION, BOUND_VERSION = 1, 2
NESTED = "CROSSHOOK_NESTED"  # set for whatever a handler starts
TRIAL = "CROSSHOOK_TRIAL"  # set by `try` and `doctor`: show tracebacks, and store nothing
TRACE = "CROSSHOOK_TRACE"  # set by them too: the file to write the call's TraceSummary to
# An entry's budget is the time that its hooks are sure of. The agent waits this much longer, for the payload's arrival
# and the reply, but leaves the hooks at least this share.
MARGIN, LEAST_SHARE = 15, 0.6
POLICY = "CROSSHOOK_POLICY"  # in a bundle: the folder that holds the handlers' own files

LOCAL_SOURCE, LOCAL_LIST = "crosshook.local.toml", "local.json"
EVERY_REPO = "repos"  # the list of the entries that serve every bound repo, and the folder of those repos' lists


class HookList:
    def __init__(self, folder: str, name: str) -> None:
        self.folder = folder
        self.data: CompiledList = fastjson.load_file(os.path.join(folder, f"{name}.json"))
        self.scope = self.data["scope"]
        if self.data["version"] != (BOUND_VERSION if self.scope == "bound" else VERSION):
            raise ValueError("the hook list is from another release")
        self.is_carried = self.scope in ("plugin", "managed")  # its files lie outside the project that it works in
        self.base: str = self.data.get("base") or os.path.dirname(folder)
        self.hooks = self.data["hooks"]
        self._local_source: str | None = None
        self._roots: dict[str, str] = {}  # by working folder
        self.entry = ""  # the agent whose entry is being served

    def root_of(self, call: Call) -> str:
        """The project that the agent works in: in a git worktree, that worktree's."""
        project, cwd = self.project_of(call), call.text("cwd")
        if not cwd or cwd == project:
            return project
        if cwd not in self._roots:
            from crosshook.runtime.store.worktrees import checkout_holding

            self._roots[cwd] = checkout_holding(cwd, project) or project
        return self._roots[cwd]

    def project_of(self, call: Call) -> str:
        """The project that the agent was started in."""
        if not self.is_carried and self.scope != "user":
            return self.base
        from crosshook.runtime.store.enclosing import enclosing_repo

        if not self.is_carried:
            return enclosing_repo(call.text("cwd") or self.base)
        # That which it was started in, which a `cd` into a nested repo does not change.
        started_in = os.environ.get(call.dialect.data.get("project_variable", ""))
        folder = enclosing_repo(started_in or call.text("cwd") or os.getcwd())
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):  # the agent may have deleted it
            folder = os.path.dirname(folder)
        return folder

    def others(self, call: Call) -> list[HookList]:
        """The user's and the project's lists, where they are not this one. A project's is not to be trusted."""
        found = []
        for root in (own_folder("config"), *([self.root_of(call)] if self.scope not in ("project", "bound") else [])):
            try:
                found.append(HookList(os.path.join(root, ".crosshook"), "hooks"))
            except (OSError, ValueError, LookupError, TypeError):
                continue
        return [each for each in found if each.folder != self.folder]

    def add_local(self) -> None:
        """One person's own hooks, for as long as the file that they were compiled from is there."""
        if self.scope != "project":
            return
        if local := _local_list(self.base):
            self.hooks, self._local_source = [*self.hooks, *local["hooks"]], local["source"]
        elif os.path.isfile(os.path.join(self.base, ".git")) and (local := _local_list(main_checkout(self.base))):
            # A worktree lacks what git ignores, so it may lack their scripts too.
            self.hooks = [*self.hooks, *(hook for hook in local["hooks"] if "builtin" in hook)]

    def call(self, entry: str, native: str, payload: dict[str, Any]) -> Call:
        """The call as its true sender means it: some agents also run another's hook file."""
        host = spoken = dialect.load(entry)
        for guest, marks in self.data["entries"].get(entry, {}).get("guests", {}).items():
            if any(dialect.fits(mark, payload, os.environ) for mark in marks):
                spoken = dialect.load(guest)
                break
        # The entry's event wins over a payload that names none, or another: the agent reads the reply by the entry.
        event = host.spec(native)["event"]
        named = spoken.native_event(payload)
        if spoken.spec(named)["event"] != event:
            named = native if spoken is host else next(iter(spoken.natives(event)), named)
        call = Call(spoken, payload, named)
        return call if call.text("cwd") else call.overriding(cwd=self._working_folder(spoken))

    def _working_folder(self, spoken: dialect.Dialect) -> str | None:
        given = os.environ.get(spoken.data.get("project_variable", ""))
        if spoken.data.get("runs_hooks_elsewhere"):
            return given or (self.base if self.scope == "project" else None)
        return given or os.getcwd()

    def due(self, entry: str, call: Call, *, readable: bool) -> list[CompiledHook]:
        own = self.data["hosts"].get(call.dialect.agent, call.dialect.agent)
        hooks = [hook for hook in self.hooks if entry in hook["agents"] or own in hook["agents"]]
        if readable:
            hooks = self.applying(hooks, call)
        else:
            hooks = [hook for hook in hooks if {call.event_name, call.spec["event"]}.intersection(hook["events"])]
        if own != entry and self.has_entry(own, call.event_name):
            hooks = [hook for hook in hooks if own not in hook["agents"]]
        if any("not_in" in hook or "imported" in hook for hook in hooks):
            from crosshook.runtime.engine.own_entries import is_run_by_the_agent

            root = self.base if self.scope == "project" and self.root_of(call) == self.base else None
            hooks = [hook for hook in hooks if not is_run_by_the_agent(hook, call, own, root)]
        if NESTED in os.environ and call.event_name not in GATE_EVENTS:
            return []  # an agent started by a stop hook would start another, for ever
        return hooks

    def applying(self, hooks: list[CompiledHook], call: Call) -> list[CompiledHook]:
        hooks = [hook for hook in hooks if hears(hook, call)]
        if any("within" in hook for hook in hooks):
            from crosshook.runtime.engine.selecting import of_touched_packages

            return of_touched_packages(hooks, call, self.root_of(call))
        return hooks

    def has_entry(self, agent: str, event: str) -> bool:
        """Whether that agent's own file really holds our entry. In doubt the answer is no, and hooks run twice."""
        return self._file_holds(agent, self.data["entries"].get(agent, {}).get("tags", {}).get(event))

    def has_native_entry(self, agent: str, native: str) -> bool:
        """A plugin's entries, and an administrator's, come and go with their hook list."""
        is_wired = native in self.data["entries"].get(agent, {}).get("budgets", ())
        return is_wired and (self.is_carried or self._file_holds(agent, f"crosshook:{self.scope} {native};"))

    def _file_holds(self, agent: str, tag: str | None) -> bool:
        try:
            with open(os.path.join(self.base, self.data["entries"][agent]["file"]), "rb") as file:
                return tag is not None and tag.encode() in file.read()
        except (OSError, KeyError):
            return False

    def seconds_allowed(self, entry: str, native: str) -> float:
        """How long the agent waits for this entry."""
        budget = self.data["entries"].get(entry, {}).get("budgets", {}).get(native, 10)
        return min(budget + MARGIN, budget / LEAST_SHARE)

    def allows_lifting(self, root: str) -> bool:
        """False if this config, or that of the project at `root`, makes every stop final."""
        try:
            tables = fastjson.load_file(os.path.join(root, ".crosshook", "hooks.json"))["tables"]
            in_the_project = tables.get("allow_once") is not False
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            in_the_project = True
        return in_the_project and self.data["tables"].get("allow_once") is not False

    def stale_source(self, due: Sequence[CompiledHook]) -> str | None:
        """A config that has changed since it was compiled. Of the packages', only those of this call are read."""
        packages = self.data.get("sources", {})
        sums = {"crosshook.toml": self.data.get("source"), LOCAL_SOURCE: self._local_source}
        sums.update(
            {f"{hook['within']}/crosshook.toml": packages.get(hook["within"]) for hook in due if "within" in hook}
        )
        for name, compiled in sums.items():
            try:
                if compiled is not None:
                    with open(os.path.join(self.base, name), "rb") as file:
                        if source_checksum(file.read()) != compiled:
                            return name
            except OSError:
                return name
        return None


def _local_list(root: str) -> Any:
    if not os.access(os.path.join(root, LOCAL_SOURCE), os.F_OK):
        return None
    try:
        local = fastjson.load_file(os.path.join(root, ".crosshook", LOCAL_LIST))
    except FileNotFoundError:
        return {"hooks": [], "source": ""}
    if local["version"] != VERSION:
        raise ValueError(f"{LOCAL_LIST} is from another release")
    return local


class Served:
    """The list whose hooks a call meets. `notices` are for every call; `news` is said once, so it must get through."""

    def __init__(self, hooks: HookList, notices: Sequence[str] = (), news: Sequence[str] = ()) -> None:
        self.hooks, self.notices, self.news = hooks, notices, news


def hears(hook: CompiledHook, call: Call) -> bool:
    """Whether a hook is for this event and this kind of tool."""
    if call.event_name not in hook["events"]:
        return False
    # One with a protocol is matched once the call is translated.
    if is_spelt_otherwise(hook, call):
        from crosshook.runtime.codec.matchers import matcher_means

        if not matcher_means(hook["matcher"], hook.get("matcher_kinds", {}), shared_event(call)):
            return False
    of_a_tool = call.event_name in TOOL_EVENTS and call.tool is not None
    return not (of_a_tool and hook["tools"]) or counts_as(shared_event(call), hook["tools"], listings=hook["listings"])


def is_spelt_otherwise(hook: CompiledHook, call: Call) -> bool:
    """Whether the hook has a matcher that does not take this tool by the agent's own name for it."""
    if "matcher" not in hook or "protocol" in hook:
        return False
    from crosshook.runtime.codec.matchers import matcher_takes

    return not matcher_takes(hook["matcher"], call)
