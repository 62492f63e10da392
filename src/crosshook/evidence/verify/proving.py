"""Proves a repo's own wiring on a real agent, in a throwaway copy, with harmless calls."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from crosshook.adapters import registry as agents
from crosshook.config import Config, Hook, Scope, load, resolve
from crosshook.evidence.own_hooks import left_to
from crosshook.evidence.trials import judging
from crosshook.evidence.trials import scene as stand_ins
from crosshook.evidence.trials.probe import word
from crosshook.evidence.trials.scene import PROMPT, Scene, Trial, put_probe, witnessable
from crosshook.evidence.verify.asking import Question, ask
from crosshook.evidence.verify.checks import FAIL, GAP, PASS, SKIP, CheckResult, described
from crosshook.evidence.verify.confining import verify_sandboxes
from crosshook.evidence.verify.copying import consent_in_the_copy, copy_users_wiring, copy_wiring, users_hook_list
from crosshook.evidence.verify.managed_layer import verify_managed
from crosshook.outputs.managed import installed as managed
from crosshook.outputs.sync import sync
from crosshook.outputs.wiring.bound_list import binding_of
from crosshook.outputs.wiring.compiling import compile_hook
from crosshook.rig import Box, find_program, runnable_agents
from crosshook.rig.box import NOT_ON_WINDOWS
from crosshook.runtime import event as names
from crosshook.runtime import grades
from crosshook.runtime.engine.consent import named
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.grades import gaps

# The events that any short session brings about, on any version.
_EVENTS = (names.SESSION_START, names.PROMPT_SUBMIT, names.PRE_TOOL, names.POST_TOOL, names.STOP, names.SESSION_END)
_STOP_REFUSED = Trial(names.STOP, "deny")
_PROBE_NAME = "crosshook-verify"


def wired_agents(config: Config, given: str) -> dict[str, bool]:
    """The agents to verify, and whether each was asked for by name."""
    configs, by_an_administrator = configs_in_force(config), managed.agents()
    if not (configs or by_an_administrator):
        raise CrosshookError(f"no hook is wired in {config.scope.root}. See: crosshook install --help")
    chosen = agents.select(given)
    wired = (
        each
        for each in chosen
        if each in (*chosen.named, *by_an_administrator) or any(_reaches(one, each) for one in configs)
    )
    return {each: each in chosen.named for each in wired}


def _reaches(config: Config, agent: str) -> bool:
    """`all` does not ask for an agent with home config only that is not on this machine."""
    each, hooks = agents.agent(agent), [*_hooks(config, agent), *left_to(agent, config)]
    is_named = any(agent in hook.agents for hook in hooks)
    return bool(hooks) and (config.scope.user or not each.home_only or is_named or each.is_installed())


def verify_agent(config: Config, agent: str, *, by_name: bool) -> Iterator[CheckResult]:
    """Each layer that reaches it, in a run of its own."""
    is_managed = agent in managed.agents()
    for one in configs_in_force(config, agent) or ([] if is_managed else [config]):
        yield from [found] if (found := obstacle(one, agent, by_name=by_name)) else verify(one, agent)
    if is_managed:
        yield from [found] if (found := _cannot_run(agent, by_name=by_name)) else verify_managed(agent)
    if not _cannot_run(agent, by_name=False):
        yield from verify_sandboxes([config, load(Scope.home())], agent)


def configs_in_force(config: Config, agent: str | None = None) -> list[Config]:
    """The project's and the user's, if they have hooks: any, or for that agent."""
    return [one for one in (config, load(Scope.home())) if (_hooks(one, agent) if agent else resolve(one).hooks)]


def obstacle(config: Config, agent: str, *, by_name: bool) -> CheckResult | None:
    """Why the agent cannot be run. That fails only if it was asked for, or should have been possible."""
    if not _hooks(config, agent) and left_to(agent, config):
        return CheckResult(agent, SKIP, "it can be tried", "all its hooks are its own, and run without crosshook")
    if not _hooks(config, agent) and resolve(config).tables("sandbox"):
        return CheckResult(agent, SKIP, "it can be tried", "crosshook.toml gives it no hook")
    if not _hooks(config, agent):
        return CheckResult(agent, FAIL, "it can be tried", "crosshook.toml gives it no hook")
    bound = binding_of(config.scope)
    is_bound = bound and agent in bound.agents and not bound.migrated
    unbound = CheckResult(agent, FAIL, "it can be tried", "not bound on this machine (run: crosshook sync --bind)")
    needs_binding = agents.agent(agent).home_only and not config.scope.user
    return _cannot_run(agent, by_name=by_name) or (unbound if needs_binding and not is_bound else None)


def _cannot_run(agent: str, *, by_name: bool) -> CheckResult | None:
    if agent not in runnable_agents():
        return CheckResult(agent, SKIP, "it can be tried", "cannot be run on a scripted model")
    if os.name == "nt":
        return CheckResult(agent, FAIL if by_name else SKIP, "it can be tried", NOT_ON_WINDOWS)
    return (
        None
        if find_program(agent)
        else CheckResult(agent, FAIL if by_name else SKIP, "it can be tried", "not installed")
    )


def verify(config: Config, agent: str) -> list[CheckResult]:
    with Box(agent, config.scope.root.name, prefer_user=True) as box:
        subject = f"{agent} {box.version() or ''}".strip() + " (user)" * config.scope.user
        try:
            if config.scope.user and sync(config.scope, dry_run=True, cover=None).changes:
                return [CheckResult(subject, FAIL, "your own wiring is in sync", "run: crosshook sync --user")]
            copy_users_wiring(box) if config.scope.user else copy_wiring(config, box)
            return [CheckResult(subject, *line) for line in _lines(config, box)]
        except CrosshookError as error:
            return [CheckResult(subject, FAIL, "it can be tried", str(error))]


def _hooks(config: Config, agent: str) -> list[Hook]:
    each = agents.agent(agent)
    reaching = [hook for hook, _ in resolve(config).hooks if each in agents.reached_by(hook)]
    return [hook for hook in reaching if any(map(each.dialect.natives, hook.events))]


def _lines(config: Config, box: Box) -> Iterator[tuple[str, str, str]]:
    each = agents.agent(box.agent)
    hooks = _hooks(config, box.agent)
    listing = users_hook_list(box) if config.scope.user else box.repo / ".crosshook/hooks.json"
    if lacking := _not_compiled(hooks, listing):
        yield FAIL, "the launcher has every hook", f"{lacking} is not as crosshook.toml has it (run: crosshook sync)"
        return
    bound = binding_of(config.scope) if each.home_only else None
    if bound:
        listed = json.loads(listing.read_text("utf-8"))
        admitted = bound.admission(each.id, listed["hooks"], listed["tables"], config.scope.root)
        reasons = [f"{file} has changed since it was accepted" for file in admitted.behind.values()]
        for why in [*reasons, *(f"{named(hook)} waits for consent" for hook in admitted.waiting)][:1]:
            yield FAIL, "the launcher has every hook", f"{why} (run: crosshook sync --bind)"
            return
    # Only gates are run below, so this is all that would notice another hook's script is gone.
    for script in (Path(hook.within, hook.script) for hook in hooks if hook.script):
        if not (config.scope.root / script).exists():
            yield FAIL, "each handler is there", f"{script.as_posix()} is missing"
    wired = [e for e in names.EVENTS if each.dialect.natives(e) and any(e in hook.events for hook in hooks)]
    trials = [trial for event in witnessable(box.agent, wired) for trial in _trials_at(event, hooks, box)]
    if untried := [event for event in wired if all(trial.event != event for trial in trials)]:
        yield SKIP, "the hook fires", f"no stand-in for {', '.join(untried)}"
    if not trials:
        return
    answers = [answer for (answer,) in ask(box, _questions(trials, box.agent))]
    if broken := next((answer for answer in answers if answer.broken), None):
        yield FAIL, "the hooks give an answer", described(broken)
    # A strict policy may rightly refuse our stand-ins. The probe is then left to answer alone.
    objects = not broken and any(answer.outcome in ("deny", "escalate", "transform") for answer in answers)
    _add_probe(box, config, listing, keep_gates=not objects)
    yield from _tried(box, trials)


def _not_compiled(hooks: Sequence[Hook], listing: Path) -> str | None:
    """Under `all`, an earlier release left out the agents with home config only."""
    try:
        compiled = json.loads(listing.read_text("utf-8"))["hooks"]
        return next((f'hook "{h.name}"' for h in hooks if not any(_is(h, each) for each in compiled)), None)
    except (OSError, ValueError, LookupError, TypeError):
        return listing.name


def _is(hook: Hook, compiled: dict[str, Any]) -> bool:
    wanted = compile_hook(hook)
    lacking = set(wanted["agents"]) - set(compiled["agents"])
    return {**compiled, "agents": wanted["agents"]} == wanted and all(agents.agent(a).home_only for a in lacking)


def _trials_at(event: str, hooks: Sequence[Hook], box: Box) -> list[Trial]:
    """The trials that show the hook fires. Each kind of tool gets one, as each has its own place in the matcher."""
    if event == names.STOP and grades.can_block(box.agent, event):
        return [_STOP_REFUSED]
    if event not in names.TOOL_EVENTS or event not in _EVENTS:
        return [Trial(event, "allow")] if event in _EVENTS else []
    asked = {kind for hook in hooks if event in hook.events for kind in hook.tools or ("shell", "write")}
    return [Trial(event, "allow", kind) for kind in stand_ins.kinds_for(box) if kind in asked]


def _questions(trials: Sequence[Trial], agent: str) -> list[Question]:
    questions: list[Question] = [("prompt", [PROMPT], [agent])]
    calls = [trial.stand_in for trial in trials if trial.event in names.TOOL_EVENTS]
    return questions + [(call.kind, call.as_arguments(), [agent]) for call in calls]


def _add_probe(box: Box, config: Config, listing: Path, *, keep_gates: bool) -> None:
    """Adds one hook to the compiled list. Of the user's only gates stay: the rest may run tests or notify people."""
    listed = json.loads(listing.read_text("utf-8"))
    kept = names.GATE_EVENTS if keep_gates else ()
    for hook in listed["hooks"]:
        hook["events"] = [event for event in hook["events"] if event in kept]
    table = {"name": _PROBE_NAME, "command": put_probe(box), "agents": [box.agent], "events": list(_EVENTS)}
    probe = compile_hook(Hook.from_table(table))
    if config.scope.user:  # whose hooks run in their own folder
        box.put(listing.parents[1] / probe["file"], (box.repo / probe["file"]).read_text("utf-8"))
    listed["hooks"].append(probe)
    listing.write_text(json.dumps(listed), "utf-8")
    if agents.agent(box.agent).home_only and not config.scope.user:
        consent_in_the_copy(probe, listed["hooks"], box)


