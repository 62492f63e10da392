"""The pre_tool hooks of each scope, compiled afresh from crosshook.toml and run as the launcher runs them."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crosshook.config import Hook, Scope, load
from crosshook.editing import read_data
from crosshook.evidence.own_hooks import with_their_owners
from crosshook.outputs.managed import installed as managed
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.compiling import compile_hook, dumped
from crosshook.outputs.wiring.local import with_local_hooks
from crosshook.outputs.wiring.runtime_file import launcher_files
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.composing import filled, put_field
from crosshook.runtime.engine.circumstances import Circumstances
from crosshook.runtime.engine.compiled import CompiledHook, CompiledList
from crosshook.runtime.engine.deciding import decide
from crosshook.runtime.engine.hooklist import HookList
from crosshook.runtime.engine.trace import HookRun, Trace
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.launcher.runner import Runner
from crosshook.runtime.store.memory import TRIAL_STATE

# These judge a call by itself. Any other built-in runs tests, tells people, or needs the session to be live.
_REPLAYED_BUILTINS = ("guard", "permissions", "rules")


class ReplayPolicy:
    """`handlers` names the user's own programs among the hooks, and `left_out` the gates that are not replayed."""

    def __init__(self, lists: Sequence[CompiledList]) -> None:
        self._lists = lists
        self.log_table: dict[str, Any] = next((each["tables"]["log"] for each in lists if "log" in each["tables"]), {})
        self.hooks: list[CompiledHook] = []
        self.left_out: list[str] = []
        self._list_of: dict[str, int] = {}
        for index, listed in enumerate(lists):
            for hook in (hook for hook in listed["hooks"] if PRE_TOOL in hook["events"] and hook.get("judges", True)):
                if "builtin" in hook and hook["builtin"] not in _REPLAYED_BUILTINS:
                    self.left_out.append(hook["name"])
                    continue
                own = hook.copy()
                own["name"] += "" if listed["scope"] == "project" else f" ({listed['scope']})"
                own.pop("arguments", None)  # So a script is a new process, not a fork of the command line.
                self._list_of[own["name"]] = index
                self.hooks.append(own)
        self.handlers = [hook["name"] for hook in self.hooks if "builtin" not in hook]

    @classmethod
    def in_force(cls, scope: Scope) -> ReplayPolicy:
        lists = [
            _listed(with_their_owners(with_local_hooks(Wiring.of(load(scope))))),
            _listed(Wiring.of(load(Scope.home()))),
        ]
        if (own := managed.scope()) and (installed := read_data(own.folder / "hooks.json")):
            lists.append(installed | {"base": str(own.root)})
        return cls(lists)

    @classmethod
    def of_the_guard(cls, scope: Scope) -> ReplayPolicy:
        guard = compile_hook(Hook.from_table({"command": "builtin:guard"}))
        return cls([_listed(Wiring.of(load(scope))._replace(hooks=[guard]))])

    @contextmanager
    def deciding(self) -> Iterator[Callable[[Call], Trace]]:
        with tempfile.TemporaryDirectory(prefix="crosshook-replay-") as folder:
            for name, data in launcher_files().items() if self.handlers else ():  # Handlers import the runtime.
                Path(folder, name).write_bytes(data)
            runners = [_runner(listed, Path(folder, f"{n}.json")) for n, listed in enumerate(self._lists)]
            hosts = runners[0].hooks.data["hosts"]

            def run_hook(hook: CompiledHook, call: Call) -> HookRun:
                runner = runners[self._list_of[hook["name"]]]
                runner.printed = ""
                return runner.run(hook, _spelt_out(call) if "protocol" in hook else call)

            def decided(call: Call) -> Trace:
                host = hosts.get(call.dialect.agent, call.dialect.agent)
                due = runners[0].hooks.applying([hook for hook in self.hooks if host in hook["agents"]], call)
                return decide(call, due, run_hook, Circumstances(runners[0].hooks))

            os.environ[TRIAL_STATE] = os.path.join(folder, "state")  # for the handlers' own folders
            try:
                yield decided
            finally:
                del os.environ[TRIAL_STATE]


def _spelt_out(call: Call) -> Call:
    """A past call has only `known` fields, and a script that was written for its agent reads the payload."""
    payload = filled(call.payload, {"$cwd": call.text("cwd"), "$session": call.text("session_id")})
    for field, value in {**call.known, "native_event": call.native}.items():
        if value is not None:
            put_field(payload, call.dialect, call.spec, field, value)
    return Call(call.dialect, payload, call.native, call.known)


def _listed(wiring: Wiring) -> CompiledList:
    scope = wiring.config.scope
    return {**wiring.listed("user" if scope.user else "project"), "base": str(scope.root)}


def _runner(listed: CompiledList, file: Path) -> Runner:
    file.write_bytes(dumped(listed))
    return Runner(HookList(str(file.parent), file.stem), trial=True)
