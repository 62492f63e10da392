"""Programs that pack or compress files. One that removes its source has moved it, as the text lives on."""

from __future__ import annotations

import os

from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.programs.copying import text_of
from crosshook.runtime.effects.shell import tar_options
from crosshook.runtime.effects.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.effects.survey import Survey

_SUFFIXES = {
    name: suffix
    for suffix, programs in {
        ".gz": "gzip gunzip pigz unpigz",
        ".bz2": "bzip2 bunzip2 pbzip2",
        ".xz": "xz unxz",
        ".lzma": "lzma unlzma",
        ".lz": "lzip",
        ".zst": "zstd unzstd",
        ".lz4": "lz4",
        ".br": "brotli",
    }.items()
    for name in programs.split()
}
# These keep their source but for such an option. The others remove it unless told to keep it.
_REMOVE_WITH = {"zstd": ("--rm",), "unzstd": ("--rm",), "lz4": ("--rm",), "brotli": ("--rm", "-j")}
_MAX_FOLDERS = 64


def accesses(command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    name = program(command.name)
    if name in _SUFFIXES:
        yield from _compress(name, command, survey)
    elif name == "unzip":
        yield "unpack", Options(command.args, "-d -x").value("-d") or ""
    elif name == "zip":
        args = command.args
        options = Options(args[: args.index("-x")] if "-x" in args else args, "-P")
        removes = Options(args, "-P").has("-m", "--move")
        members = options.operands[1:] + (_listed("-", command, survey) if options.has("-@", "--names-stdin") else [])
        yield from _packed("".join(options.operands[:1]), members, removes, command, survey)
    else:
        yield from _tar(command, survey) if name == "tar" else _by_verb(name, command, survey)


def _compress(name: str, command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    options = Options(command.args, "-S --suffix -o -T" + {"pigz": " -p -b", "brotli": " -q -w"}.get(name, ""))
    suffix = options.value("-S", "--suffix") or _SUFFIXES[name]
    removes = options.has(*_REMOVE_WITH[name]) if name in _REMOVE_WITH else not options.has("-k", "--keep")
    unpacks = name.startswith(("un", "gun", "bun")) or options.has("-d", "--decompress")
    for file in options.operands:
        if options.has("-c", "--stdout", "--to-stdout"):
            yield "read", file
        elif not options.has("-l", "-t", "--list", "--test"):
            made = options.value("-o") or (file.removesuffix(suffix) if unpacks else file + suffix)
            survey.access("made", (command.path(made), [command.path(file)]), command)
            yield "move", file if removes else ""


def _tar(command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    args = tar_options.with_dashes(command.args)
    options = Options(args, tar_options.VALUED)
    members, folder = _members(args, command, survey)
    if options.has("-x", "--extract") and not options.has("-O"):
        # BSD's also heeds a -C after the members, and a word before it may be the value of an option that is new to us.
        has_its_own = any(member.startswith(os.path.join(folder, "")) for member in members)
        yield from (("unpack", target) for target in [*members, *[folder] * (not has_its_own)])
    if options.has("-c", "--create", "-r", "--append", "-u", "--update"):
        removes = any(len(flag) > 4 and "--remove-files".startswith(flag) for flag in options.flags)
        yield from _packed(options.value("-f", "--file") or "-", members, removes, command, survey)


def _members(args: list[str], command: SimpleCommand, survey: Survey) -> tuple[list[str], str]:
    """Each from the folder that the -C before it has led to, and the last such folder."""
    starts = [at for at, arg in enumerate(args) if at and arg.startswith(("-C", "--directory"))][:_MAX_FOLDERS]
    members: list[str] = []
    folder = "."
    for start, end in zip([0, *starts], [*starts, len(args)]):
        part = Options(args[start:end], tar_options.VALUED)
        folder = os.path.join(folder, *part.values("-C", "--directory"))
        listed = [name for file in part.values("-T", "--files-from") for name in _listed(file, command, survey)]
        members += [os.path.join(folder, member) for member in (*part.operands, *listed)]
    return members, folder


def _listed(file: str, command: SimpleCommand, survey: Survey) -> list[str]:
    """The names in a list, where the line itself shows them."""
    return list(filter(None, (text_of(file, command, survey.walk) or "").replace("\0", "\n").split("\n")))


def _by_verb(name: str, command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    """7z and rar, whose switches are whole words. With no file named, they take all of the folder."""
    switches = {arg.lower() for arg in command.args if arg.startswith("-")}
    words = [arg for arg in command.args if not arg.startswith("-")]
    verb = "".join(words[:1]).lower()
    moves = name == "rar" and verb in ("m", "mf")
    if len(words) > 1 and (moves or verb in ("a", "u")):
        removes = moves or not switches.isdisjoint(("-sdel",) if name == "7z" else ("-df", "-dr", "-dw"))
        named = (_listed(word[1:], command, survey) if word.startswith("@") else [word] for word in words[2:] or ["*"])
        yield from _packed(words[1], [name for names in named for name in names], removes, command, survey)


def _packed(
    archive: str, members: list[str], removes: bool, command: SimpleCommand, survey: Survey
) -> Iterator[tuple[str, str]]:
    if archive == "-" and not command.stdout.path:
        yield from (("read", member) for member in members)
    else:  # sending the archive later sends these
        path = command.stdout.path if archive == "-" else command.path(archive)
        survey.access("made", (path or "", [command.path(member) for member in members]), command)
    yield from (("move", member) for member in members if removes)
