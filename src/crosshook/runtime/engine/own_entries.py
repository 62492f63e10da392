"""Whether an agent runs an imported hook from its own file, so that we need not. In doubt the answer is no."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.event import SESSION_START
from crosshook.runtime.store.sessions import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook

_SAME_PROCESS = ("clear", "compact", "resume")  # such a session may keep the hooks that were loaded before


def is_run_by_the_agent(hook: CompiledHook, call: Call, host: str, root: str | None) -> bool:
    """`root` is the project, if the call came by its own entry: then the agent loads and trusts the project's files."""
    if host in hook.get("not_in", ()):
        return True
    if "imported" not in hook or root is None:
        return False
    source, agent = hook["imported"], call.dialect.agent
    if source["returned"] and agent == source["owner"]:
        needs_trust = call.dialect.data.get("trusts_each_hook")
        known = _loaded(hook, call, root).count() and (not needs_trust or trusted(hook, root).count())
        return bool(known) and _is_in_its_file(hook, root)
    return agent in source["heard_by"] and _is_heard_as_written(hook, call, root) and _is_in_its_file(hook, root)


def in_a_subfolder(hook: CompiledHook, agent: str) -> CompiledHook:
    """The hook as a binding runs it for an agent that was started below the root, and so has not read its own file."""
    if hook.get("missed_by") != agent:
        return hook
    hook = hook.copy()
    hook.pop("imported", None)
    return {**hook, "agents": [*hook["agents"], agent], "not_in": []}


def note_a_start(hooks: Sequence[CompiledHook], call: Call, root: str) -> None:
    """An agent that has just started has loaded what its file holds."""
    if call.event_name == SESSION_START and call.payload.get("source") not in _SAME_PROCESS and call.text("session_id"):
        for hook in (hook for hook in hooks if "imported" in hook and hook["imported"]["returned"]):
            if hook["imported"]["owner"] == call.dialect.agent and _is_in_its_file(hook, root):
                _loaded(hook, call, root).add()


def trusted(hook: CompiledHook, root: str) -> Tally:
    """Counts if a sync has seen that the agent trusts the entry, in its file as that is now."""
    return Tally(root, "trusted", hook["command"], _text_of(os.path.join(root, hook["imported"]["file"])))


def _loaded(hook: CompiledHook, call: Call, root: str) -> Tally:
    return Tally(root, "loaded", call.dialect.agent, call.text("session_id"), hook["command"], hook["natives"])


def _is_heard_as_written(hook: CompiledHook, call: Call, root: str) -> bool:
    facts = call.dialect.data["runs_itself"][hook["imported"]["file"]]
    switches = (os.path.join(root, os.path.expanduser(name)) for name in facts.get("unless_files", ()))
    if any(name in os.environ for name in facts.get("unless_variables", ())):
        return False
    if any(facts["unless_word"] in _text_of(path) for path in switches):
        return False
    if call.tool is None:
        return True
    # For any other matcher, the hook hears from us of the files that the call writes.
    name = facts["tools"].get(call.tool)
    return name is not None and name in hook.get("matcher", name).split("|")


def _is_in_its_file(hook: CompiledHook, root: str) -> bool:
    text, command = _text_of(os.path.join(root, hook["imported"]["file"])), hook["command"]
    return command in text or fastjson.dumps(command)[1:-1] in text


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
