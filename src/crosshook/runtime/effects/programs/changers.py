"""Programs that change, move or remove files."""

from __future__ import annotations

import os

from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.programs import COPIERS, PATCHERS
from crosshook.runtime.effects.programs.copying import COPY_OPTIONS, as_accesses, destinations, patched_by
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.matching.spelling import on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.effects.survey import Survey

_ON_OPERANDS = {
    "rimraf": "delete-tree",
    "del-cli": "delete-tree",
    "unlink": "delete",
    "rmdir": "move",
    "trash": "move",
    "trash-put": "move",
    "touch": "create",
    "chattr": "disable",
    "shred": "overwrite delete",
    "truncate": "overwrite",
}
# Program: the options with which it changes its files. None for one that does unless it is told to check.
_FORMATTERS = {
    "prettier": "-w --write",
    "eslint": "--fix",
    "stylelint": "--fix",
    "biome": "--write --fix --apply",
    "gofmt": "-w",
    "clang-format": "-i",
    "ruff": "--fix --fix-only --add-noqa",
    **dict.fromkeys(("black", "isort", "rustfmt", "ruff format")),
}
_FORMATTER_VALUES = "-c --config --ignore-path --exclude --extend-exclude --select --ignore --ext -l --line-length -o"
_EDITORS = ("vi", "vim", "nvim", "nano", "ed", "ex")


def accesses(command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    name = command.name
    if name in COPIERS:
        yield from _copy(command, survey)
    elif name == "ditto":
        yield from _ditto(command, survey)
    elif name in PATCHERS:
        yield from as_accesses(patched_by(command, survey.walk))
    elif name == "dd":
        operands = dict(arg.split("=", 1) for arg in command.args if "=" in arg)
        yield ("overwrite", operands["of"]) if "of" in operands else ("read", operands.get("if", ""))
    elif name == "find":
        if _deletes(command.args):
            from crosshook.runtime.effects.programs.listings import found_by

            yield from (("delete-tree", pattern) for pattern in found_by(command))
    else:
        actions, files = _on_operands(name, command.args)
        yield from ((action, file) for action in actions.split() for file in files)


def _deletes(args: list[str]) -> bool:
    """Whether find has the action, and not just the word as a test's value or in another command."""
    rest = iter(args)
    for arg in rest:
        if arg in ("-exec", "-execdir", "-ok", "-okdir"):
            next((each for each in rest if each in (";", "+")), None)
        elif arg in ("-name", "-iname", "-path", "-ipath", "-regex", "-printf"):
            next(rest, None)
        elif arg == "-delete":
            return True
    return False


def _on_operands(name: str, args: list[str]) -> tuple[str, list[str]]:
    options = Options(args)
    if name in _ON_OPERANDS:
        return _ON_OPERANDS[name], Options(args, "-r -s -n -d -t --reference --size").operands
    if name in ("tee", "sponge"):
        return "edit" if options.has("-a", "--append") else "overwrite", options.operands
    if name == "chmod":
        return _chmod(args)
    if name == "chown":
        return "disable", options.operands[1:]
    if name in _FORMATTERS:
        return _formatted(name, args)
    if name == "sd":
        return "edit", options.operands[2:]
    if name in _EDITORS:
        return "read" if options.has("-R") else "read edit", Options(args, "-c -u").operands
    if name.startswith(("perl", "ruby")):
        options = Options(["-i" if arg.startswith("-i.") else arg for arg in args], "-e -E -I -M -r -F")
        files = options.operands if options.has("-e", "-E") else options.operands[1:]
        return "edit" if options.has("-i") else "read" if options.has("-n", "-p") else "", files
    return "delete-tree" if is_recursive(options) else "delete", options.operands


def _formatted(name: str, args: list[str]) -> tuple[str, list[str]]:
    options = Options(args, _FORMATTER_VALUES)
    writing = _FORMATTERS["ruff format" if (name, options.operands[:1]) == ("ruff", ["format"]) else name]
    writes = not options.has("--check", "--check-only", "--diff") if writing is None else options.has(*writing.split())
    return "edit" if writes else "", options.operands[name in ("ruff", "biome") :]


def is_recursive(options: Options) -> bool:
    """GNU's programs take any start of a long option."""
    return options.has("-r", "-R") or any(len(flag) > 2 and "--recursive".startswith(flag) for flag in options.flags)


def _chmod(args: list[str]) -> tuple[str, list[str]]:
    words = [arg for arg in args if not arg.startswith("--") and not (arg[:1] == "-" and arg[1:2] in "Rvfch")]
    mode, files = "".join(words[:1]), words[1:]
    if mode.isascii() and mode.isdigit():
        owner = int(mode.zfill(3)[-3])
        lost = "r" * (owner < 4) + "x" * (owner % 2 == 0)
    else:
        lost = "".join(map(_owner_loses, mode.split(",")))
    if "r" not in lost:  # settings were never executable
        files = [file for file in files if not file.endswith((".json", ".toml", ".yaml", ".yml"))]
    return "disable" if "r" in lost or "x" in lost else "", files


def _owner_loses(clause: str) -> str:
    change = clause.lstrip("ugoa")
    who = clause[: len(clause) - len(change)]
    if who and "u" not in who and "a" not in who:
        return ""
    if change.startswith("="):
        return "".join(bit for bit in "rx" if bit not in change.lower())
    return change.partition("-")[2].partition("+")[0]


def _copy(command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    options = Options(command.args, COPY_OPTIONS)
    if command.name == "install" and options.has("-d"):
        return
    for source, target in destinations(command, options):
        if target in ("/dev/stdout", "/dev/stderr", "/dev/tty"):
            yield "read", source
        if command.name == "mv" and target == "/dev/null":
            yield "delete", source
        elif command.name in ("mv", "ln"):
            yield "move" if command.name == "mv" else "link", source
        keeps = options.has("-n", "--no-clobber") or (command.name == "ln" and not options.has("-f", "--force"))
        name = source.rstrip("/").rpartition("/")[2]
        if target.rpartition("/")[2] != name and _is_folder(target, name) and not options.has("-T"):
            target = f"{target}/{name}"  # a folder, though no slash says so
        if command.name != "install":
            survey.access("made", (target, [command.path(source)]), command)
        yield "create" if keeps else "overwrite", target


def _ditto(command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    """macOS' copier. It puts what a folder holds into the target, and with -x what an archive holds."""
    options = Options(command.args, "--arch --bom --zlibCompressionLevel")
    *sources, target = map(command.path, options.operands or [""])
    for source in sources:
        if options.has("-x") or (os.path.isdir(on_disk(source)) and not options.has("-c")):
            yield "unpack", target
        else:
            path = f"{target}/{source.rpartition('/')[2]}" if os.path.isdir(on_disk(target)) else target
            survey.access("made", (path, [source]), command)
            yield "overwrite", path


def _is_folder(target: str, source_name: str) -> bool:
    if os.path.isdir(on_disk(target)):
        return True
    folder = target.rpartition("/")[2] + "/"
    if folder[0] != "." or "." not in source_name[1:]:
        return False
    # An agent's own folder, such as `.claude/`, counts though it is not on the disk yet.
    return any(folder in each for agent in dialect.agent_ids() for each in dialect.load(agent).data.get("protect", ()))
