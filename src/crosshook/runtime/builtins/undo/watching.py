"""Tells the journal of one event: which calls begin, which end, and when a turn does."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.checksum import checksum
from crosshook.runtime.codec import dialect
from crosshook.runtime.decision import Decision
from crosshook.runtime.store.repos import own_git_folder, top_of
from crosshook.runtime.undo import changed_files, git_folders, limits
from crosshook.runtime.undo.journal import UNHEARD, WAITED, Journal
from crosshook.runtime.undo.settings import Settings
from crosshook.runtime.values import FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.undo.policy import Policy
    from crosshook.runtime.builtins.undo.reach import Reach
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.event import Event
    from crosshook.runtime.undo.shapes import OpenCall
    from crosshook.runtime.undo.store import Store

_MOST_SPELT = 100
_NOT_RUN = "This call was not run, only so that you hear of that. Make it again if it is still needed."


class Watch:
    def __init__(self, store: Store, event: Event, setup: HookSetup) -> None:
        self._store, self._event, self._setup = store, event, setup
        self._journal = Journal(store, Settings(setup.table, store.root))
        self._name = event.session_id or event.agent
        self._session = self._journal.session(self._name, event.agent)
        self._thread = f"{self._name} {event.raw.get('agent_id') or ''}"
        self._spec = dialect.load(event.agent).spec(event.native_event)
        self._loaded_policy: Policy | None = None
        store.notes["table"] = setup.table
        self._journal.watched = self._policy().watched() if self._journal.is_large else []

    def _policy(self) -> Policy:
        from crosshook.runtime.builtins.undo.policy import Policy

        self._loaded_policy = self._loaded_policy or Policy(self._journal, self._event, self._setup)
        return self._loaded_policy

    @property
    def _key(self) -> str:
        """Where an agent gives its calls no id, what they say stands for one."""
        event = self._event
        return f"{self._thread} {event.tool_use_id or checksum(fastjson.dumps([event.tool, event.input]).encode())}"

    @property
    def _words(self) -> str:
        """A rewrite changes them between a call's start and its end."""
        return checksum(ascii((self._event.command, self._event.workdir)).encode())

    @property
    def _is_told_twice(self) -> bool:
        """Some calls come a second time: at an event for their kind, or as a part of another."""
        return bool("kinds" in self._spec or self._event.raw.get("parent_tool_use_id"))

    def _open(self, *, of_the_thread: bool) -> list[str]:
        calls = self._journal.calls.items()
        return [
            key
            for key, call in calls
            if (call["thread"] == self._thread if of_the_thread else call["step"]["session"] == self._name)
        ]

    def observe(self) -> None:
        journal, name = self._journal, self._event.event
        if self._is_told_twice:
            return
        self._judge(journal.end([key for key in journal.abandoned() if key != self._key], UNHEARD, may_go_on=True))
        if name == "pre_tool":
            self._judge(journal.end(self._open(of_the_thread=True), may_go_on=bool(self._event.tool_use_id)))
        elif name in ("permission_request", "notification"):
            for key in self._open(of_the_thread=name != "notification") if self._is_a_question() else ():
                journal.doubt(journal.calls[key], WAITED)
        elif name in ("post_tool", "tool_failure"):
            self._end()
        else:
            self._end_the_turn()
        self._tell_the_model()

    def _is_a_question(self) -> bool:
        if self._event.event == "notification":
            return "permission" in str(self._event.raw.get("notification_type")).lower()
        return not dialect.load(self._event.agent).data.get("requests_every_permission")

    def _end(self) -> None:
        journal, session, key = self._journal, self._session, self._key
        if dialect.load(self._event.agent).data.get("saves_late") and self._event.kind != "shell":
            from crosshook.runtime.builtins.rules.after_write import wait_until_saved
            from crosshook.runtime.effects.call_effects import effects_of

            wait_until_saved(effects_of(self._event, self._setup.root))
        if key in session.get("unheard", {}):
            journal.reopen(key, session)
        others = [] if self._event.tool_use_id or key in journal.calls else self._open(of_the_thread=True)
        keys = [key] if key in journal.calls else others[:1]  # a rewrite gives it other words
        session["batch_over"] = True
        for call in journal.end(keys):
            session["last"], self._setup.memo["ended"] = [key, call["step"]["id"]], (key, call)
            self._setup.shared["paths"] = call.get("spelt", {}).get(self._words)
        last = session.get("last")
        self._show([last[1]] if last and last[0] == key else [])
        self._judge([call for _, call in filter(None, [self._setup.memo.get("ended")])])

    def _end_the_turn(self) -> None:
        journal, session, name = self._journal, self._session, self._event.event
        self._judge(journal.end(self._open(of_the_thread=False), UNHEARD))
        limits.tidy(self._store, journal.settings)
        is_followed = session.get("in_a_turn") and (journal.is_large or "background" in session)
        if name == "prompt_submit" and journal.is_large:
            session["in_a_turn"] = False  # a turn that was broken off ended at some time, and the person came after
        if is_followed or (name == "prompt_submit" and (journal.is_large or "entries" not in self._store.notes)):
            journal.look(everything=True)
        if name == "stop":
            steps = self._store.steps(self._name)
            self._show([step["id"] for step in steps if step["turn"] == session["turn"]])
        session.update({"in_a_turn": name == "prompt_submit", "unheard": {}, "rest": 0})
        session["turn"] += name == "prompt_submit"

    def _show(self, steps: list[int]) -> None:
        changes = changed_files.net(change for step in steps for change in self._store.changes(step))
        self._setup.memo["changes"] = [
            FileChange(os.path.normpath(os.path.join(self._setup.root, each.path)), changed_files.action_of(each))
            for each in changes
        ]

    def _judge(self, calls: list[OpenCall]) -> None:
        for call in (call for call in calls if call["step"]["id"]):
            for for_the_person, for_the_model in self._policy().apply(call):
                self._setup.memo["notices"].append(for_the_person)
                session = self._journal.sessions.get(call["step"]["session"], self._session)
                session.setdefault("news", []).append(for_the_model)
        self._tell_of_no_room()

    def _tell_the_model(self) -> None:
        """At once where the agent takes that. Failing all else, its next call is stopped to carry the news."""
        news, name = " ".join(self._session.get("news", ())), self._event.event
        if not news or name not in ("pre_tool", "post_tool", "tool_failure", "prompt_submit"):
            return
        is_heard = "context" in self._spec and not (name == "tool_failure" and "becomes" in self._spec)
        if is_heard or name == "pre_tool":
            stop = Decision.deny(f"{news} {_NOT_RUN}", {"final": True})
            self._setup.memo["for_the_model"] = Decision.allow(context=news) if is_heard else stop
            self._session["news"] = []

    def _tell_of_no_room(self) -> None:
        if unkept := self._journal.unkept:
            from crosshook.runtime.store.sessions import Tally

            if not (told := Tally(self._setup.root, "undo", self._name, "no room")).count():
                told.add()
                what = f"{unkept[0]}{f' and {len(unkept) - 1:,} more' * (len(unkept) > 1)}"
                self._setup.memo["notices"].append(f"crosshook: undo has no room for {what}. See: crosshook status")

    def begin(self, reach: Reach, trace: Trace) -> None:
        from crosshook.runtime.secrets.in_text import excerpt

        journal, event = self._journal, self._event
        if self._is_told_twice:
            return
        named, outside = reach.paths()
        words = event.command or " ".join([event.tool or "", *named[:3]])
        top = top_of(self._store.root)
        call: OpenCall = {
            "step": journal.new_step(
                self._name, excerpt(words, self._setup.secrets), [WAITED] * (trace.decision.outcome == "escalate")
            ),
            "thread": self._thread,
            "is_whole": reach.is_whole,
            "named": named,
            "outside": {},
            "head": git_folders.head_of(own_git_folder(top)) if top else "",
            "moves": git_folders.length_of_moves(own_git_folder(top)) if top else 0,
            "by_git": event.kind == "shell" and reach.is_by_git,
            "allowed": bool(trace.grant) or reach.is_only_ours,
        }
        self._session["in_a_turn"] = True
        if event.kind == "shell" and any(hook.get("builtin") == "log" for hook, _ in self._setup.wired(others=False)):
            call["spelt"] = {self._words: event.paths} if len(event.paths) <= _MOST_SPELT else {}
        guards = (table for hook, table in self._setup.wired() if hook.get("builtin") == "guard")
        self._store.notes["secret_paths"] = [each for table in guards for each in table.get("secret_paths", ())]
        self._session.get("unheard", {}).pop(self._key, None)
        journal.calls.pop(self._key, None)
        limits.tidy(self._store, journal.settings)
        journal.begin(self._key, call, outside)
        if event.kind == "shell" and reach.outlives_its_call:
            self._session["background"] = self._session["turn"]
        self._tell_of_no_room()

    def amend(self) -> None:
        key, call = self._setup.memo["ended"]
        self._journal.calls[key] = call
        self._journal.end([key])
