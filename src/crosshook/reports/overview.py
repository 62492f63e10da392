"""What is in force here and now, over every layer."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from crosshook import __version__
from crosshook.adapters.registry import Agent
from crosshook.config import Config, Layer, ResolvedPolicy, Scope, load, resolve
from crosshook.config.hooks import words_of
from crosshook.config.layers import package_sums, resolve_with_local
from crosshook.config.model import MANAGED, PROJECT, USER
from crosshook.config.pack_copies import PackDrift
from crosshook.config.patterns import permission_groups
from crosshook.config.scope import last_compiled
from crosshook.config.tables import as_written
from crosshook.editing import git
from crosshook.evidence import trying
from crosshook.outputs.instructions.claims import missed_in_subfolders
from crosshook.outputs.managed import installed
from crosshook.outputs.permissions.claims import configured
from crosshook.outputs.sync import SyncResult, sync
from crosshook.outputs.sync.binding import gets_the_policy_of
from crosshook.outputs.sync.nesting import HIDES_THE_ROOTS, wired_above, wired_below
from crosshook.outputs.wiring.bound_list import binding_of
from crosshook.outputs.wiring.local import NOTHING_TO_RIDE_ON
from crosshook.reports.changes import store_notes
from crosshook.reports.confinement import Confinement, confinement, under_run
from crosshook.reports.in_force import Inspection
from crosshook.reports.in_force.bound import how_to_bind, without_its_entry
from crosshook.reports.in_force.places import Obstacle
from crosshook.reports.pack_revisions import PackRevision, revisions, revisions_in_drift
from crosshook.reports.status import Row, managed_row, row_of
from crosshook.runtime.checksum import source_checksum
from crosshook.runtime.engine.hooklist import LOCAL_LIST, LOCAL_SOURCE
from crosshook.runtime.launcher.bound import has_policy
from crosshook.runtime.quoting import as_typed
from crosshook.runtime.store.folders import pause_seconds_left
from crosshook.runtime.store.repos import main_checkout
from crosshook.runtime.undo import places

_MOST_EVENTS = 3


@dataclass(frozen=True)
class Declaration:
    """A hook, a rule or a permission rule, and where it is written."""

    layer: str
    kind: str
    name: str
    what: str
    file: str
    line: int
    observes: bool = False


@dataclass
class Overview:
    declared: list[Declaration] = field(default_factory=list)
    packs: list[PackRevision] = field(default_factory=list)
    agents: list[Row] = field(default_factory=list)
    scripts: list[Confinement] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: A gate that is not in force, other than those that the agents' rows tell of.
    problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems and not any(row.lapsed for row in self.agents)


def overview(project: Scope | None, here: Path) -> Overview:
    """For an agent that is started in `here`. With no project, the user's own layer alone."""
    seen = Overview()
    synced: list[SyncResult] = []
    if project and not project.folder.exists() and (above := wired_above(project)):
        seen.notes.append(f"{project.source} never runs: the repo's policy is that of {above}.")
        project = Scope(above)
    if managed := installed.installed():
        _add_managed(seen, managed)
    for scope in filter(None, (Scope.home(), project)):
        if scope.source.exists() or scope.folder.exists():
            try:
                synced.append(sync(scope, dry_run=True, cover=None, upgrading=False))
                _add(seen, synced[-1], in_subfolder=scope.root in here.resolve().parents)
            except PackDrift as drift:
                seen.problems.append(f"Drift: {drift}")
                seen.packs += revisions_in_drift(load(scope), USER if scope.user else PROJECT)
        elif binding_of(scope) and has_policy(main := main_checkout(str(scope.root))):
            seen.notes.append(gets_the_policy_of(main))
        elif not scope.user and (scope.root / LOCAL_SOURCE).exists():
            seen.notes.append(NOTHING_TO_RIDE_ON)
    if project and (places.exists(str(project.root)) or any("builtin:undo" in each.what for each in seen.declared)):
        seen.notes += store_notes(str(project.root))
    if pause_seconds_left():
        seen.notes.append(
            "crosshook is paused: broken hooks are skipped" + (", but for managed ones." if managed else ".")
        )
    seen.scripts = confinement(synced, (row.agent for row in seen.agents), here)
    seen.problems += [f"The sandbox is not in force on {e.agent}: {e.ways_out[0]}" for e in seen.scripts if e.lapsed]
    seen.notes += under_run()
    seen.agents.sort(key=lambda row: row.agent)
    seen.notes[:] = dict.fromkeys(seen.notes)
    return seen


