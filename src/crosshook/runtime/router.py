"""`Hooks`: one script, with a function for each moment."""

from __future__ import annotations

from crosshook.runtime import api, hints
from crosshook.runtime.answering import call_behind
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.codec.kinds import counts_as
from crosshook.runtime.decision import Decision, Handler, combine
from crosshook.runtime.engine.judging import judge
from crosshook.runtime.engine.trace import HookRun
from crosshook.runtime.event import (
    EVENTS,
    FILE_CHANGED,
    KINDS,
    POST_TOOL,
    PRE_TOOL,
    PROMPT_SUBMIT,
    STOP,
    UNKNOWN,
    Event,
)
from crosshook.runtime.failure import consult
from crosshook.runtime.hints import Callable, Iterable, Iterator
from crosshook.runtime.values import FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import overload

    from crosshook.runtime.codec.call import Call

FileHandler = Callable[[Event, FileChange], "Decision | None"]


class Hooks:
    """Routes each event to the functions registered for it, and combines their decisions. It is itself a handler."""

    def __init__(self) -> None:
        self._routes: list[tuple[str, tuple[str, ...], Handler]] = []
        self._file_routes: list[FileHandler] = []

    def on(self, event: str, kind: str | Iterable[str] | None = None) -> Callable[[Handler], Handler]:
        """For one event, and optionally only some kinds of tool."""
        kinds = (kind,) if isinstance(kind, str) else tuple(kind or ())
        _check("event", event, (*EVENTS, UNKNOWN))
        for each in kinds:
            _check("kind", each, KINDS)

        def register(handler: Handler) -> Handler:
            self._routes.append((event, kinds, handler))
            return handler

        return register

    if TYPE_CHECKING:

        @overload
        def before_execution(self, handler: Handler) -> Handler: ...
        @overload
        def before_execution(self, *, kind: str | Iterable[str] | None = None) -> Callable[[Handler], Handler]: ...
        def before_execution(self, handler: hints.Any = None, *, kind: hints.Any = None) -> hints.Any: ...

    else:

        def before_execution(self, handler=None, *, kind=None):
            """Before a tool call of any kind, or with `kind=` only of those."""
            if isinstance(handler, str):
                handler, kind = None, handler
            register = self.on(PRE_TOOL, kind)
            return register(handler) if handler else register

    def after_file_edit(self, handler: FileHandler) -> FileHandler:
        """Called with (event, change) once for each file changed, and for each end of a rename."""
        self._file_routes.append(handler)
        return handler

    def prompt_submit(self, handler: Handler) -> Handler:
        return self.on(PROMPT_SUBMIT)(handler)

    def stop(self, handler: Handler) -> Handler:
        """Skipped while `stop_active`, so a deny cannot keep the agent working for ever."""
        self.on(STOP)(lambda event: None if event.stop_active else handler(event))
        return handler

    def run(
        self,
        agent: str | None = None,
        stdin: hints.IO[hints.Any] | None = None,
        stdout: hints.IO[hints.Any] | None = None,
        *,
        exit: bool = True,
    ) -> int:
        return api.run(self, agent, stdin, stdout, exit=exit)

    def __call__(self, event: Event) -> Decision:
        handlers = [
            h for name, kinds, h in self._routes if name == event.event and (not kinds or counts_as(event, kinds))
        ]
        if event.event == PRE_TOOL and len(handlers) > 1:
            return _judged_together(handlers, event)
        if event.event in (POST_TOOL, FILE_CHANGED) and self._file_routes:
            handlers += [_for_file(route, change) for change in _each_end(event.files) for route in self._file_routes]
        return combine(consult(handler, event) for handler in handlers)


def _judged_together(handlers: list[Handler], event: Event) -> Decision:
    """As separate hooks are: when one function rewrites the call, the others judge the rewritten one."""
    original = call_behind(event, event.agent)

    def run_handler(handler: Handler, call: Call) -> HookRun:
        name = getattr(handler, "__name__", "handler")
        return HookRun(name, consult(handler, event if call is original else event_of(call)), None)

    return judge(original, handlers, run_handler)[1]


def _for_file(route: FileHandler, change: FileChange) -> Handler:
    return lambda event: route(event, change)


def _each_end(files: list[FileChange]) -> Iterator[FileChange]:
    for change in files:
        if change.action != "read":
            yield change
        if change.new_path:
            yield type(change)(change.new_path, change.action, change.new_path, change.content, change.edits)


def _check(what: str, name: str, choices: tuple[str, ...]) -> None:
    if name not in choices:
        from crosshook.runtime.errors import unknown_name

        raise ValueError(unknown_name(what, str(name), choices))
