"""The conditions that rest on a session's past: `seen`, `changed` and `unchanged`. Where that is lost, they hold."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.builtins.rules import subagents
from crosshook.runtime.codec import dialect
from crosshook.runtime.decision import DENY, ESCALATE, Decision
from crosshook.runtime.effects.call_effects import Effects, effects_of
from crosshook.runtime.effects.shell.model import shown
from crosshook.runtime.event import PRE_TOOL, Event
from crosshook.runtime.matching.spelling import is_within, portable
from crosshook.runtime.rules.evaluating import breaches, path_list
from crosshook.runtime.rules.records import RuleSet
from crosshook.runtime.store.folders import state_home
from crosshook.runtime.store.memory import TRIAL_STATE, Memory, guarded_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.rules.records import CompiledRule

_SEEN, _NEWS, _CHANGED_IN_A_TRIAL = "rules seen", "rules news", "rules changed"
_LOST = "what this session has done cannot be read"
_MAX_EARLIER = 64


def memory_of(event: Event, setup: HookSetup) -> Memory | None:
    """A trial has none, unless it was given a folder to keep one in."""
    if setup.trial and TRIAL_STATE not in os.environ:
        return None
    return Memory(setup.root, event.agent, subagents.main_session(event, setup))


def why_it_applies(rule: CompiledRule, effects: Effects, setup: HookSetup, command: SimpleCommand | None) -> str | None:
    """The words that follow "since", or None if a condition does not hold."""
    causes = []
    try:
        if "seen" in rule:
            if not (earlier := _what_was_seen(rule["seen"], effects, setup, command)):
                return None
            causes.append(f"this session has been {earlier[0].lower()}{earlier[1:]}")
        if "changed" in rule or "unchanged" in rule:
            paths, base = _changed_paths(effects.event, setup), portable(setup.root)
            if "unchanged" in rule and any(map(path_list(rule, "unchanged", base, effects).lists, paths)):
                return None
            met = list(filter(path_list(rule, "changed", base, effects).lists, [*paths, *effects.written()]))
            if "changed" in rule and not met:
                return None
            causes += [f"this session has changed {met[0].removeprefix(base + '/')}"] if met else []
            causes += [f"it has not changed {' or '.join(rule['unchanged'])}"] if "unchanged" in rule else []
    except (OSError, ValueError, ImportError):
        return _LOST
    return " and ".join(causes)


def _what_was_seen(
    wanted: list[CompiledRule], effects: Effects, setup: HookSetup, command: SimpleCommand | None
) -> str | None:
    """In an earlier call, or in an earlier command of this one."""
    import shlex

    memory, event = memory_of(effects.event, setup), effects.event
    if memory:
        if texts := [text for each in wanted for text in memory.texts(_SEEN + fastjson.dumps(each))]:
            return texts[0]
        memory.note(_SEEN, "")  # raises where nothing could have been kept, and then an absence proves nothing
    own = [each for each in effects.commands if not each.wraps]
    last = command or (own[-1] if own else None)
    earlier = effects.commands[: effects.commands.index(last)] if last in effects.commands else []
    others = [each for each in earlier if not each.wraps and last and each.occasion is not last.occasion]
    for each in others[-_MAX_EARLIER:]:
        line = shlex.join(map(shown, each.argv))
        alone = Event(event.agent, PRE_TOOL, kind="shell", command=line, cwd=shown(each.cwd), shell="bash")
        if met := breaches(RuleSet(setup.root, wanted), Effects(alone, setup.root)):
            return _in_words(met[0][1], setup)
    return None


def _in_words(what: str, setup: HookSetup) -> str:
    from crosshook.runtime.secrets.in_text import excerpt

    return excerpt(what, setup.secrets)


def _changed_paths(event: Event, setup: HookSetup) -> list[str]:
    """What differs now from how the session found it, by undo's store. A trial is taken at its word."""
    if setup.trial:
        memory = memory_of(event, setup)
        return memory.texts(_CHANGED_IN_A_TRIAL) if memory else []
    if "changed" not in setup.shared:
        from crosshook.runtime.undo import changed_files, places
        from crosshook.runtime.undo.store import TAKEN_BACK, Store

        if places.fault_of(setup.root):
            raise OSError
        with Store(setup.root, wait=setup.seconds / 2, keeps=False) as store:
            sessions = subagents.sessions_of(event, setup)
            steps = sorted((step for each in sessions for step in store.steps(each)), key=lambda step: step["id"])
            changes = changed_files.net(
                each for step in steps for each in store.changes(step["id"]) if each.fate != TAKEN_BACK
            )
        setup.shared["changed"] = [portable(os.path.join(setup.root, each.path)) for each in changes]
    paths: list[str] = setup.shared["changed"]
    return paths


def note_the_call(trace: Trace, setup: HookSetup) -> None:
    """One that was asked about counts once it has run."""
    event, memory = trace.event, memory_of(trace.event, setup)
    if memory is None or (event.event == PRE_TOOL and trace.decision.outcome in (DENY, ESCALATE)):
        return
    subagents.note_the_session(event, setup)
    for text in setup.table["seen"]:
        met = breaches(RuleSet(setup.root, [fastjson.loads(text)]), effects_of(event, setup.root))
        if met and not memory.texts(_SEEN + text):
            memory.note(_SEEN + text, _in_words(met[0][1], setup))


def note_a_trials_changes(event: Event, setup: HookSetup) -> None:
    if memory := memory_of(event, setup):
        for path in effects_of(event, setup.root).written():
            memory.note(_CHANGED_IN_A_TRIAL, path)


def for_the_model(event: Event, setup: HookSetup, text: str | None) -> str | None:
    """Where the agent takes no text before a call, it is kept until the call is over."""
    spoken = dialect.find(event.agent)
    if not text or spoken is None or "context" in spoken.spec(event.native_event):
        return text
    if event.event == PRE_TOOL and not setup.observing and (memory := memory_of(event, setup)):
        try:
            memory.note(_NEWS, text)
        except OSError:
            pass  # the person is told all the same
    return None


def news(event: Event, setup: HookSetup) -> Decision | None:
    spoken, memory = dialect.find(event.agent), memory_of(event, setup)
    is_heard = spoken and memory and event.event != PRE_TOOL and "context" in spoken.spec(event.native_event)
    texts = memory.texts(_NEWS, forget=True) if memory and is_heard else []
    return Decision.allow(context="\n".join(texts)) if texts else None


def tampering(effects: Effects, setup: HookSetup) -> Decision | None:
    written = [each for path in effects.written() for each in effects.spellings(path)]
    outside = [path for path in written if not is_within(path, portable(setup.root))]
    if not outside:
        return None
    from crosshook.runtime.matching.paths import PathList

    # A line is also read from the list's root, which must therefore not be the project.
    guarded = PathList(map(portable, guarded_folders(setup.root)), portable(state_home()))
    if not any(guarded.is_touched(path, is_folder=True, whole_tree=True) for path in outside):
        return None
    reason = "crosshook: this would change what the rules remember of this session, which is not allowed."
    return Decision.deny(reason, {"rules": ["memory"], "final": True})
