"""Makes the files match crosshook.toml. Every command that writes goes through here."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from crosshook.config import Config, Scope, Source, load
from crosshook.config.loading import parse
from crosshook.editing import Change, Claim, OwnedFile, Plan, apply, locked, plan, read_data
from crosshook.errors import CrosshookError
from crosshook.runtime.state import is_inside, source_checksum
from crosshook.wiring import binding as bindings
from crosshook.wiring.agents import every_agent
from crosshook.wiring.hooks import Wiring
from crosshook.wiring.obstacles import refuse_or_warn

# The feature that answers for each table, with a `contribute(config) -> Contribution`. Features call `sync`,
# so they are named here and not imported.
CONTRIBUTORS = {
    "instructions": "crosshook.instructions.claims",
    "permissions": "crosshook.permissions.claims",
    "mcp": "crosshook.parts.claims",
    "skill": "crosshook.parts.claims",
    "command": "crosshook.parts.claims",
    "subagent": "crosshook.parts.claims",
}


class Contribution(NamedTuple):
    """`notes` are for the user to read. A finding, such as a rule that cannot be expressed, makes the exit code 1."""

    claims: list[Claim]
    notes: list[str]
    findings: list[str]


class Outcome(NamedTuple):
    """What a sync did, or with `dry_run` would do."""

    wiring: Wiring
    plans: list[Plan]
    bound: list[str]  # the agents bound to this repo on this machine, and working
    notes: list[str]
    findings: list[str]

    @property
    def config(self) -> Config:
        return self.wiring.config

    @property
    def changes(self) -> list[Change]:
        return [change for each in self.plans for change in each.changes]

    def diff(self) -> str:
        return "".join(each.diff() for each in self.plans)


def sync(
    scope: Scope,
    edit: Callable[[Source], None] | None = None,
    *,
    dry_run: bool = False,
    bind: bool | Iterable[str] = False,
    unbind: Iterable[str] = (),
) -> Outcome:
    """Applies `edit` to crosshook.toml, then plans and writes everything, under one lock. On an error, nothing.

    `bind` is True for every agent that needs a bound entry, or names some. Without it a binding is renewed only when
    it was sound and `edit` is the sole change, so that nothing pulled is ever pinned unasked.
    """
    if bind is True and scope.user:
        raise CrosshookError("--bind ties a project's hooks to this machine; it has no meaning with --user")
    with _locks(scope, writing=not dry_run, home=bool(bind) or bool(edit and bindings.binding_of(scope))):
        config = before = load(scope)
        if edit:
            source = Source(before)
            edit(source)
            config = parse(scope, source.result())
        wiring = Wiring.of(config)
        gathered = _gather(wiring)
        plans = [
            plan(
                gathered.claims,
                root=Path.home() if scope.user else scope.root,
                ledger=scope.folder / "ledger.json",
                extra=[Change(scope.source, before.raw, config.raw)],
                confine=not scope.user,
                former=Wiring.of(before).claims() if edit and not (scope.folder / "ledger.json").exists() else (),
            )
        ]
        _inspect(wiring, gathered, plans[0])
        bound, rebinding = _binding(wiring, before, bool(edit), bind, set(unbind), plans[0], gathered.notes)
        plans += rebinding
        if not dry_run:
            for each in plans:
                apply(each)
    return Outcome(wiring, plans, bound, gathered.notes, gathered.findings)


@contextmanager
def _locks(scope: Scope, *, writing: bool, home: bool) -> Iterator[None]:
    with ExitStack() as stack:
        if writing and not scope.user:
            stack.enter_context(locked(scope.root))
        if writing and (scope.user or home):
            stack.enter_context(locked(Path.home()))
        yield


def _gather(wiring: Wiring) -> Contribution:
    config = wiring.config
    gathered = Contribution(wiring.claims(), notes=[], findings=[])
    for module in dict.fromkeys(module for table, module in CONTRIBUTORS.items() if table in config.data):
        part: Contribution = importlib.import_module(module).contribute(config)
        gathered.claims.extend(part.claims)
        gathered.notes.extend(part.notes)
        gathered.findings.extend(part.findings)
    for hook in config.hooks:
        if hook.script and not (config.scope.root / hook.script).exists():
            effect = "its calls are blocked" if hook.on_error == "deny" else "it is skipped"
            gathered.notes.append(f'Hook "{hook.name}": {hook.script} does not exist. Until it does, {effect}.')
    return gathered


def _inspect(wiring: Wiring, gathered: Contribution, planned: Plan) -> None:
    """Looks at the agents' own files that we are about to rely on."""
    scope = wiring.config.scope
    claimed = {claim.path for claim in gathered.claims if not isinstance(claim, OwnedFile)}
    for each in every_agent():
        file = each.config_file(scope) if each.host is each else None
        if file and file.path in claimed:
            found = refuse_or_warn(each, scope, file.path)
            gathered.notes.extend(f"Not in force: {what}; {fix}." for what, fix in found)
    for change in () if scope.user else planned.changes:
        if change.path in claimed and not is_inside(str(change.path), str(scope.root)):
            gathered.notes.append(
                f"{scope.shown(change.path)} is a link, so the change goes to {change.path.resolve()}"
            )


def _binding(
    wiring: Wiring,
    before: Config,
    edited: bool,
    bind: bool | Iterable[str],
    unbind: set[str],
    project: Plan,
    notes: list[str],
) -> tuple[list[str], list[Plan]]:
    """The agents that end up bound and working, and the plan for that if one is called for."""
    old = bindings.binding_of(before.scope)
    needing = set(bindings.bindable(wiring)) if not before.scope.user else set()
    kept = (set(old.agents) - unbind) & needing if old else set()
    asked = needing if bind is True else set(bind or ()) & needing
    sound = old is not None and old.changed_file() is None
    if asked or (old and (bind is True or (edited and (not kept or (sound and _was_in_sync(before)))))):
        return sorted(asked | kept), [bindings.plan_binding(wiring, asked | kept)]
    if old and not (sound and not any(c.path.is_relative_to(before.scope.folder) for c in project.changes)):
        notes.append(
            f"The bound entries for {', '.join(old.agents)} pin earlier files, so they block calls. "
            "Review the change, then run: crosshook sync --bind"
        )
        return [], []
    return sorted(kept), []


def _was_in_sync(config: Config) -> bool:
    compiled = read_data(config.scope.folder / "hooks.json") or {}
    return bool(compiled.get("source") == source_checksum(config.raw or b""))
