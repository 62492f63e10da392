"""A session as a story: each call, what came of it, and what it really changed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

from crosshook.reports.audit.calls import NOT_RUN, Call, Calls
from crosshook.reports.audit.reading import Record
from crosshook.reports.changes import StepReport
from crosshook.runtime.event import PRE_TOOL, PROMPT_SUBMIT

_BEGINS_WITHIN = 90  # seconds between a call's record and its step, as undo may take a minute
_WORDS = 24  # undo and the log quote a long command differently further on


@dataclass(eq=False)
class Scene:
    """A call with its steps, or steps that no call accounts for. `sequel` is the call that a grant then let through."""

    time: str
    call: Call | None = None
    steps: list[tuple[str, StepReport]] = field(default_factory=list)  # each with its checkout's root
    sequel: "Scene | None" = None


def story(records: Iterable[Record], steps: Sequence[tuple[str, StepReport]]) -> list[Scene]:
    """`records` and `steps` are of one session. A step from before the first record is left out."""
    scenes = [Scene(call.first.get("time", ""), call) for call in Calls().of(records) if _is_worth_telling(call)]
    _link_grants(scenes)
    by_time: dict[int, list[tuple[Scene, Call]]] = defaultdict(list)
    for scene in scenes:
        if scene.time and scene.call and scene.call.first.get("event") == PRE_TOOL:
            by_time[int(_seconds(scene.time) // _BEGINS_WITHIN)].append((scene, scene.call))
    began = scenes[0].time if scenes else ""
    for root, step in steps:
        slot = int(_seconds(step.time) // _BEGINS_WITHIN)
        owner = _owner(step, [pair for near in (slot - 1, slot, slot + 1) for pair in by_time.get(near, ())])
        if owner:
            owner.steps.append((root, step))
        elif step.time >= began:
            scenes.append(Scene(step.time, steps=[(root, step)]))
    return sorted(scenes, key=lambda scene: scene.time)


def _is_worth_telling(call: Call) -> bool:
    record = call.first
    return call.is_of_a_tool or record.get("event") == PROMPT_SUBMIT or record.get("outcome") != "allow"


def _link_grants(scenes: list[Scene]) -> None:
    stopped: dict[str, Scene] = {}
    for scene in scenes:
        if scene.call and scene.call.first.get("event") == PRE_TOOL:
            words = repr([scene.call.first.get(key) for key in ("tool", "command", "paths", "url")])
            if scene.call.first.get("grant") and words in stopped:
                stopped.pop(words).sequel = scene
            elif scene.call.result == NOT_RUN:
                stopped[words] = scene


def _owner(step: StepReport, near: list[tuple[Scene, Call]]) -> Scene | None:
    """A step begins as its call is logged. It quotes a command, and changes the files that another tool names."""
    best: tuple[bool, int, float] = (False, 0, 0)
    files = tuple(f"/{file.path.lstrip('/')}" for file in step.files)
    owner = None
    for scene, call in near:
        if call.first.get("outcome") == "deny" or (call.end and call.end.get("time", "") < step.time):
            continue
        words = " ".join((call.first.get("command") or call.first.get("tool") or "").split())
        shared = sum(1 for _ in takewhile(bool, map(str.__eq__, words[:_WORDS], step.call)))
        named = () if call.first.get("command") else call.first.get("paths") or ()
        names_one = any(f"/{path}".replace("\\", "/").endswith(files) for path in named)
        fit = names_one, shared, -abs(_seconds(scene.time) - _seconds(step.time))
        if (names_one or shared >= len(words.partition(" ")[0][:_WORDS])) and fit > best:
            best, owner = fit, scene
    return owner


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()
