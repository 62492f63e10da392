"""One row for each agent: what is wired, how well, and what is left to the user."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from crosshook.adapters.registry import Agent, agent, reached_by, select
from crosshook.config import Hook
from crosshook.config.layers import resolve
from crosshook.config.model import MANAGED, PROJECT, USER
from crosshook.outputs.managed.installed import REPAIR, Installed, InstalledAgent, hooks_of
from crosshook.outputs.sync import SyncResult
from crosshook.reports.in_force import Inspection
from crosshook.reports.in_force.places import Obstacle, is_problem
from crosshook.runtime.decision import TRANSFORM
from crosshook.runtime.event import EVENTS, GATE_EVENTS, KINDS, POST_TOOL, PRE_TOOL, SESSION_END
from crosshook.runtime.grades import NONE, enforcement_level, gaps, with_gaps

ROOT_ONLY = "repo root only"
NOT_IN_FORCE = "not in force"
IN_CLONES = "not in force in clones"
# What stands beside the grade, gravest first.
_LIMITS = {
    "off": NOT_IN_FORCE,
    "bound earlier": "as last bound",
    "waits": "in part",
    "not in clones": IN_CLONES,
    "root only": ROOT_ONLY,
}
_NEARLY = 0.95  # a hook that gets this share of its timeout is not worth a remark
_TRUST = ("untrusted", "will ask", "trust unknown")


@dataclass(frozen=True)
class Row:
    agent: str
    file: str | None  # None when it is not wired; the first step then says why
    grades: dict[str, str]  # by event
    lacks: list[str]  # events asked for that the agent does not have
    limit: str | None
    steps: list[str]
    layer: str = PROJECT
    gaps: list[str] = field(default_factory=list)  # tools by which a call gets past every hook
    in_force: bool = False  # nothing is known to keep the agent from loading the hooks here
    lapsed: bool = False  # a gate is wired and not in force, and that matters on this machine or to the team
    only_recorded: list[str] = field(default_factory=list)  # events at which no hook judges, as with the log alone
    waiting: bool = False  # its bound entry leaves something out until the person consents


def rows(synced: SyncResult, agents: Iterable[str], name: str | None = None) -> list[Row]:
    """For one hook, or for all of them."""
    inspection = Inspection(synced)
    wired = synced.wiring.agents
    return [
        row_of(inspection, each, inspection.obstacles(each) if each in wired else [], name)
        for each in map(agent, agents)
    ]


def row_of(inspection: Inspection, each: Agent, obstacles: Sequence[Obstacle], name: str | None = None) -> Row:
    synced, scope = inspection.synced, inspection.scope
    mine = [hook for hook, _ in resolve(synced.config).hooks if name in (None, hook.name) and each in reached_by(hook)]
    asked = [event for event in EVENTS if any(event in hook.events for hook in mine)]
    lacks = [event for event in asked if not each.dialect.natives(event)]
    effects = {one.effect for one in obstacles}
    lapsed = any(is_problem(each, one) for one in obstacles) and _has_a_gate(synced, each)
    layer, file = USER if scope.user else PROJECT, inspection.hook_file(each)
    unbound = next((f"{one.what}: {one.fix}" for one in obstacles if one.effect == "unbound" and mine), None)
    why_not = _why_not_wired(synced, each, asked, lacks, unbound)
    if why_not or file is None:
        return Row(each.id, None, {}, lacks, None, [why_not or "has no config file"], layer, lapsed=lapsed)
    grades = {event: NONE if "off" in effects else _grade(each, event, mine) for event in asked if event not in lacks}
    limit = next((said for effect, said in _LIMITS.items() if effect in effects), None)
    steps = [f"{one.what}: {one.fix}" for one in obstacles if one.effect not in _TRUST]
    steps += [*filter(None, [each.data.get("step")]), *(one.fix for one in obstacles if one.effect in _TRUST)]
    steps += _shortfalls(synced, each, mine)
    tools = [gap["tool"] for gap in gaps(each.id)] if grades.get(PRE_TOOL, NONE) != NONE else []
    in_force = not effects & {"off", "untrusted"}
    shown, waiting = scope.shown(file.path), bool(effects & {"waits", "waits in part", "bound earlier"})
    return Row(each.id, shown, grades, lacks, limit, steps, layer, tools, in_force, lapsed, _unjudged(mine), waiting)


def managed_row(managed: Installed, one: InstalledAgent) -> Row:
    each, whole = agent(one.id), not (one.faults or managed.faults)
    mine = [hook for layer in managed.layers for hook in hooks_of(layer) if one.id in select(hook.agents)]
    asked = [event for event in EVENTS if any(event in hook.events for hook in mine)]
    lacks = [event for event in asked if not each.dialect.natives(event)]
    grades = {event: _grade(each, event, mine) if whole else NONE for event in asked if event not in lacks}
    tools = [gap["tool"] for gap in gaps(one.id)] if grades.get(PRE_TOOL, NONE) != NONE else []
    steps, limit = [f"{fault}: {REPAIR}" for fault in one.faults], None if whole else NOT_IN_FORCE
    lapsed = not whole and each.is_installed()
    return Row(one.id, one.file, grades, lacks, limit, steps, MANAGED, tools, whole, lapsed, _unjudged(mine))


def _unjudged(hooks: Sequence[Hook]) -> list[str]:
    """Undo stops no call, and redaction only a write, so how well one can be stopped elsewhere is no matter to them."""
    judges = (hook for hook in hooks if not hook.interface or hook.interface.judges)
    own = {"undo": (), "sandbox": (), "redact": (PRE_TOOL,)}
    judged = {event for hook in judges for event in hook.events if event in own.get(hook.builtin or "", EVENTS)}
    return [event for event in EVENTS if event not in judged and any(event in hook.events for hook in hooks)]


def _has_a_gate(synced: SyncResult, each: Agent) -> bool:
    return any(
        each.host.id in hook["agents"] and set(hook["events"]) & set(GATE_EVENTS)
        for hook in synced.wiring.hooks
        if hook.get("judges", True) and hook.get("mode") != "observe"
    )


def _why_not_wired(
    synced: SyncResult, each: Agent, asked: list[str], lacks: list[str], unbound: str | None
) -> str | None:
    if not each.has_hooks:
        return f"no hooks: {each.data['no_hooks']}"
    if unbound:
        return unbound if each in synced.agents else "has home config only, and is not on this machine"
    if lacks == asked:
        return f"has no {', '.join(lacks)} event" if lacks else "has no hook here"
    return None if each.host.id in synced.wiring.slots else "has no event for those kinds of tool"


def _shortfalls(synced: SyncResult, each: Agent, hooks: Sequence[Hook]) -> Iterator[str]:
    """Where this agent does less than the hooks ask."""
    config = synced.config
    if each.id not in select(config.default_agents) and any(
        "agents" not in rule for rule in config.data.get("rule", ())
    ):
        yield 'the rules skip it: add it to "agents" at the top of crosshook.toml, then run crosshook sync'
    spoken, watched = each.dialect, each.entry.get("watch_event")
    if watched and any(spoken.spec(watched)["event"] in hook.events and not hook.watch for hook in hooks):
        yield 'for file_changed, add watch = ["FILE", ...] to the hook'
    heard = {kind for native in spoken.natives(PRE_TOOL) for kind in spoken.events[native].get("kinds", KINDS)}
    builtins = {hook.builtin for hook in hooks}
    if "redact" in builtins and "guard" not in builtins and not spoken.honours(POST_TOOL, TRANSFORM):
        yield "cannot replace a tool's output, so builtin:redact hides nothing: run crosshook guard init"
    unheard = [kind for kind in KINDS if kind not in heard and any(kind in hook.tools for hook in hooks)]
    if unheard:
        yield f"has no event for {', '.join(unheard)} tools"
    for slot in synced.wiring.slots[each.host.id]:
        if slot.event != SESSION_END and any(
            slot.event in h.events and h.timeout * _NEARLY > slot.budget for h in hooks
        ):
            yield f"allows hooks only {slot.budget:.0f} seconds"
            break


def _grade(each: Agent, event: str, hooks: Sequence[Hook]) -> str:
    grade = enforcement_level(each.id, event)
    shut = any(event in hook.events and hook.on_error == "deny" for hook in hooks)
    # The grade is for a gate. A hook told to allow when it breaks does not stay shut.
    return "best-effort" if grade in ("enforced", "enforceable") and not shut else grade


def headline(row: Row) -> str:
    """The grades in a few words, gate first. Beside a gate, an event that can only ever be watched goes unsaid."""
    if row.file is None:
        return "not wired"
    judged = [event for event in row.grades if event not in row.only_recorded]
    if any(event in GATE_EVENTS for event in judged):
        judged = [event for event in judged if event in GATE_EVENTS or row.grades[event] != "detect"]
    by_grade: dict[str, list[str]] = {}
    for event in sorted(judged, key=lambda event: event != PRE_TOOL):
        by_grade.setdefault(row.grades[event], []).append(event)
    parts = []
    for grade, events in by_grade.items():
        said = with_gaps(grade, row.agent) if row.gaps and PRE_TOOL in events else grade
        parts.append(said if len(by_grade) == 1 else f"{said} at {', '.join(events)}")
    return ("; ".join(parts) or "only records") + (f", {row.limit}" if row.limit else "")
