"""Names the project's skills, commands, subagents, servers and ignore files in crosshook.toml. They stay the source."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from crosshook.commands.adopting.draft import Draft
from crosshook.editing import identity
from crosshook.outputs.parts.files import form_of, places_read
from crosshook.outputs.parts.model import NOUNS
from crosshook.outputs.parts.prompt_files import PLUGIN_MARK

_IN_A_PLUGIN = {"skill": "skills/{name}", "command": "commands/{name}.md", "subagent": "agents/{name}.md"}


def import_parts(draft: Draft) -> None:
    for kind, in_a_plugin in _IN_A_PLUGIN.items():
        key, inner = ("path", "/SKILL.md") if kind == "skill" else ("file", "")
        named = [table[key].removesuffix(inner) for table in draft.editor.data.get(kind, ()) if key in table]
        covered = {identity(path) for name in named for path in draft.sources.every(name + inner)}
        places = [place for owner in draft.owners for place in places_read(owner, kind)]
        places += [glob.escape(draft.scope.shown(plugin / in_a_plugin)) for plugin in draft.plugins]
        for place in dict.fromkeys(places):
            pattern = place.replace("{name}", "*" if kind == "skill" else "**/*")
            for link in draft.scope.root.glob(pattern):
                if not link.exists():
                    draft.leave(link, f"the {kind}", "it is a link that leads nowhere")
            found = [path for path in draft.sources.every(pattern + inner) if identity(path) not in covered]
            if shared := [path for path in found if draft.is_shared(path, f"the {kind}")]:
                covered.update(map(identity, shared))
                draft.editor.append((kind,), {key: pattern, **draft.agents_key()})
    for path, key in dict(_server_files(draft)).items():
        name = draft.scope.shown(path)
        with draft.reading(path):
            data = draft.sources.theirs.data_of(path)
            held = data.get(key, data if path.name == ".mcp.json" and path.parent in draft.plugins else None)
            is_new = all(table.get("file") != name for table in draft.editor.data.get("mcp", ()))
            if isinstance(held, dict) and held and is_new and draft.is_shared(path, f"its {NOUNS['mcp']}s"):
                draft.editor.append(("mcp",), {"file": name, **draft.agents_key()})


def _server_files(draft: Draft) -> Iterator[tuple[Path, str]]:
    for owner in draft.owners:
        yield from ((draft.scope.root / name, form_of(owner, "mcp")["key"]) for name in places_read(owner, "mcp"))
    for plugin in draft.plugins:
        yield from ((plugin / name, "mcpServers") for name in (".mcp.json", f"{PLUGIN_MARK}/plugin.json"))
        manifest = plugin / PLUGIN_MARK / "plugin.json"
        for key, value in draft.sources.theirs.data_of(manifest).items():
            elsewhere = key in ("skills", "commands", "agents", "mcpServers") and not isinstance(value, dict)
            if (elsewhere and os.path.normpath(str(value)) not in (key, ".mcp.json")) or key in (
                "lspServers",
                "outputStyles",
            ):
                draft.leave(manifest, f'what "{key}" names', "only a plugin's usual folders are read")


def import_ignore_files(draft: Draft) -> None:
    listed = draft.editor.get(("guard", "ignore_files"), ())
    for name in dict.fromkeys(
        name for owner in draft.owners for name in owner.data.get("adopt", {}).get("ignore_files", ())
    ):
        path = draft.scope.root / name
        if path.is_file() and name not in listed and draft.is_shared(path, "what it lists"):
            draft.editor.append(("guard", "ignore_files"), name)
            draft.taken["ignore file"] += 1
