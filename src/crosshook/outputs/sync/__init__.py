"""Makes the files match crosshook.toml. Every command that writes goes through here."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from crosshook import __version__
from crosshook.adapters.registry import Agent, every_agent
from crosshook.config import Config, ConfigEditor, Origin, Scope, load, resolve
from crosshook.config.loading import parse
from crosshook.config.pack_copies import as_staged
from crosshook.config.patterns import read_narrowly
from crosshook.config.scope import has_lost_its_ledger, last_compiled, ledger_path, ledger_root
from crosshook.editing import Block, Change, Claim, OwnedFile, Plan, apply, locked, plan
from crosshook.editing.claims import Contribution
from crosshook.editing.ledger import Ledger, refuse_newer
from crosshook.editing.planning import OnEdit, read_ledger
from crosshook.editing.sides import is_conflicted
from crosshook.editing.text import supposing
from crosshook.outputs.sync import (
    edits,
    leftovers,
    merging,
    nesting,
    other_systems,
    privacy,
    repo_tools,
    returning,
    sparse,
)
from crosshook.outputs.sync.binding import Cover, Rebinding, as_it_is, left_alone, rebind, remembered
from crosshook.outputs.wiring.binding import admission
from crosshook.outputs.wiring.bound_list import Binding
from crosshook.outputs.wiring.bound_list import folder as bound_folder
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.hook_file import faults, refuse_a_slip
from crosshook.outputs.wiring.script_reading import registered_events
from crosshook.runtime.engine.hooklist import LOCAL_LIST, LOCAL_SOURCE
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.repos import is_inside

_MOST_POINTED_OUT = 20
_THIS_MACHINE = Cover()


class SyncResult(NamedTuple):
    """What a sync did, or with `dry_run` would do."""

    wiring: Wiring
    plans: list[Plan]
    bound: list[str]  # the agents bound to this repo on this machine
    notes: list[str]
    findings: list[str]
    bound_earlier: bool = False  # their entries run a hook as it was when a person accepted it
    standing: frozenset[str] = frozenset()  # those of `notes` that are advice on files that did not change
    binding: Binding | None = None  # that which serves this repo
    generated: frozenset[Path] = frozenset()  # each file that we write in, changed or not

    @property
    def agents(self) -> list[Agent]:
        """Those that some hook reaches. One with home config only must also be named, bound or installed."""
        known = {*self.bound, *self.wiring.named} if not self.config.scope.user else None
        return [e for e in self.wiring.agents if known is None or not e.home_only or e.id in known or e.is_installed()]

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
    edit: Callable[[ConfigEditor], None] | None = None,
    *,
    dry_run: bool = False,
    bind: bool | Iterable[str] = False,
    unbind: Iterable[str] = (),
    given: Iterable[Change] = (),
    team_only: bool = False,
    cover: Cover | None = _THIS_MACHINE,
    upgrading: bool = True,
    write: Callable[[Plan], None] = apply,
) -> SyncResult:
    """Applies `edit` to crosshook.toml, then plans and writes everything, under one lock. On an error, nothing.

    The agents on this machine that need a binding get one. `bind` is True to consent to the repo's scripts in every
    such agent, or names some. With `cover=None` the home folder is left alone.
    `given` are changes to other files, on top of which the sync is planned.
    `team_only` leaves crosshook.local.toml out, as CI would. Without `upgrading`, what 0.2.0 imported stays as it is.
    """
    if bind is True and scope.user:
        raise CrosshookError("--bind ties a project's hooks to this machine; it has no meaning with --user")
    bind = bind if isinstance(bind, bool) else list(bind)
    with _locks(scope, writing=not dry_run):
        refuse_newer(last_compiled(scope).get("release"), scope.folder)
        ledger = read_ledger(ledger_path(scope), confine=not scope.user)
        settled = [*merging.settle(scope, ledger_root(scope), ledger), *given]
        with supposing({change.path: change.after for change in settled}):
            sparse.refuse_what_the_config_needs(scope)
            config = before = load(scope)
            if edit:
                editor = ConfigEditor(before)
                edit(editor)
                config = parse(scope, editor.result())
            upgrade = returning.upgraded(config, ledger) if upgrading else returning.Upgrade(config)
        settled = merging.joined(settled, upgrade.files)
        with supposing({change.path: change.after for change in settled}):
            wiring = Wiring.of(config := upgrade.config)
            parts = list(_contributions(config))
            gathered = _gather(wiring, parts)
            gathered.notes.extend(upgrade.notes)
            sparse.refuse_missing(scope, sparse.literally(scope, (claim.path for claim in gathered.claims)))
            if gathered.claims and not (edit and scope.folder.exists()):  # an edit may be taking it out, bit by bit
                nesting.refuse_hiding(scope)
            planned = _plan(wiring, before, gathered, "leave" if edit else "replace", is_upgrade=bool(upgrade.notes))
            _inspect(wiring, gathered, planned)
        planned = returning.in_a_safe_order(merging.including(planned, settled), upgrade)
        if not team_only and any(map(Path.exists, (scope.root / LOCAL_SOURCE, scope.folder / LOCAL_LIST))):
            from crosshook.outputs.wiring import local

            planned = merging.including(planned, local.changes(wiring))
            gathered.notes.extend(local.notes(wiring))
        rebinding = as_it_is(scope)
        if cover and not team_only:
            rebinding = rebind(wiring, cover, bind, set(unbind), edited=bool(edit))
            planned = merging.including(planned, remembered(scope, cover, bind))
        notes = [*_history(planned, ledger, dry_run), *edits.notes(scope, planned, dry_run=dry_run)]
        if not dry_run:
            edits.keep_copies(scope, planned)
            write(privacy.kept_private(planned, config, parts))
            returning.note_what_is_trusted(wiring)
            rebinding = _applied(rebinding, scope)
            if cover and resolve(config).tables("sandbox"):
                from crosshook.outputs.sandbox import make_what_is_opened

                make_what_is_opened(config)
    notes += [*gathered.notes, *rebinding.notes]
    plans, standing = [planned, *rebinding.plans], _standing(parts, planned)
    generated = frozenset(claim.path for claim in gathered.claims)
    binding = rebinding.binding
    bound = binding.agents if binding else []
    behind = any(admission(binding, each, wiring).behind for each in bound if binding and config.raw)
    return SyncResult(wiring, plans, bound, notes, gathered.findings, behind, standing, binding, generated)


def _applied(rebinding: Rebinding, scope: Scope) -> Rebinding:
    try:
        for each in rebinding.plans:
            apply(each)
    except CrosshookError as error:
        if not rebinding.optional:
            raise
        return as_it_is(scope, *rebinding.notes, left_alone(error))
    return rebinding


def _standing(parts: list[Contribution], planned: Plan) -> frozenset[str]:
    changed = {change.path for change in planned.changes}
    settled = (part for part in parts if part.advisory and changed.isdisjoint(claim.path for claim in part.claims))
    return frozenset(note for part in settled for note in part.notes)


def _plan(wiring: Wiring, before: Config, gathered: Contribution, on_edit: OnEdit, *, is_upgrade: bool) -> Plan:
    scope = before.scope
    former = list(leftovers.marked_entries(wiring))
    earlier = leftovers.earlier_rules(wiring.config)
    if has_lost_its_ledger(scope):
        former += [*leftovers.launcher_files(before), *_gather(Wiring.of(before), _contributions(before)).claims]
        former += [claim for part in _contributions(earlier) for claim in part.claims] if earlier else []
        gathered.notes.append(
            f"{scope.shown(scope.folder)}/ledger.json was missing. In its place, each entry, rule and server that "
            "crosshook.toml asks for counts as crosshook's. A server or a copied file that it no longer names stays: "
            "look for those by hand, or restore the ledger from version control."
        )
    elif "instructions" in before.data and before is not wiring.config and scope.folder.exists():
        former += _earlier_blocks(before)
    planned = plan(
        gathered.claims,
        root=ledger_root(scope),
        ledger=ledger_path(scope),
        extra=[Change(scope.source, before.raw, wiring.config.raw)],
        confine=not scope.user,
        former=former,
        on_edit=on_edit,
        sibling=bound_folder() / "ledger.json" if scope.user else None,
    )
    if earlier and not is_upgrade:
        gathered.notes.extend(leftovers.allow_rules_that_stay(earlier, wiring.config, gathered.claims, planned))
    return planned


def _earlier_blocks(before: Config) -> list[Claim]:
    """By these an untouched block is known, where an earlier release kept no fingerprint of it."""
    from crosshook.outputs.instructions.claims import contribute

    is_unmarked = last_compiled(before.scope).get("release") != __version__
    with suppress(CrosshookError):
        return [claim for claim in contribute(before).claims if isinstance(claim, Block)] if is_unmarked else []
    return []


def _history(planned: Plan, ledger: Ledger, dry_run: bool) -> Iterator[str]:
    """What a sync does beyond following crosshook.toml."""
    stays = any(change.path == planned.ledger and change.after for change in planned.changes)
    if stays and ledger.release != __version__:
        verb = "A sync upgrades" if dry_run else "Upgrading"
        yield f"{verb} the wiring from crosshook {ledger.release} to {__version__}. Older releases cannot change it."
    count = sum(is_conflicted(change.before) and not is_conflicted(change.after) for change in planned.changes)
    if count:
        files = f"the merge conflicts in {count} file{'s' * (count > 1)}"
        yield f"A sync settles {files}." if dry_run else f"Settled {files}. To finish the merge: git add, then commit."


@contextmanager
def _locks(scope: Scope, *, writing: bool) -> Iterator[None]:
    with ExitStack() as stack:
        if writing and not scope.user:
            stack.enter_context(locked(scope.root))
        if writing:
            stack.enter_context(locked(Path.home()))
        yield


def _gather(wiring: Wiring, parts: Iterable[Contribution]) -> Contribution:
    config = wiring.config
    gathered = Contribution(wiring.claims(), notes=[], findings=[])
    for part in parts:
        gathered.claims.extend(part.claims)
        gathered.notes.extend(part.notes)
        gathered.findings.extend(part.findings)
    for_the_tools = repo_tools.contribute(config.scope, gathered.claims)
    gathered.claims.extend(for_the_tools.claims)
    gathered.notes.extend(for_the_tools.notes)
    for layer in resolve(config).layers:
        narrow = read_narrowly(layer.written or layer.config.data, layer.config.scope.root)
        gathered.notes.extend(
            f"{Origin(layer, route)}: {advice}" for route, advice in islice(narrow, _MOST_POINTED_OUT)
        )
    if "import" in config.data:
        from crosshook.config.imports import stray_settings

        gathered.notes.extend(stray_settings(config))
    for hook, _ in resolve(config).hooks:
        folder = config.scope.root / hook.within
        if hook.script and not as_staged(folder / hook.script).exists():
            effect = "its calls are blocked" if hook.on_error == "deny" else "it is skipped"
            gathered.notes.append(f'Hook "{hook.name}": {hook.script} does not exist. Until it does, {effect}.')
        if unheard := [event for event in registered_events(hook, folder) if event not in hook.events]:
            gathered.notes.append(
                f'Hook "{hook.name}" has functions for {", ".join(unheard)}, which never run: add that to its events.'
            )
    return gathered


def _contributions(config: Config) -> Iterator[Contribution]:
    """Each feature is imported only when the config has a table for it, which keeps `sync --check` quick."""
    tables = {name for layer in resolve(config).layers for name in layer.config.data}
    if "instructions" in tables:
        from crosshook.outputs.instructions import claims as instructions

        yield instructions.contribute(config)
    if "permissions" in tables:
        from crosshook.outputs.permissions import claims as permissions

        yield permissions.contribute(config)
    if "sandbox" in tables:
        from crosshook.outputs import sandbox

        yield sandbox.contribute(config)
    if tables & {"mcp", "skill", "command", "subagent"}:
        from crosshook.outputs.parts import claims as parts

        yield parts.contribute(config)


def _inspect(wiring: Wiring, gathered: Contribution, planned: Plan) -> None:
    """Looks at the agents' own files that we are about to rely on."""
    scope = wiring.config.scope
    other_systems.refuse_other_spellings(scope, planned)
    gathered.notes.extend(other_systems.lost_bits(scope, planned))
    claimed = {claim.path for claim in gathered.claims if not isinstance(claim, OwnedFile)}
    for each in every_agent():
        file = each.config_file(scope) if each.host is each else None
        if file and file.path in claimed:
            refuse_a_slip(each, file.path)
            natives = [slot.native for slot in wiring.slots.get(each.id, ())]
            found = (fault for fault in faults(each, scope, file, natives) if fault.costs_our_hooks)
            gathered.notes.extend(f"Not in force: {fault.what}; {fault.fix}." for fault in found)
    for change in () if scope.user else planned.changes:
        if change.path in claimed and not is_inside(str(change.path), str(scope.root)):
            gathered.notes.append(
                f"{scope.shown(change.path)} is a link, so the change goes to {change.path.resolve()}"
            )
