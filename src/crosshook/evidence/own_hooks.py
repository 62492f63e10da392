"""The imported hooks and rules that an agent runs from its own file, run here as that agent would run them."""

import tempfile
from pathlib import Path

from crosshook.adapters.registry import agent
from crosshook.config import Config, Hook, resolve
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.compiling import compile_hook, dumped
from crosshook.runtime.codec.call import Call
from crosshook.runtime.engine.circumstances import Circumstances
from crosshook.runtime.engine.compiled import CompiledHook
from crosshook.runtime.engine.deciding import decide
from crosshook.runtime.engine.hooklist import HookList
from crosshook.runtime.engine.trace import Trace
from crosshook.runtime.launcher.runner import Runner


def left_to(agent_id: str, config: Config) -> list[Hook]:
    """Those that our entry leaves to it."""
    host = agent(agent_id).host.id
    return [
        hook
        for hook, _ in resolve(config).hooks
        if (source := hook.imported)
        and (agent_id in source.heard_by or (source.owner in hook.not_in and agent(source.owner).host.id == host))
    ]


def with_their_owners(wiring: Wiring) -> Wiring:
    """As if we ran each of them in its own agent too."""
    hooks = {hook["name"]: hook for hook in wiring.hooks}
    hooks |= {hook.name: _compiled(hook) for hook, _ in resolve(wiring.config).hooks if hook.imported}
    return wiring._replace(hooks=list(hooks.values()))


def _compiled(hook: Hook) -> CompiledHook:
    owner = hook.imported and hook.imported.owner
    return compile_hook(hook._replace(not_in=tuple(each for each in hook.not_in if each != owner)))


def run_own(call: Call, config: Config) -> tuple[Trace, str] | None:
    """The verdict, and what the scripts printed. None if the agent has none for this event."""
    hooks = [_compiled(hook) for hook in left_to(call.dialect.agent, config) if call.event_name in hook.events]
    if not hooks:
        return None
    listed = {**Wiring.of(config).listed("project"), "hooks": hooks, "base": str(config.scope.root)}
    with tempfile.TemporaryDirectory(prefix="crosshook-") as folder:
        Path(folder, "own.json").write_bytes(dumped(listed))
        runner = Runner(HookList(folder, "own"), trial=True)
        runner.due = runner.hooks.applying(hooks, call)
        return decide(call, runner.due, runner.run, Circumstances(runner.hooks)), runner.printed
