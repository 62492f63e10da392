"""Names the agents' own files of hooks and permission rules in crosshook.toml. They stay the source."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import Agent, reached_by, select
from crosshook.commands.adopting.draft import Draft
from crosshook.config import Config
from crosshook.config.imports import sources_of
from crosshook.config.imports.source import PERSONAL, Source
from crosshook.editing import read_bytes
from crosshook.outputs.parts.model import USUAL_AGENT
from crosshook.outputs.parts.prompt_files import PLUGIN_MARK
from crosshook.outputs.permissions.own_rules import rule_files
from crosshook.outputs.wiring.script_reading import needs_of


def import_own_files(draft: Draft) -> None:
    for path, table in _candidates(draft):
        kind = next(iter(table))
        if any(each.get(kind) == table[kind] for each in draft.editor.data.get("import", ())):
            continue
        with draft.reading(path):
            if draft.sources.is_personal(path):
                if kind[:-1].encode() in (read_bytes(path) or b""):
                    draft.leave(path, f"its {kind}", PERSONAL)
                continue
            (source,) = sources_of(Config(draft.scope, b"", {"import": [table]}))
            if source.hooks or source.rules:
                draft.editor.append(("import",), table | draft.agents_key())
            else:
                draft.left += source.left


def _candidates(draft: Draft) -> Iterator[tuple[Path, dict[str, Any]]]:
    shown = draft.scope.shown
    for owner in draft.owners:
        for kind, files in (("hooks", _hook_files), ("permissions", rule_files)):
            found = (path for path in files(owner, draft.scope.root) if draft.sources.theirs.has(path))
            yield from ((path, {kind: shown(path), "from": owner.id}) for path in found)
    for plugin in draft.plugins:
        manifest = plugin / PLUGIN_MARK / "plugin.json"
        named = draft.sources.theirs.data_of(manifest).get("hooks")
        listed = [name for name in (named if isinstance(named, list) else [named]) if isinstance(name, str)]
        for path in filter(Path.is_file, (manifest, *(plugin / name for name in ("hooks/hooks.json", *listed)))):
            yield path, {"hooks": shown(path), "from": USUAL_AGENT, "plugin": shown(plugin)}


def _hook_files(owner: Agent, root: Path) -> list[Path]:
    usual = [owner.data["project"]["file"]] if "project" in owner.data and "template" not in owner.entry else []
    names = [*usual, *owner.data.get("adopt", {}).get("hook_files", ())]
    return list(dict.fromkeys(path for name in names for path in sorted(root.glob(name))))


def report(draft: Draft, before: Config, after: Config) -> None:
    """What is carried now and was not, and all that stays behind."""
    known = {(source.kind, source.file) for source in sources_of(before)}
    for source in sources_of(after):
        draft.left += [one for one in source.left if one not in draft.left]
        if (source.kind, source.file) not in known:
            draft.taken.update({"hook": len(source.hooks), "permission rule": len({one.rule for one in source.rules})})
            draft.notes += _about_its_hooks(source)


def _about_its_hooks(source: Source) -> Iterator[str]:
    kept: dict[str, list[str]] = {}
    for hook in source.hooks:
        twins = [each for each in hook.not_in if each != source.owner and each in select(hook.agents)]
        kept.setdefault(", ".join(twins), []).append(hook.name)
        yield from needs_of(hook, source.config.scope.root) if reached_by(hook) else ()
    for agents, names in kept.items():
        yield from [f"Not carried to {agents}, where the same tool has its own hook: {', '.join(names)}."] * bool(
            agents
        )
