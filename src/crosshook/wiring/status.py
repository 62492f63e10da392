"""One row for each agent: what is wired, how well, and what is left to the user."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from crosshook.config import Hook, Scope
from crosshook.runtime.event import EVENTS, KINDS, PRE_TOOL, SESSION_END
from crosshook.runtime.grades import NONE, enforcement_level
from crosshook.wiring.agents import Agent, agent, reached
from crosshook.wiring.obstacles import obstacles
from crosshook.wiring.sync import Outcome

ROOT_ONLY = "repo root only"
NOT_IN_FORCE = "not in force"


@dataclass(frozen=True)
class Row:
    agent: str
    file: str | None  # None when it is not wired; the first step then says why
    grades: dict[str, str]  # by event
    lacks: list[str]  # events asked for that the agent does not have
    limit: str | None
    steps: list[str]


def rows(outcome: Outcome, agents: Iterable[str], name: str | None = None) -> list[Row]:
    """For one hook, or for all of them."""
    hooks = [hook for hook in outcome.config.hooks if name in (None, hook.name)]
    return [_row(outcome, agent(agent_id), hooks) for agent_id in agents]


def _row(outcome: Outcome, each: Agent, hooks: Sequence[Hook]) -> Row:
    scope = outcome.config.scope
    mine = [hook for hook in hooks if each in reached(hook.agents, scope)]
    asked = [event for event in EVENTS if any(event in hook.events for hook in mine)]
    lacks = [event for event in asked if not each.dialect.natives(event)]
    bound = each.id in outcome.bound
    file = each.config_file(Scope.home() if each.home_only else scope)
    if not each.has_hooks:
        obstacle = f"no hooks: {each.data['no_hooks']}"
    elif each.home_only and not scope.user and not bound:
        obstacle = (
            "not bound on this machine: run crosshook sync --bind"
            if mine
            else "has home config only: name it to bind it here"
        )
    elif lacks == asked:
        obstacle = f"has no {', '.join(lacks)} event" if lacks else "has no hook here"
    elif each.host.id not in outcome.wiring.slots:
        obstacle = "has no event for those kinds of tool"
    else:
        obstacle = None
    if obstacle or file is None:
        return Row(each.id, None, {}, lacks, None, [obstacle or "has no config file"])
    in_the_way = obstacles(each, scope, file.path)
    grades = {event: NONE if in_the_way else _grade(each, event, mine) for event in asked if event not in lacks}
    limit = NOT_IN_FORCE if in_the_way else ROOT_ONLY if each.root_only and not scope.user and not bound else None
    keys = ("step", "user_step" if scope.user or each.home_only else "trust")
    steps = [f"{what}: {fix}" for what, fix in in_the_way] + [each.data[key] for key in keys if key in each.data]
    return Row(each.id, scope.shown(file.path), grades, lacks, limit, [*steps, *_shortfalls(outcome, each, mine)])


def _shortfalls(outcome: Outcome, each: Agent, hooks: Sequence[Hook]) -> Iterator[str]:
    """Where this agent does less than the hooks ask."""
    spoken, watched = each.dialect, each.entry.get("watch_event")
    if watched and any(spoken.spec(watched)["event"] in hook.events and not hook.watch for hook in hooks):
        yield 'for file_changed, add watch = ["FILE", ...] to the hook'
    heard = {kind for native in spoken.natives(PRE_TOOL) for kind in spoken.events[native].get("kinds", KINDS)}
    unheard = [kind for kind in KINDS if kind not in heard and any(kind in hook.tools for hook in hooks)]
    if unheard:
        yield f"has no event for {', '.join(unheard)} tools"
    for slot in outcome.wiring.slots[each.host.id]:
        if slot.event != SESSION_END and any(slot.event in h.events and h.timeout > slot.budget for h in hooks):
            yield f"allows hooks only {slot.budget:.0f} seconds"
            break


def _grade(each: Agent, event: str, hooks: Sequence[Hook]) -> str:
    grade = enforcement_level(each.id, event)
    shut = any(event in hook.events and hook.on_error == "deny" for hook in hooks)
    # The grade is for a gate. A hook told to allow when it breaks does not stay shut.
    return "best-effort" if grade in ("enforced", "enforceable") and not shut else grade


def headline(row: Row) -> str:
    """The grades in a few words, gate first."""
    if len(set(row.grades.values())) == 1:
        said = next(iter(row.grades.values()))
    else:
        order = sorted(row.grades, key=lambda event: event != PRE_TOOL)
        grouped = {
            grade: [event for event in order if row.grades[event] == grade] for grade in map(row.grades.get, order)
        }
        said = "; ".join(f"{grade} at {', '.join(events)}" for grade, events in grouped.items())
    return f"{said}, {row.limit}" if row.limit else said
