"""Sets `[instructions]` in crosshook.toml or takes it out, then syncs."""

import os
from collections.abc import Iterable
from pathlib import Path

from crosshook.adapters.registry import select
from crosshook.config import ConfigEditor, Scope
from crosshook.config.hooks import ALL
from crosshook.editing import BEGIN, END, read_text, split_block
from crosshook.outputs.instructions.settings import tidy
from crosshook.outputs.sync import SyncResult, sync
from crosshook.runtime.errors import CrosshookError

_TABLE = ("instructions",)


def set_instructions(
    text: str | None = None,
    *,
    file: str | Path | None = None,
    agents: str | Iterable[str] | None = None,
    scope: Scope | None = None,
    dry_run: bool = False,
) -> SyncResult:
    """Replaces the text, and adds these agents to those that get it: by default all, or those named before.

    A `file` in the project stays the source, and `sync` follows it. One outside is read once.
    """
    scope = scope or Scope.project()
    if (text is None) == (file is None):
        raise CrosshookError("give either a text or a file")
    key, value = ("text", _checked(text or "")) if file is None else _from_file(Path(file), scope)
    chosen = None if agents is None else select(agents).required().listed

    def edit(editor: ConfigEditor) -> None:
        earlier = editor.get(_TABLE)
        if "\n" in value and editor.get((*_TABLE, key)) != value:
            editor.remove((*_TABLE, key))  # a key written afresh keeps its lines apart
        editor.set((*_TABLE, key), value)
        editor.remove((*_TABLE, "file" if key == "text" else "text"))
        named = [] if earlier is None else select(editor.agents_of(earlier)).listed
        if chosen and ALL in chosen and "agents" in editor.data:
            editor.set((*_TABLE, "agents"), [ALL])
        elif chosen and ALL in chosen:
            editor.remove((*_TABLE, "agents"))
        elif chosen and ALL not in named and not set(chosen) <= set(named):
            editor.set((*_TABLE, "agents"), list(dict.fromkeys([*named, *chosen])))

    return sync(scope, edit, dry_run=dry_run)


def remove_instructions(
    agents: str | Iterable[str] = ALL, *, scope: Scope | None = None, dry_run: bool = False
) -> SyncResult:
    """Takes the text and the path rules off these agents, and gives their files back as they were."""
    leaving = select(agents)

    def edit(editor: ConfigEditor) -> None:
        table = editor.get(_TABLE)
        named = [] if table is None else list(select(editor.config.agents_at(_TABLE, table)))
        staying = [each for each in named if each not in leaving]
        if not staying:
            editor.remove(_TABLE)
        elif staying != named:
            editor.set((*_TABLE, "agents"), staying)

    return sync(scope or Scope.project(), edit, dry_run=dry_run)


def _checked(text: str) -> str:
    if not text.strip():
        raise CrosshookError("the text is empty. To take the instructions out, use --remove")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
        raise CrosshookError("the text holds a NUL, or bytes that are not UTF-8")
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() in (BEGIN, END):
            raise CrosshookError(f"line {number} of the text is a crosshook marker; take it out")
    return tidy(text)


def _from_file(file: Path, scope: Scope) -> tuple[str, str]:
    path = Path(os.path.abspath(file.expanduser()))
    if not path.exists() and not scope.user and (scope.root / file).exists():
        path = scope.root / file
    source = read_text(path)
    if source is None:
        raise CrosshookError(f"{file} does not exist")
    text = _checked(split_block(source.text, path)[0])
    if scope.user:
        return "file", scope.shown(path)
    real = path.resolve()
    return ("file", real.relative_to(scope.root).as_posix()) if real.is_relative_to(scope.root) else ("text", text)