def _tried(box: Box, trials: Sequence[Trial]) -> Iterator[tuple[str, str, str]]:
    denials = [trial._replace(name="deny") for trial in trials if trial.event == names.PRE_TOOL]
    scene = Scene(box, [*trials, *denials]).play()
    if not scene.run.turns:
        said = " ".join(box.recipe.shown(scene.run.output).split())[-300:]
        yield FAIL, "the session starts", f"the prompt never reached the model: {said}"
        return
    silent = [_named(trial) for trial in trials if not scene.fired(trial)]
    events = ", ".join(dict.fromkeys(trial.event for trial in trials))
    yield _line("the hook fires", silent and f"not at {', '.join(silent)} (run: crosshook doctor)", events)
    if denials:
        yield from _call_lines(scene, denials)
        for gap in gaps(box.agent):
            yield GAP, f"a deny holds by way of {gap['tool']}", gap["why"]
    if _STOP_REFUSED in trials and scene.fired(_STOP_REFUSED):
        # The reason exists only once the turn has ended, so a request that holds it is a further turn.
        went_on = scene.extra_turns and scene.run.saw(_STOP_REFUSED.word("said"))
        yield _line("a refused stop keeps it working", not went_on and "it stopped")
    if scene.fired(Trial(names.PROMPT_SUBMIT, "allow")) and grades.can_block(box.agent, names.PROMPT_SUBMIT):
        denial = Trial(names.PROMPT_SUBMIT, "deny")
        result = judging.judge(denial, Scene(box, [denial]).play(), scene)
        yield _line("a denied prompt does not reach the model", result != judging.BLOCKED and f"result: {result}")


def _call_lines(scene: Scene, denials: Sequence[Trial]) -> Iterator[tuple[str, str, str]]:
    kinds = ", ".join(trial.kind for trial in denials)
    held = [trial.kind for trial in denials if not scene.ran(trial._replace(name="allow"))]
    yield _line("an allowed call runs", held and f"{', '.join(held)} did not run", kinds)
    ran = [trial.kind for trial in denials if scene.ran(trial)]
    # A call that was stopped without our reason was stopped by something else.
    unexplained = not scene.run.saw(word("said", names.PRE_TOOL, "deny")) or not all(map(scene.fired, denials))
    fault = f"{', '.join(ran)} ran" if ran else unexplained and "it was stopped, but not by the hook's answer"
    yield _line("a denied call does not", fault, "the reason reached the model")


def _named(trial: Trial) -> str:
    return f"{trial.event} for {trial.kind}" if trial.event in names.TOOL_EVENTS else trial.event


def _line(claim: str, fault: object, detail: str = "") -> tuple[str, str, str]:
    return (FAIL, claim, str(fault)) if fault else (PASS, claim, detail)
