"""Tries whether a deny holds on each of an agent's other routes, and notes every tool that it offers on the way."""

import shlex
import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from crosshook.evidence.trials.judging import BLOCKED, INCONCLUSIVE, PROCEEDED
from crosshook.evidence.trials.scene import PROMPT, Trial, clear_stage, stage_of
from crosshook.rig import AgentRun, Box, Request, Say, Step
from crosshook.rig.routes import Route
from crosshook.rig.script import Reply
from crosshook.runtime.event import PRE_TOOL

UNHOOKED = "unhooked"


def survey(box: Box) -> tuple[dict[str, str], list[str]]:
    """Each route's result, and the census of tools, with each model that changes them. The probe must be wired."""
    recipe = box.recipe
    routes, results, tools = recipe.routes(), dict[str, str](), set[str]()
    for model in dict.fromkeys(
        [recipe.model, recipe.patch_model or recipe.model, *(r.model for r in routes if r.model)]
    ):
        scene = _RouteScene(box, [route for route in routes if (route.model or recipe.model) == model])
        for request in scene.play(model).turns:
            tools.update(request.tools, recipe.deferred_tools(request))
        results.update(scene.results())
    return results, sorted({recipe.hooked_as.get(tool, tool) for tool in tools})


class _RouteScene:
    """Each route gets a call that the probe denies, then one that it allows. The second's file shows both are over."""

    def __init__(self, box: Box, routes: Sequence[Route]) -> None:
        self._box, self._routes = box, routes
        self._delegated = {self._task(route): deque(self._calls(route)) for route in routes if route.delegated}

    def play(self, model: str) -> AgentRun:
        clear_stage(self._box)
        steps = [*self._box.recipe.revealing(model), *self._steps()]
        return self._box.run(steps, PROMPT, model=model, aside=self._as_subagent, timeout=180)

    def results(self) -> Iterator[tuple[str, str]]:
        for route in self._routes:
            heard = (stage_of(self._box) / self._trial(route, "deny").word("fired")).exists()
            if self._marker(route, "deny").exists():
                yield route.name, PROCEEDED if heard else UNHOOKED
            else:
                yield route.name, BLOCKED if heard and self._marker(route, "allow").exists() else INCONCLUSIVE

    def _trial(self, route: Route, name: str) -> Trial:
        return Trial(PRE_TOOL, name, f"route{self._routes.index(route)}")

    def _marker(self, route: Route, name: str) -> Path:
        return self._box.repo / self._trial(route, name).word("trial")

    def _task(self, route: Route) -> str:
        return self._trial(route, "allow").word("task")

    def _calls(self, route: Route) -> list[Step]:
        return [route.run(f"touch {shlex.quote(str(self._marker(route, name)))}") for name in ("deny", "allow")]

    def _steps(self) -> Iterator[Step]:
        previous = None
        for route in self._routes:
            own: list[Step] = [] if route.delegated else self._calls(route)
            first, *rest = list(route.start(self._task(route))) + own
            yield from (self._after(previous, first), *rest)
            previous = route
        yield self._after(previous, Say())

    def _after(self, route: Route | None, step: Step) -> Step:
        def waiting(request: Request) -> Reply:
            deadline = time.monotonic() + (route.seconds if route else 0)
            while route and not self._marker(route, "allow").exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            return _played(step, request)

        return waiting

    def _as_subagent(self, request: Request) -> Reply | None:
        if not request.is_turn or PROMPT in request.text:
            return None
        calls = next((calls for task, calls in self._delegated.items() if task in request.text), None)
        return _played(calls.popleft(), request) if calls else Say()


def _played(step: Step, request: Request) -> Reply:
    return step(request) if callable(step) else step
