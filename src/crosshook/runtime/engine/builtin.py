"""The interface of a built-in handler: what its module holds, and what it is given besides the event."""

from __future__ import annotations

import os
import sys

from crosshook.runtime import fastjson
from crosshook.runtime.store.folders import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Protocol

    from crosshook.runtime.decision import Decision
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.event import Event
    from crosshook.runtime.secrets.known import Known
    from crosshook.runtime.values import FileChange

    class Decider(Protocol):
        def handle(self, event: Event, setup: HookSetup) -> Decision | None: ...

    class Observer(Protocol):
        def observe(self, event: Event, setup: HookSetup) -> list[FileChange]:
            """Called before any hook judges. What it gives is `Event.changes` for them all."""

    class Recorder(Protocol):
        def record(self, trace: Trace, setup: HookSetup) -> None:
            """Called once the verdict is known. An OSError tells the user that it cannot keep its state."""


DEFAULT_TIMEOUT = 10


class Builtin:
    """The module `runtime/builtins/NAME`, which is a Decider, a Recorder or both, and its constants."""

    def __init__(self, name: str) -> None:
        __import__(f"crosshook.runtime.builtins.{name}")
        module = self.module = sys.modules[f"crosshook.runtime.builtins.{name}"]
        self.events: tuple[str, ...] = module.EVENTS  # these are the defaults of its [[hook]]
        self.tools: tuple[str, ...] = getattr(module, "TOOLS", ())
        self.on_error: str = getattr(module, "ON_ERROR", "deny")
        self.timeout: float = getattr(module, "TIMEOUT", DEFAULT_TIMEOUT)
        self.listings: bool = getattr(module, "LISTINGS", True)  # whether it wants tools that only list names
        self.withholds: bool = getattr(module, "WITHHOLDS", False)  # a tool's output, if it breaks
        self.table: str | None = getattr(module, "TABLE", None)  # its table in crosshook.toml
        self.judges, self.records = hasattr(module, "handle"), hasattr(module, "record")

    def handle(self, event: Event, setup: HookSetup) -> Decision | None:
        judge: Decider = self.module
        return judge.handle(event, setup)

    def observe(self, event: Event, setup: HookSetup) -> list[FileChange]:
        observer: Observer = self.module
        return observer.observe(event, setup)

    def record(self, trace: Trace, setup: HookSetup) -> None:
        recorder: Recorder = self.module
        recorder.record(trace, setup)


class HookSetup:
    """
    table      its table from crosshook.toml; empty when there is none
    root       the project that the agent is working in
    scope      project, user or plugin: whose crosshook.toml wired it
    base       the folder of that crosshook.toml, which paths in the table are relative to
    protected  the agents' hook, permission and sandbox files, and folders (ending in "/"). Home's begin "~/"
    scripts    absolute paths of the handler scripts wired beside it
    events     the events that its hook is wired for
    seconds    its hook's timeout
    trial      true under `try`, `doctor` and `verify`: judge as usual, but store and send nothing
    session    the id of the session that a subagent with one of its own works for
    observing  true if its answer is only logged, so it must change nothing
    wired      gives every hook of this agent's with its table: of this layer, and unless `others=False` of the others
    provenance gives who made the call, where, and under which policy, as the audit log's fields
    memo       for what it works out from the disk and these; `replay` keeps it from one call to the next
    shared     the same, for all the hooks of a call
    """

    def __init__(
        self,
        table: dict[str, Any],
        root: str,
        *,
        scope: str = "project",
        base: str | None = None,
        protected: Sequence[str] = (),
        scripts: Sequence[str] = (),
        events: Sequence[str] = (),
        seconds: float = 10,
        trial: bool = False,
        session: str | None = None,
        observing: bool = False,
        memo: dict[object, Any] | None = None,
        shared: dict[object, Any] | None = None,
        wired: Callable[..., list[tuple[CompiledHook, dict[str, Any]]]] = lambda others=True: [],
        provenance: Callable[[], dict[str, Any]] = dict,
    ) -> None:
        self.table = table
        self.root = root
        self.scope = scope
        self.base = base or root
        self.protected = protected
        self.scripts = scripts
        self.events = events
        self.seconds = seconds
        self.trial = trial
        self.session = session
        self.observing = observing
        self.wired = wired
        self.provenance = provenance
        self.memo = {} if memo is None else memo
        self.shared = {} if shared is None else shared

    @property
    def secret_paths(self) -> list[list[str]]:
        """Each layer's."""
        tables = [self.table, *(table for hook, table in self.wired() if hook.get("builtin") == "guard")]
        found = [table.get("secret_paths") for table in tables]
        return [lines for at, lines in enumerate(found) if lines and lines not in found[:at]]

    @property
    def secrets(self) -> Known:
        """The real ones, read once for all that ask."""
        from crosshook.runtime.secrets.known import Known

        listed = self.secret_paths
        if (key := ("secrets", self.root, repr(listed))) not in self.shared:
            self.shared[key] = Known(self.root, listed, remembers=not self.trial)
        known: Known = self.shared[key]
        return known

    @property
    def state_folder(self) -> str:
        """This project's own folder outside the repo. It may not exist yet."""
        return state_folder(self.root)

    def project_table(self, name: str) -> dict[str, Any]:
        """The project's own table, for a user's or a plugin's hook. It is untrusted: use it only to tighten."""
        if self.scope == "project":
            return {}
        try:
            table = fastjson.load_file(os.path.join(self.root, ".crosshook", "hooks.json"))["tables"][name]
        except (OSError, ValueError, LookupError, TypeError):
            return {}
        return table if isinstance(table, dict) else {}
