"""The handlers that `builtin:NAME` names. engine/builtin.py has their interface."""

TYPE_CHECKING = False
if TYPE_CHECKING:  # has the type checker hold each to that interface
    from crosshook.runtime.builtins import (
        budget,
        capture,
        context,
        guard,
        log,
        notify,
        permissions,
        redact,
        rules,
        sandbox,
        tdd,
        undo,
    )
    from crosshook.runtime.builtins import tests_before_push as push
    from crosshook.runtime.builtins import tests_before_stop as stop
    from crosshook.runtime.engine.builtin import Decider, Observer, Recorder

    _JUDGES: tuple[Decider, ...] = (budget, context, guard, permissions, redact, rules, sandbox, tdd, push, stop, undo)
    _RECORDERS: tuple[Recorder, ...] = (capture, log, notify, tdd, undo)
    _OBSERVERS: tuple[Observer, ...] = (undo,)
