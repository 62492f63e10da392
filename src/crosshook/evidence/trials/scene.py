"""One run of an agent, scripted with harmless calls so that the events under trial happen, and what was seen in it."""

from __future__ import annotations

import dataclasses
import itertools
import math
import shlex
import shutil
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from crosshook.evidence.trials import probe
from crosshook.rig import AgentRun, Box, Request, Say, ScriptedCall, Step, load_recipe
from crosshook.rig.recipe import MCP_SERVER
from crosshook.rig.script import Reply
from crosshook.runtime import event as names
from crosshook.runtime.codec import dialect

KINDS = ("shell", "write", "edit", "read", "mcp")
_CONTENT = "read-from-"
PROBE_FILE = "crosshook_probe.py"
WATCHED_FILE = "crosshook_watched.py"  # Code, as some agents check a turn only if it edited some.
PROMPT = "the-users-prompt"
_TASK = "the-subagents-task"
_SUMMARY = f"<summary><state_snapshot>{PROMPT}</state_snapshot></summary>"
_SUBAGENT_EVENTS = {names.SUBAGENT_START, names.SUBAGENT_STOP}
_AT_A_TERMINAL = (names.PERMISSION_REQUEST, names.NOTIFICATION)  # No headless run waits for a person.
_FROM_THE_START = (names.SESSION_START, names.INSTRUCTIONS_LOADED, names.PROMPT_SUBMIT)


@dataclass(frozen=True)
class StandIn:
    """`name` stands in the call's arguments, and names whatever file it touches."""

    kind: str
    name: str

    def calls(self, box: Box) -> list[ScriptedCall]:
        """Also makes the file that the call needs."""
        recipe, path = box.recipe, box.repo / self.name
        if self.kind == "shell":
            return [recipe.shell(f"touch {self.name}")]
        if self.kind == "write":
            return [recipe.write(path, "text\n")]
        if self.kind == "read":
            return [recipe.read(box.put(path, f"{_CONTENT}{self.name}\n"))]
        if self.kind == "mcp":
            return [recipe.mcp(MCP_SERVER, "echo", {"text": self.name})]
        # The file must be read first, so its name cannot be the one that the hook acts on.
        edited = box.put(self.name.upper(), "old\n")
        return [recipe.read(edited), recipe.edit(edited, "old", self.name)]

    def ran(self, box: Box, run: AgentRun) -> bool:
        if self.kind == "read":
            return run.saw(f"{_CONTENT}{self.name}")
        if self.kind == "mcp":
            return self.name in box.echoed()
        if self.kind == "edit":
            return self.name in (box.repo / self.name.upper()).read_text("utf-8")
        return (box.repo / self.name).exists()

    def as_arguments(self) -> list[object]:
        """For the builder of this kind in `crosshook.testing`."""
        arguments: dict[str, list[object]] = {
            "shell": [f"touch {self.name}"],
            "write": [self.name, "text\n"],
            "read": [self.name],
            "mcp": [MCP_SERVER, "echo", {"text": self.name}],
            "edit": [self.name.upper(), "old", self.name],
        }
        return arguments[self.kind]


def kinds_for(box: Box) -> list[str]:
    """An agent that reads through its shell has no stand-in for reading."""
    return [kind for kind in KINDS if kind != "read" or box.recipe.read("").name != box.recipe.shell("").name]


class Trial(NamedTuple):
    event: str
    name: str
    kind: str = "shell"  # Of the tool, at a tool event.

    def word(self, purpose: str) -> str:
        return probe.word(purpose, self.event, self.name if self.kind == "shell" else f"{self.name}_{self.kind}")

    @property
    def stand_in(self) -> StandIn:
        if (self.event, self.name) == (names.POST_TOOL, "transform"):  # it needs an output that the model would see
            return StandIn("read", self.word("trial"))
        return StandIn(self.kind, self.word("trial"))


def witnessable(agent: str, wanted: Iterable[str] = names.EVENTS) -> list[str]:
    """The events that we have an adapter for and can bring about."""
    unreachable, asked = (*load_recipe(agent).unreachable_events, *_AT_A_TERMINAL), set(wanted)
    return [e for e in names.EVENTS if e in asked and e not in unreachable and dialect.load(agent).natives(e)]


def put_probe(box: Box) -> str:
    """Copies the probe into the repo, and returns the command that runs it as a handler."""
    box.put(PROBE_FILE, Path(probe.__file__).read_text("utf-8"))
    return shlex.join(["python3", PROBE_FILE, str(stage_of(box))])


def stage_of(box: Box) -> Path:
    """Where the scene and the probe leave files for each other. An agent may run hooks in its sandbox."""
    return box.repo / ".git/stage"


def clear_stage(box: Box) -> None:
    shutil.rmtree(stage_of(box), ignore_errors=True)
    stage_of(box).mkdir()
    for leftover in box.repo.glob(probe.word("*", "*", "*")):
        leftover.unlink()


