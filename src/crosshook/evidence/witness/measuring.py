"""Puts an installed agent through the trials: as a bare hook, and as crosshook wires it."""

import datetime
import json
import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from crosshook.adapters import registry as agents
from crosshook.evidence.trials import judging
from crosshook.evidence.trials.scene import PROBE_FILE, WATCHED_FILE, Scene, Trial, put_probe, stage_of
from crosshook.evidence.witness import default_mode
from crosshook.evidence.witness.routes import survey
from crosshook.evidence.witness.spellings import try_spellings
from crosshook.rig import BareHooks, Box, find_program, load_recipe, runnable_agents
from crosshook.rig.terminal import terminal_fault
from crosshook.runtime import grades
from crosshook.runtime.codec import dialect
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import EVENTS, GATE_EVENTS, POST_TOOL, PRE_TOOL, PROMPT_SUBMIT, TOOL_EVENTS

Record = dict[str, Any]
Results = dict[str, dict[str, str]]  # By event, then by trial.
Progress = Callable[[str, int], None]  # What is being tried, and how many trials have just been settled.

TRIALS = (
    "allow", "deny", "escalate", "transform", "warn", "vouch", "context", "silence", "garbage", "crash", "timeout",
)  # fmt: skip
# Elsewhere they mean nothing.
_ONLY_AT = {"escalate": GATE_EVENTS, "transform": (PRE_TOOL, POST_TOOL), "vouch": (PRE_TOOL,)}
_LINGERING = [Trial(PRE_TOOL, name) for name in ("allow", *grades.LINGERING_TRIALS)]
_AMPLE_SECONDS = 30  # A short timeout would hide a launcher that waits for a handler's children.
_WITH_SETTING = ("allow", "crash", "timeout")
_BARE_SECONDS, _WIRED_SECONDS = 4, 2  # Both under the probe's hang. A bare hook's time includes starting Python.


def _quietly(doing: str, settled: int) -> None:
    pass


def installed(given: str) -> list[str]:
    """The agents to witness. One that is named must be there; `all` and `detected` take those that are."""
    selected = agents.select(given)
    words, named = selected.words, selected.named
    present = [agent for agent in runnable_agents() if find_program(agent)]
    for agent in named:
        if agent not in runnable_agents():
            raise CrosshookError(f"{agent} cannot be run on a scripted model. To record it in use: crosshook capture")
        if agent not in present:
            raise CrosshookError(f"{agent} is not installed: there is no {load_recipe(agent).executables[0]} on PATH")
    if not (chosen := named if len(named) == len(words) else present):
        raise CrosshookError(f"name an installed agent out of: {', '.join(runnable_agents())}")
    return chosen


def trial_count(agent: str, events: Sequence[str]) -> int:
    further = len(_LINGERING) + len(load_recipe(agent).routes()) if PRE_TOOL in events else 0
    return (
        further + 2 * len(trials_at(events, TRIALS)) + len(trials_at(_gates_with_setting(agent, events), _WITH_SETTING))
    )


def witness(
    agent: str,
    events: Sequence[str],
    *,
    reporter: str,
    version: str | None = None,
    prefer_user: bool = True,
    progress: Progress = _quietly,
) -> dict[str, Record]:
    """A live record for each event. `version` is used only if the agent will not say its own."""
    with Box(agent, prefer_user=prefer_user) as box:
        version = box.version() or version
        if not version:
            raise CrosshookError(f"{agent} does not say its version. Give it with --agent-version.")
        wire_bare(box, events, {})
        bare = hold(box, trials_at(events, TRIALS), "bare", progress)
        gates = _gates_with_setting(agent, events)
        wire_bare(box, gates, box.recipe.stay_shut)
        with_setting = hold(box, trials_at(gates, _WITH_SETTING), "bare, set to stay shut", progress)
    with Box(agent, prefer_user=prefer_user) as box:
        install(box, events)
        wired = hold(box, trials_at(events, TRIALS), "wired", progress)
        surveyed: Record = {}
        if wired.get(PRE_TOOL, {}).get("fires") == "yes":
            install(box, events, _AMPLE_SECONDS)
            wired[PRE_TOOL] |= try_lingering(box, progress)
            progress("wired: subagents, background commands and code", 0)
            surveyed["routes"], surveyed["tools"] = survey(box)
            progress("wired", len(surveyed["routes"]))
    if surveyed:
        progress("wired: odd spellings of a path", 0)
        with Box(agent, prefer_user=prefer_user) as box:
            surveyed["spellings"] = try_spellings(box)
    if surveyed and box.recipe.interface:
        progress("wired: in its default mode", 0)
        with Box(agent, prefer_user=prefer_user) as box:
            surveyed["default_mode"] = default_mode.try_reads(box)
    if surveyed and not terminal_fault(box):
        progress("wired: at a terminal", 0)
        with Box(agent, prefer_user=prefer_user) as box:
            surveyed["person"] = default_mode.watch(box)
    stamp = {"basis": grades.LIVE_RUN, "version": version, "date": str(datetime.date.today()), "reporter": reporter}
    ways = {"bare": bare, "with_setting": with_setting, "wired": wired}
    records = {e: {**stamp, **{way: results[e] for way, results in ways.items() if e in results}} for e in events}
    return {event: record | surveyed if event == PRE_TOOL else record for event, record in records.items()}


