"""Programs that copy, move or link files, and those that apply a patch."""

from __future__ import annotations

import posixpath

from crosshook.runtime.effects.shell.model import SimpleCommand, resolve, shown
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.values import FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.model import Walk

COPY_OPTIONS = "-t --target-directory -S --suffix -m --mode -o --owner -g --group"
_ACTIONS = {"write": "overwrite", "edit": "edit", "delete": "delete", "rename": "move"}


def destinations(command: SimpleCommand, options: Options) -> list[tuple[str, str]]:
    """Each source of cp, mv, ln or install as written, with the path it gets."""
    sources, folder = options.operands, options.value("-t", "--target-directory")
    if folder is None:
        if len(sources) < 2:
            return [(source, command.path(posixpath.basename(source))) for source in sources if command.name == "ln"]
        *sources, folder = sources
        if len(sources) == 1 and not (folder.endswith(("/", "/.", "..")) or folder == "."):
            return [(sources[0], command.path(folder))]
    return [(each, command.path(posixpath.join(folder, posixpath.basename(each.rstrip("/"))))) for each in sources]


def patched_by(command: SimpleCommand, found: Walk) -> list[FileChange]:
    """For `patch` and `apply_patch`. A change with an empty path carries text whose file cannot be told."""
    return _patch(command, found) if command.name == "patch" else _apply_patch(command)


def as_accesses(changes: list[FileChange]) -> Iterator[tuple[str, str]]:
    for change in changes:
        yield _ACTIONS[change.action], change.path
        yield "overwrite", change.new_path or ""


def text_of(file: str, command: SimpleCommand, found: Walk, cwd: str | None = None) -> str | None:
    stream = command.stdin if file in ("-", "/dev/stdin") else found.source(file, cwd or command.cwd)
    return stream.text if stream else None


def changes_in_patch(text: str | None, directory: str, strip: str | None = None) -> list[FileChange]:
    if not text:
        return []
    from crosshook.runtime.effects.patch import read_patch

    changes, understood = read_patch(shown(text), int(strip) if strip in tuple("0123456789") and strip else None)
    resolved = [
        FileChange(
            resolve(change.path, directory),
            change.action,
            change.new_path and resolve(change.new_path, directory),
            change.content,
            change.edits,
        )
        for change in changes
    ]
    return resolved if understood else [*resolved, FileChange("", "write", content=text)]


def _apply_patch(command: SimpleCommand) -> list[FileChange]:
    return changes_in_patch(
        command.argv[1] if command.args and command.args != ["-"] else command.stdin.text, command.cwd
    )


def _patch(command: SimpleCommand, found: Walk) -> list[FileChange]:
    options = Options(command.args, "-p -d -i -o -r -F -B -z --strip --directory --input --output")
    if options.has("--dry-run", "--check"):
        return []
    source = options.value("-i", "--input") or "".join(options.operands[1:2]) or "-"
    directory = command.path(options.value("-d", "--directory") or ".")
    changes = changes_in_patch(text_of(source, command, found), directory, options.value("-p", "--strip"))
    target = options.value("-o", "--output") or "".join(options.operands[:1])
    if target:
        return [
            FileChange(command.path(target), "edit", content="".join(each.content or "" for each in changes) or None)
        ]
    return changes
