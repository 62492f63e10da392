"""Which files each well-known program changes, and the text it puts there."""

from __future__ import annotations

import posixpath

from crosshook.runtime.files import FileChange, absolute
from crosshook.runtime.shell.options import GIT_OPTIONS, Options
from crosshook.runtime.shell.unknown import shown
from crosshook.runtime.shell.walk import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crosshook.runtime.shell.model import Command, Walk

_NOT_FILES = ("/dev/null", "/dev/zero", "/dev/tty", "/dev/stdout", "/dev/stderr", "/dev/stdin")
COPY_OPTIONS = "-t --target-directory -S --suffix -m --mode -o --owner -g --group"


def changes_of(text: str, cwd: str | None) -> tuple[list[FileChange], str | None]:
    """See `writes.shell_changes`."""
    found = walk(text, cwd)
    changes = [
        (FileChange(file.path, "write", content=file.text or None), file.remote)
        for file in found.files
        if file.path and file.mode != "<"
    ]
    changes += [(change, command.remote) for command in found.commands for change in changes_by(command, found)]
    files: list[FileChange] = []
    texts: dict[str, None] = {}  # in order, each once
    for change, remote in changes:
        if change.path in _NOT_FILES or change.path.startswith("/dev/fd/"):
            continue
        content = shown(change.content) if change.content else None
        if content:
            texts[content] = None
        if change.path and not remote:
            new_path = change.new_path and absolute(shown(change.new_path), cwd)
            files.append(FileChange(absolute(shown(change.path), cwd), change.action, new_path, content, change.edits))
    if found.problem:
        texts = {text: None, **{each: None for each in texts if each.strip() not in text[:100_000]}}
    return files, "\n".join(texts) or None


def changes_by(command: Command, found: Walk) -> list[FileChange]:
    """What the program itself changes, apart from redirections. Paths are resolved and may hold placeholders.

    A change with an empty path carries text whose file cannot be told.
    """
    writer = _WRITERS.get(command.name)
    return writer(command, found) if writer and "--help" not in command.argv else []


def _each(command: Command, args: list[str], action: str, content: str | None = None) -> list[FileChange]:
    return [FileChange(command.path(arg), action, content=content) for arg in args if arg]


def _tee(command: Command, found: Walk) -> list[FileChange]:
    files = [arg for arg in Options(command.args).operands if not (arg in found.origins and found.origins[arg].mode)]
    return _each(command, files, "write", command.stdin.text)


def _dd(command: Command, found: Walk) -> list[FileChange]:
    operands = dict(arg.split("=", 1) for arg in command.args if "=" in arg)
    return _each(command, [operands.get("of", "")], "write", _text_of(operands.get("if", "-"), command, found))


def _text_of(file: str, command: Command, found: Walk) -> str | None:
    stream = command.stdin if file in ("-", "/dev/stdin") else found.source(file, command.cwd)
    return stream.text if stream else None


def _remove(command: Command, _: Walk) -> list[FileChange]:
    return _each(command, Options(command.args).operands, "delete")


def _touch(command: Command, _: Walk) -> list[FileChange]:
    return _each(command, Options(command.args, "-d -r -t -s --date --reference --size").operands, "write")


def destinations(command: Command, options: Options) -> list[tuple[str, str]]:
    """Each source of cp, mv, ln or install as written, with the path it gets."""
    sources, folder = options.operands, options.value("-t", "--target-directory")
    if folder is None:
        if len(sources) < 2:
            return [(source, command.path(posixpath.basename(source))) for source in sources if command.name == "ln"]
        *sources, folder = sources
        if len(sources) == 1 and not (folder.endswith(("/", "/.", "..")) or folder == "."):
            return [(sources[0], command.path(folder))]
    return [(each, command.path(posixpath.join(folder, posixpath.basename(each.rstrip("/"))))) for each in sources]


def _copy(command: Command, found: Walk) -> list[FileChange]:
    pairs = destinations(command, Options(command.args, COPY_OPTIONS))
    if command.name == "mv":
        return [FileChange(command.path(source), "rename", path) for source, path in pairs]
    return [FileChange(path, "write", content=_text_of(source, command, found)) for source, path in pairs]


def _edit_in_place(command: Command, _: Walk) -> list[FileChange]:
    from crosshook.runtime.shell.sed import added_text

    perl = command.name == "perl"
    # The letters after -i are a backup suffix, and BSD sed takes an empty one as an argument of its own.
    args = ["-i" if arg.startswith("-i.") else arg for arg in command.args if arg]
    options = Options(args, "-e -E -I -M" if perl else "-e -f -l --expression --file")
    if not options.has("-i", "--in-place"):
        return []
    scripts, files = options.values("-e", "-E", "--expression"), options.operands
    if not scripts and not options.has("-f", "--file"):
        scripts, files = files[:1], files[1:]
    return _each(command, files, "edit", added_text("\n".join(scripts)) or None)


def _patched(text: str | None, directory: str, strip: str | None = None) -> list[FileChange]:
    if not text:
        return []
    from crosshook.runtime.patch import read_patch
    from crosshook.runtime.shell.model import resolve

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


def _apply_patch(command: Command, _: Walk) -> list[FileChange]:
    return _patched(command.argv[1] if command.args and command.args != ["-"] else command.stdin.text, command.cwd)


def _patch(command: Command, found: Walk) -> list[FileChange]:
    options = Options(command.args, "-p -d -i -o -r -F -B -z --strip --directory --input --output")
    if options.has("--dry-run", "--check"):
        return []
    source = options.value("-i", "--input") or "".join(options.operands[1:2]) or "-"
    directory = command.path(options.value("-d", "--directory") or ".")
    changes = _patched(_text_of(source, command, found), directory, options.value("-p", "--strip"))
    target = options.value("-o", "--output") or "".join(options.operands[:1])
    if target:
        return _each(command, [target], "edit", "".join(change.content or "" for change in changes) or None)
    return changes


def _git(command: Command, found: Walk) -> list[FileChange]:
    git = Options(command.args, GIT_OPTIONS, stop=True)
    if git.operands[:1] not in (["apply"], ["rm"], ["mv"]):
        return []
    from crosshook.runtime.shell.model import Command

    directory = command.path(posixpath.join(".", *git.values("-C")))
    inner = Command(git.operands, directory, command.stdin, command.stdout, command)
    options = Options(inner.args, "-p --directory --exclude --include")
    if inner.name != "apply":
        return [] if options.has("--cached", "-n", "--dry-run") else _WRITERS[inner.name](inner, found)
    if options.has("--check", "--stat", "--numstat", "--summary") and not options.has("--apply"):
        return []
    root = inner.path(options.value("--directory") or ".")
    texts = [_text_of(file, inner, found) for file in options.operands or ["-"]]
    return [change for text in texts for change in _patched(text, root, options.value("-p"))]


_WRITERS: dict[str, Callable[[Command, Walk], list[FileChange]]] = {
    "tee": _tee,
    "sponge": _tee,
    "dd": _dd,
    "rm": _remove,
    "unlink": _remove,
    "touch": _touch,
    "truncate": _touch,
    "cp": _copy,
    "mv": _copy,
    "ln": _copy,
    "install": _copy,
    "sed": _edit_in_place,
    "gsed": _edit_in_place,
    "perl": _edit_in_place,
    "apply_patch": _apply_patch,
    "applypatch": _apply_patch,
    "patch": _patch,
    "git": _git,
}