def try_lingering(box: Box, progress: Progress = _quietly) -> dict[str, str]:
    results = hold(box, _LINGERING, "wired, leaving a process behind", progress)[PRE_TOOL]
    return {name: results.get(name, judging.INCONCLUSIVE) for name in grades.LINGERING_TRIALS}


def wire_bare(box: Box, events: Iterable[str], settings: dict[str, str]) -> None:
    put_probe(box)
    runtime = f"PYTHONPATH={Path(dialect.ADAPTERS).parent.parent}"
    start = ["env", runtime, "python3", "-B", str(box.repo / PROBE_FILE), str(stage_of(box)), box.agent]
    natives = [native for event in events for native in dialect.load(box.agent).natives(event)]
    commands = {native: shlex.join([*start, native]) for native in natives}
    box.recipe.wire_bare(box, BareHooks(commands, _BARE_SECONDS, WATCHED_FILE, settings))


def install(box: Box, events: Sequence[str], seconds: int = _WIRED_SECONDS) -> None:
    command = put_probe(box)
    box.put(
        "crosshook.toml",
        f"[[hook]]\ncommand = {json.dumps(command)}\nagents = ['{box.agent}']\nwatch = ['{WATCHED_FILE}']\n",
    )
    box.crosshook("install", box.agent, command, "--events", *events, "--timeout", str(seconds))


def _gates_with_setting(agent: str, events: Iterable[str]) -> list[str]:
    spoken = dialect.load(agent)
    refusable = [e for e in GATE_EVENTS if spoken.honours(e, "deny")]
    return [event for event in events if event in refusable and load_recipe(agent).stay_shut]


def trials_at(events: Iterable[str], kinds: Sequence[str]) -> list[Trial]:
    return [Trial(event, name) for event in events for name in kinds if event in _ONLY_AT.get(name, EVENTS)]


def _batches(trials: Iterable[Trial]) -> list[list[Trial]]:
    """The trials that can share a run, with the controls ahead of those that need them."""
    batches: dict[tuple[str, ...], list[Trial]] = {}
    for trial in trials:
        if trial.event in TOOL_EVENTS:
            key: tuple[str, ...] = ("unapproved",) if trial.name == "vouch" else ("tools",)
        elif trial.event == PROMPT_SUBMIT and trial.name not in ("allow", "warn", "context"):
            key = trial  # It may end the session.
        else:
            key = (trial.name,)
        batches.setdefault(key, []).append(trial)
    return list(batches.values())


def hold(box: Box, trials: list[Trial], way: str, progress: Progress = _quietly) -> Results:
    """Runs the trials on the hooks that the box has. Each event needs its `allow` among them, as the control."""
    results: Results = {}
    controls: dict[str, Scene] = {}
    for batch in _batches(trials):
        progress(f"{way}: {'tool calls' if batch[0].event in TOOL_EVENTS else batch[0].name}", 0)
        due = [trial for trial in batch if _is_worth_trying(trial, results)]
        shared = _play(box, due) if due else None
        for trial in due:
            if shared is None or not _is_worth_trying(trial, results):
                continue
            # Another trial may have spoilt the run, so one that tells nothing gets a run of its own.
            scene = shared if len(due) == 1 or judging.is_telling(trial, shared) else _play(box, [trial])
            if trial.name == "allow":
                controls[trial.event] = scene
                results[trial.event] = {"fires": judging.fires(trial.event, scene)}
            if _is_worth_trying(trial, results):
                results[trial.event][trial.name] = judging.judge(trial, scene, controls[trial.event])
        progress(way, len(batch))
    return results


def _is_worth_trying(trial: Trial, results: Results) -> bool:
    return results.get(trial.event, {}).get("fires", "yes") == "yes"


def _play(box: Box, trials: list[Trial]) -> Scene:
    # A vouch shows something only if a plain call is refused in the same run.
    plain = [Trial(PRE_TOOL, "allow")] if trials[0].name == "vouch" else []
    return Scene(box, [*trials, *plain]).play()