def _add_managed(seen: Overview, managed: installed.Installed) -> None:
    for layer in managed.layers:
        seen.declared += [replace(each, file=str(layer.config.scope.source)) for each in _declared(layer)]
        if layer.name == MANAGED:
            seen.packs += revisions(layer.config, managed.layers, MANAGED)
    seen.agents += [managed_row(managed, each) for each in managed.agents]
    seen.problems += [f"Managed layer: {fault}. To mend that, {installed.REPAIR}." for fault in managed.faults]


def _add(seen: Overview, synced: SyncResult, *, in_subfolder: bool) -> None:
    config, inspection = synced.config, Inspection(synced, in_subfolder=in_subfolder)
    seen.declared += [each for layer in resolve_with_local(config).layers for each in _declared(layer)]
    packs = revisions(config, resolve(config).layers, USER if config.scope.user else PROJECT)
    seen.packs += packs
    seen.notes += [
        f'The table of the pack "{each.name}" was edited, and its copy has not followed. '
        f"Run: crosshook update {each.name}{' --user' * config.scope.user}"
        for each in packs
        if each.edited and not each.brought_by
    ]
    seen.notes += [*_unlisted(config), *_run_by_their_own(config)]
    last = _last_sync(config)
    newcomers = _newcomers(synced, last)
    if newcomers:
        seen.notes.append(f"`all` now covers {', '.join(newcomers)} too. The next sync wires them.")
    for each in (each for each in synced.agents if each.id not in newcomers or each.is_installed()):
        found = [*_out_of_step(synced, each, last), *inspection.obstacles(each)]
        if in_subfolder:
            found = [one._replace(effect="off") if one.effect == "root only" else one for one in found]
        seen.agents.append(row_of(inspection, each, found))
    seen.notes += [*synced.notes, *synced.findings]
    told = {config.scope.shown(path) for path in (config.scope.folder, *(f.path for f in synced.wiring.files.values()))}
    if untold := sorted(inspection.ignored - told if synced.agents else inspection.ignored):
        fix = f"Run: git add -f {as_typed(*untold)}"
        seen.notes.append(f"git ignores {', '.join(untold)}, so clones and worktrees lack that. {fix}")
    if in_subfolder and not config.scope.user:
        seen.notes += missed_in_subfolders(config)
    seen.problems += [f"{folder} {HIDES_THE_ROOTS}" for folder in wired_below(config.scope)]
    if any(change.path.name == LOCAL_LIST and change.after for change in synced.changes):
        seen.problems.append(f"{LOCAL_SOURCE} has changed since the last sync. Run: crosshook sync")
    seen.problems += _native_rules_not_in_force(synced, last)


def _declared(layer: Layer) -> Iterator[Declaration]:
    config, policy, file = layer.config, ResolvedPolicy((layer,)), layer.shown
    for hook, origin in policy.hooks:
        if origin.route[0] == "hook" or hook.protocol:  # the others are compiled from rules
            events = ", ".join(hook.events) if len(hook.events) <= _MOST_EVENTS else f"{len(hook.events)} events"
            command = hook.script if hook.script and len(words_of(hook.command)) == 1 else hook.command
            what = f"{_first_statement(command)} at {events}"
            yield Declaration(layer.name, "hook", hook.name, what, file, origin.line, hook.mode == "observe")
    for rule, origin in policy.rules:
        said = (
            as_written(key, value) for key, value in rule.items() if key not in ("name", "reason", "mode", "agents")
        )
        name = rule.get("name", "-")
        yield Declaration(layer.name, "rule", name, ", ".join(said), file, origin.line, rule.get("mode") == "observe")
    for table, _ in policy.tables("permissions"):
        for route, group in permission_groups(table):
            line = config.line_of((*route, "rules")) if group.get("rules") else 0
            for at, rule in enumerate(group.get("rules", ())):
                line = config.line_of((*route, "rules", at)) if config.locate else line
                yield Declaration(layer.name, "permission", "-", rule, file, line, layer.observes)


