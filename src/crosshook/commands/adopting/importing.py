"""`import` reads a project's own agent config into crosshook.toml, and executes nothing. `init` adds our built-ins."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from crosshook.adapters.registry import DETECTED, Agent, agent, every_agent, select
from crosshook.commands.adopting import own_files
from crosshook.commands.adopting.draft import Draft
from crosshook.commands.adopting.extending import extend_to_targets
from crosshook.commands.adopting.sources import import_ignore_files, import_instructions, import_parts
from crosshook.commands.installing import add_builtins, hook_agents, listed_agents, refuse_nested
from crosshook.config import Config, ConfigEditor, Scope, load
from crosshook.config.imports.source import Left
from crosshook.config.scope import ledger_root
from crosshook.editing import locked
from crosshook.outputs.instructions.claims import deliver
from crosshook.outputs.instructions.settings import instructions_of
from crosshook.outputs.parts.model import NOUNS, USUAL_AGENT
from crosshook.outputs.parts.prompt_files import PLUGIN_MARK
from crosshook.outputs.parts.reading import parts_of
from crosshook.outputs.sync import SyncResult, sparse, sync
from crosshook.outputs.sync.binding import Cover
from crosshook.runtime.errors import CrosshookError


class Imported(NamedTuple):
    """`taken` counts what is new in crosshook.toml, by its noun."""

    synced: SyncResult
    agents: list[str]
    taken: dict[str, int]
    left: list[Left]


def usual_agents(scope: Scope) -> list[str]:
    """Those of crosshook.toml, or else those that the repo or the machine shows signs of."""
    in_repo = [each.id for each in every_agent() if not scope.user and _shows_in(each, scope.root)]
    return listed_agents(scope) or sorted({*in_repo, *select(DETECTED)})


def _shows_in(each: Agent, root: Path) -> bool:
    return any((root / name).exists() for name in each.data.get("adopt", {}).get("signs", ()))


def import_config(
    scope: Scope,
    origins: Sequence[str] = (),
    agents: Iterable[str] = (),
    *,
    dry_run: bool = False,
    then: Callable[[Draft], None] = lambda _: None,
    cover: Cover | None = None,
) -> Imported:
    """`origins` are agents and plugins' folders; by default every agent. `then` makes further edits.

    Without a `cover`, naming an agent is consent to the repo's scripts in it.
    """
    refuse_nested(scope)
    owners, plugins = _origins(scope, origins)
    with locked(ledger_root(scope)):
        signs = [name for each in owners for name in each.data.get("adopt", {}).get("signs", ())]
        sparse.refuse_what_the_config_needs(scope, signs)
        targets = select(agents).required().listed if agents else usual_agents(scope)
        if not targets:
            raise CrosshookError("no agent shows here or on this machine. Name them: --agents ID,ID")
        before = load(scope)
        draft = Draft(ConfigEditor(before), [] if scope.user else owners, targets, plugins)
        if not any(value for key, value in before.data.items() if key != "version"):
            draft.editor.set(("agents",), targets)
        untouched = draft.editor.data
        own_files.import_own_files(draft)
        for step in (import_instructions, import_parts, import_ignore_files, _list_the_rest, then):
            step(draft)
        edited = draft.editor.data != untouched
        result = draft.editor.result() if edited else before.raw
        synced = sync(
            scope,
            lambda editor: editor.become(result),
            dry_run=dry_run,
            cover=cover or Cover(hook_agents(agents).to_bind if agents else (), consenting=_hosts_named(agents)),
        )
    own_files.report(draft, before, synced.config)
    unreached = _not_reached(before, targets, edited) if agents and not cover else []
    synced.notes[:0] = [*unreached, *draft.notes, *_afterthoughts(synced.config)]
    counts = draft.taken + (_part_counts(synced.config) - _part_counts(before))
    return Imported(synced, targets, dict(counts), draft.left)


def _hosts_named(agents: Iterable[str]) -> list[str]:
    return [agent(name).host.id for name in select(agents).named] if agents else []


def _origins(scope: Scope, origins: Sequence[str]) -> tuple[list[Agent], list[Path]]:
    plugins = [Path(word).resolve() for word in origins if Path(word, PLUGIN_MARK).is_dir()]
    plugins = plugins or [
        (scope.root / word).resolve() for word in origins if (scope.root / word / PLUGIN_MARK).is_dir()
    ]
    words = [word for word in origins if not {Path(word).resolve(), (scope.root / word).resolve()} & set(plugins)]
    if stray := next((word for word in words if "/" in word or word == "."), None):
        raise CrosshookError(f"{stray} is no agent, and no folder with a {PLUGIN_MARK}")
    if outside := next((path for path in plugins if not path.is_relative_to(scope.root)), None):
        raise CrosshookError(f"{outside} lies outside the project, so a clone would lack it. Copy it in first")
    chosen = select(words) if words else [] if plugins else select("all")
    return sorted(map(agent, chosen), key=lambda each: each.id != USUAL_AGENT), plugins


def _list_the_rest(draft: Draft) -> None:
    root = draft.scope.root
    for owner in draft.owners:
        for pattern in owner.data.get("adopt", {}).get("code", ()):
            for path in draft.sources.every(pattern):
                draft.leave(path, "all of it", f"only {owner.dialect.name} can load it")
    if draft.owners and root not in draft.plugins and (root / PLUGIN_MARK / "plugin.json").exists():
        draft.leave(root / PLUGIN_MARK, "the plugin", "a plugin is read only when named: crosshook import --from .")
    if draft.plugins and any("plugin" in table for table in draft.editor.data.get("import", ())):
        draft.notes.append("If the plugin is also installed in Claude Code, turn it off there, or its hooks run twice.")


def _not_reached(before: Config, named: list[str], edited: bool) -> list[str]:
    """`--agents` is for what this run adds, so a newly named agent lacks the hooks and rules of an earlier one."""
    listed = select(before.data.get("agents", "all"))
    if new := [each for each in select(named) if each not in listed]:
        return [
            f"The hooks and rules that crosshook.toml already had may not reach {', '.join(new)}. "
            'Add to "agents" at its top, then run: crosshook sync'
        ]
    if before.raw and not edited:
        return ["What is in crosshook.toml already keeps its agents. Change them there, then run: crosshook sync"]
    return []


def _afterthoughts(config: Config) -> list[str]:
    notes = []
    if config.data.get("guard", {}).get("ignore_files") and all(hook.builtin != "guard" for hook in config.hooks):
        notes.append("Ignore files hold in every agent once the guard is wired: crosshook init")
    coverage = deliver(instructions_of(config), config.scope).coverage if "instructions" in config.data else []
    missed: dict[tuple[bool, str | None], dict[str, None]] = {}
    for one in (one for one in coverage if one.how == "unrepresentable"):
        missed.setdefault((bool(one.rule), one.reason), {})[one.agent] = None
    for (is_rule, why), agents in missed.items():
        notes.append(
            f"The {'rule files for some paths' if is_rule else 'instructions'} skip {', '.join(agents)}: {why}."
        )
    return notes


def _part_counts(config: Config) -> Counter[str]:
    return Counter(NOUNS[part.kind] for part in parts_of(config, [], []))


def init(scope: Scope, agents: Iterable[str] = (), *, dry_run: bool = False, no_bind: bool = False) -> Imported:
    """For the user's own scope there is nothing to import.

    To name an agent that has no trust prompt for a repo is to consent to the repo's scripts in it.
    """
    named = hook_agents(agents).to_bind if agents else []
    cover = Cover(named, consenting=named, refused=no_bind)
    return import_config(scope, agents=agents, dry_run=dry_run, then=_wire_the_builtins, cover=cover)


def _wire_the_builtins(draft: Draft) -> None:
    editor, hooked = draft.editor, hook_agents(draft.targets).listed
    if not hooked:
        raise CrosshookError(f"{', '.join(draft.targets)} cannot run hooks. Name other agents: --agents ID,ID")
    extend_to_targets(draft)
    add_builtins(editor, hooked, "guard", "redact", "undo", "log")
