"""Names the project's instructions, skills, commands, subagents and servers in crosshook.toml. They stay the source."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from crosshook.commands.adopting.draft import Draft
from crosshook.editing import decode, git, identity
from crosshook.outputs.instructions.loading import imports_in
from crosshook.outputs.instructions.settings import tidy
from crosshook.outputs.parts.files import form_of, places_read
from crosshook.outputs.parts.model import NOUNS
from crosshook.outputs.parts.prompt_files import PLUGIN_MARK
from crosshook.outputs.sync.other_systems import other_spelling

_SHARED = "AGENTS.md"
_POINTER_SIZE = 300  # a shorter file that names another one only points to it
_IN_A_PLUGIN = {"skill": "skills/{name}", "command": "commands/{name}.md", "subagent": "agents/{name}.md"}


def import_instructions(draft: Draft) -> None:
    facts = [owner.facts("instructions")["project"] for owner in draft.owners]
    listed = (name for each in facts for tier in (each.get("reads", ()), *each.get("first_of", ())) for name in tier)
    names = sorted(dict.fromkeys(listed), key=lambda name: name != _SHARED)
    _take_text(draft, _texts(draft, [name for name in names if "*" not in name]))
    covered: set[Path] = set()
    for name in sorted((name for name in names if "*" in name), key=lambda name: not name.endswith("*")):
        folder, _, last = name.rpartition("/")
        _take_rules(draft, f"{folder}/**/{last}", covered)
    for name in git.names(draft.scope.root, "ls-files", "-z", "*/CLAUDE.md", "*/GEMINI.md") if names else ():
        if name not in names:
            draft.leave(draft.scope.root / name, "its instructions", "only a project's top-level file is shared")


def _texts(draft: Draft, names: list[str]) -> dict[Path, str]:
    found: dict[object, tuple[Path, str]] = {}
    for path in sorted((draft.scope.root / name for name in names), key=Path.is_symlink):
        with draft.reading(path):
            data = draft.sources.theirs.bytes_of(path)
            text = tidy(decode(data or b"", path, strict=False).text)
            usual = path.with_name(_SHARED) if path.name.lower() == _SHARED.lower() else path
            if text and (spelt := other_spelling(path) or path).name != usual.name:
                why = f"on Linux most agents do not read that name. To share it: git mv {spelt.name} {usual.name}"
                draft.leave(spelt, "its instructions", why)
            elif text and draft.is_shared(path, "its instructions"):
                found.setdefault(identity(path), (path, text))
    return dict(found.values())


def _take_text(draft: Draft, texts: dict[Path, str]) -> None:
    def points(path: Path) -> bool:
        return len(texts[path]) < _POINTER_SIZE and any(other.name in texts[path] for other in texts if other != path)

    table = draft.editor.data.get("instructions", {})
    if texts and not table.keys() & {"file", "text"}:
        table = {"file": draft.scope.shown(min(texts, key=points))}
        _start_table(draft)
        draft.editor.set(("instructions", "file"), table["file"])
        draft.taken["instruction file"] += 1
    source = draft.scope.root / table["file"] if "file" in table else None
    said = texts.get(source) if source else tidy(table.get("text", ""))
    for path, text in texts.items():
        only_imports = len(text.split()) == len(imports_in(text))
        if path != source and text != said and not only_imports:
            draft.leave(
                path, "its instructions", f"it differs from {table.get('file', 'the shared text')}, which is shared"
            )


def _take_rules(draft: Draft, pattern: str, covered: set[Path]) -> None:
    found = {path for path in draft.sources.every(pattern) if not path.name.startswith("crosshook")} - covered
    shared = [path for path in sorted(found) if draft.is_shared(path, "its instructions")]
    covered |= found
    if shared and all(rule.get("file") != pattern for rule in draft.editor.get(("instructions", "rule"), ())):
        _start_table(draft)
        draft.editor.append(("instructions", "rule"), {"file": pattern})
        draft.taken["rule file"] += len(shared)


def _start_table(draft: Draft) -> None:
    if "instructions" not in draft.editor.data and draft.agents_key():
        draft.editor.set(("instructions",), draft.agents_key())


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