def _run_by_their_own(config: Config) -> Iterator[str]:
    names: dict[tuple[str, str], list[str]] = {}
    for hook, _ in resolve(config).hooks:
        if source := hook.imported:
            for each in (source.owner, *(guest for guest in source.heard_by if guest in hook.agents)):
                names.setdefault((each, source.file), []).append("its rules" if hook.builtin else hook.name)
    for (owner, file), listed in names.items():
        yield f"{owner} runs these by itself, from {file}: {', '.join(listed)}."


def _first_statement(command: str) -> str:
    """An inline script would fill the screen, and its file and line are shown beside it."""
    lines = [line.strip() for line in command.splitlines() if line.strip()]
    if len(lines) < 2:
        return command
    return textwrap.shorten(next((line for line in lines if line[0] != "#"), lines[0]), 60, placeholder="") + " ..."


def _unlisted(config: Config) -> list[str]:
    """Those in a fixture or a vendored tree are meant not to run, but one in a new package is a slip."""
    found = [] if config.scope.user else git.unignored(config.scope.root, "*/crosshook.toml") or []
    listed = {layer.shown for layer in resolve(config).layers}
    strays = [name for name in found if name not in listed and ".crosshook/" not in name]
    named = ", ".join(strays[:5]) + f" and {len(strays) - 5} more" * (len(strays) > 5)
    return [f'Never run, since "folders" in crosshook.toml does not list them: {named}'] if strays else []


class _LastSync(NamedTuple):
    this_release: bool
    this_config: bool
    hooks: Iterable[Any]


def _last_sync(config: Config) -> _LastSync:
    last = last_compiled(config.scope)
    same = last.get("source") == source_checksum(config.raw or b"") and last.get("sources", {}) == package_sums(config)
    return _LastSync(last.get("release") == __version__, same, last.get("hooks", ()))


def _newcomers(synced: SyncResult, last: _LastSync) -> list[str]:
    """The agents that the release of the last sync did not know. They lack a gate, but none has lapsed."""
    if last.this_release or not last.this_config:
        return []
    known = {name for hook in last.hooks if isinstance(hook, dict) for name in hook.get("agents", ())}
    return [each.id for each in synced.agents if known and not known & {each.id, each.host.id}]


def _out_of_step(synced: SyncResult, each: Agent, last: _LastSync) -> Iterator[Obstacle]:
    """Wiring that only awaits an upgrade is still in force."""
    scope, wiring = synced.config.scope, synced.wiring
    fix = f"run crosshook sync{' --user' if scope.user else ''}"
    file = wiring.files.get(each.host.id)
    changing = {change.path for change in synced.changes if change.path.name != LOCAL_LIST}
    natives = [slot.native for slot in wiring.slots.get(each.host.id, ()) if slot.judged]
    lacking = [native for native in natives if file and not trying.installed(each, native, scope)]
    unbound = [n for n in natives if each.id in synced.bound and not trying.bound_entry(each, n, synced.binding)]
    if not last.this_config:
        yield Obstacle("off", "crosshook.toml has changed since the last sync", fix)
    elif lacking:
        yield Obstacle("off", f"it has no entry for {', '.join(lacking)}", fix)
    elif unbound:
        yield Obstacle(without_its_entry(each), f"it has no bound entry for {', '.join(unbound)}", how_to_bind(scope))
    elif last.this_release and file and file.path in changing:
        yield Obstacle("off", f"{scope.shown(file.path)} has drifted", fix)
    elif last.this_release and any(path.parent == scope.folder and path.name != "ledger.json" for path in changing):
        imports = ", or a file that it imports has changed" * ("import" in synced.config.data)
        yield Obstacle("off", f"{scope.shown(scope.folder)} has drifted{imports}", fix)


def _native_rules_not_in_force(synced: SyncResult, last: _LastSync) -> Iterator[str]:
    changing = {change.path for change in synced.changes}
    for each in configured(synced.config):
        gates = [one for one in each.placements if one.native and one.rule.action != "allow" and not one.backstop]
        if gates and each.file in changing and (last.this_release or not last.this_config):
            yield f"The permission rules for {each.agent} are out of step with crosshook.toml. Run: crosshook sync"
        yield from (f"{one.rule} is not in force on {each.agent}: {one.reason}." for one in gates if one.overridden)
