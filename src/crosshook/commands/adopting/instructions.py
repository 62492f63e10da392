"""Names the project's instruction files and path rules in crosshook.toml. They stay the source."""

from __future__ import annotations

from pathlib import Path

from crosshook.commands.adopting.draft import Draft
from crosshook.editing import decode, git, identity
from crosshook.outputs.instructions.loading import imports_in
from crosshook.outputs.instructions.settings import tidy

_SHARED = "AGENTS.md"
_POINTER_SIZE = 300  # a shorter file that names another one only points to it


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
            if text and draft.is_shared(path, "its instructions"):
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