class Scene:
    """Plays the trials at once: any number at tool events, and one at each other event."""

    run: AgentRun

    def __init__(self, box: Box, trials: Iterable[Trial]) -> None:
        self.box = box
        self.trials = list(trials)
        self.subagent_turns = self.summaries = self.extra_turns = 0
        self._files: set[str] = set()
        self._ran: set[Trial] = set()
        self._cues = {trial.event: trial.name for trial in self.trials if trial.event not in names.TOOL_EVENTS}
        self._ended = False

    def play(self) -> Scene:
        box, stage = self.box, stage_of(self.box)
        clear_stage(box)
        box.put(WATCHED_FILE, "state = 'old'\n")
        if names.INSTRUCTIONS_LOADED in self._cues:
            box.put(box.recipe.instructions_file, "Be brief.\n")
        self._cue(*_FROM_THE_START)
        self.run = box.run(
            self._steps(),
            PROMPT,
            approve=all(trial.name != "vouch" for trial in self.trials),
            mcp=any(trial.kind == "mcp" for trial in self.trials),
            attended=not self._cues.keys().isdisjoint(box.recipe.attended_events),
            aside=self._aside,
            timeout=180,
        )
        self._files = {path.name for folder in (stage, box.repo) for path in folder.iterdir()}
        self._ran = {trial for trial in self.trials if trial.stand_in.ran(box, self.run)}
        return self

    def fired(self, trial: Trial) -> bool:
        return trial.word("fired") in self._files

    def ran(self, trial: Trial) -> bool:
        return trial in self._ran

    def seconds(self, trial: Trial) -> float:
        """From the turn in which the model made the call to the one in which it had the result."""
        pairs = itertools.pairwise(self.run.turns)
        return next((b.arrived - a.arrived for a, b in pairs if trial.word("trial") in b.text), math.inf)

    def ran_rewritten(self, trial: Trial) -> bool:
        return trial.word("rewritten") in self._files or (
            trial.event == names.POST_TOOL and self.run.saw(trial.word("rewritten"))
        )

    def _steps(self) -> Iterator[Step]:
        recipe, events = self.box.recipe, {trial.event for trial in self.trials}
        for trial in self.trials:
            if trial.event == names.TOOL_FAILURE:
                yield recipe.failing(trial.word("trial"))
            elif trial.event in names.TOOL_EVENTS:
                yield from trial.stand_in.calls(self.box)
        if events & {names.FILE_CHANGED, names.STOP}:
            watched = self.box.repo / WATCHED_FILE
            yield recipe.read(watched)
            yield self._cueing(recipe.edit(watched, "state = 'old'", "state = 'new'"), names.FILE_CHANGED)
        if events & _SUBAGENT_EVENTS and (delegation := recipe.delegate(_TASK)):
            yield self._cueing(delegation, *_SUBAGENT_EVENTS)
        if events & {names.POST_TOOL, names.TOOL_FAILURE, names.FILE_CHANGED, *_SUBAGENT_EVENTS}:
            yield self._once_heard
        if names.PRE_COMPACT in events:
            full = dataclasses.replace(recipe.shell("echo full"), input_tokens=recipe.full_context)
            yield from (recipe.shell("seq 2000"), self._cueing(full, names.PRE_COMPACT), recipe.shell("echo on"))
        yield self._end

    def _cue(self, *events: str) -> None:
        for event in self._cues.keys() & events:
            self.box.put(stage_of(self.box) / "draft", self._cues[event]).rename(stage_of(self.box) / f"{event}.cue")

    def _cueing(self, reply: Reply, *events: str) -> Step:
        """An event is cued only when it is due, since many also fire for a subagent or a summary."""

        def step(_: Request) -> Reply:
            self._cue(*events)
            return reply

        return step

    def _once_heard(self, _: Request) -> Reply:
        """Waits for the hooks that the agent does not wait for, then takes a turn in which their answers can arrive."""
        late = (names.PRE_TOOL, names.PRE_COMPACT, names.STOP, names.SESSION_END, *_FROM_THE_START)
        due = [stage_of(self.box) / trial.word("fired") for trial in self.trials if trial.event not in late]
        hanging = probe.HANG_SECONDS if self._cues.get(names.SUBAGENT_START) == "timeout" else 0
        deadline = time.monotonic() + 4 + hanging
        while time.monotonic() < deadline and not all(path.exists() for path in due):
            time.sleep(0.05)
        if self.box.recipe.delegates_in_background and self._cues.keys() & _SUBAGENT_EVENTS:
            time.sleep(1.5 + hanging)
        return self.box.recipe.shell("echo heard")

    def _end(self, _: Request) -> Reply:
        self._cue(names.STOP, names.SESSION_END)
        self._ended = True
        return Say()

    def _aside(self, request: Request) -> Reply | None:
        asks_for_summary = self.box.recipe.summary_request
        if asks_for_summary and asks_for_summary in request.text.replace(_SUMMARY, ""):
            self.summaries += 1
            return Say(_SUMMARY)
        if request.is_turn and _TASK in request.text and PROMPT not in request.text:
            self.subagent_turns += 1
            return Say()
        self.extra_turns += request.is_turn and self._ended
        return None
