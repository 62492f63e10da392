"""What a command prints, where its words alone tell."""

from __future__ import annotations

import os
import posixpath

from crosshook.runtime.effects.shell import flows
from crosshook.runtime.effects.shell.model import MADE_BY_MKTEMP, Stream, Walk, is_known
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.matching.spelling import on_disk, portable
from crosshook.runtime.store.repos import top_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.effects.shell.scope import Scope

_SILENT = names("cd exit return break continue local shift unset false true : export set mkdir test [ sleep read")
# Their output is taken to be their input, so that text is not lost on its way to a file.
_FILTERS = names(
    "awk base64 column cut dd dos2unix egrep envsubst expand fmt fold gawk grep gsed head iconv jq nl paste perl pv "
    "sed sort tac tail tr unexpand uniq unix2dos yq"
)
_PATH_PRINTERS = frozenset(
    ("pwd", "dirname", "basename", "realpath", "readlink", "which", "mktemp", "cygpath", "wslpath")
)


def printed(command: SimpleCommand, scope: Scope, expander: Expander) -> tuple[str | None, bool]:
    """The text as far as it is known, and whether that is exactly all of it."""
    name, args = command.name, command.args
    if name == "echo":
        return _echo(args), True
    if name == "printf":
        args = args[1:] if args[:1] == ["--"] else args
        return format_printf(args[0], args[1:], expander) if args and args[0] != "-v" else None, True
    if name in ("cat", "tee"):
        files = Options(args).operands if name == "cat" else []
        streams = [
            flows.drawn(scope, command.stdin) if file == "-" else flows.content(scope, expander.walk, file, command.cwd)
            for file in files or "-"
        ]
        texts = [stream.text for stream in streams if stream and stream.text is not None]
        expander.spend(sum(map(len, texts)) // 4)
        is_plain = name == "tee" or not Options(args).flags
        return "".join(texts) if texts else None, is_plain and all(stream and stream.exact for stream in streams)
    if name in _FILTERS:
        return _filtered(command), False
    if name == "which" and scope.choices.among((False, True)):  # it may find nothing
        return None, True
    if name in _PATH_PRINTERS or command.argv[:3] == ["git", "rev-parse", "--show-toplevel"]:
        path = _path(command)
        return (None, False) if path is None else (path + "\n", True)
    shows_variables = name == "set" and (not args or "x" in args[0])
    return None, name in _SILENT and not shows_variables and command.argv != ["cd", "-"]


def copies(command: SimpleCommand, scope: Scope, walk: Walk) -> list[tuple[Stream, Stream]]:
    """Each file that it fills with text that the line may go on to run, and that text."""
    options = Options(command.args)
    if command.name in ("tee", "sponge"):
        source, mode = flows.drawn(scope, command.stdin), ">>" if options.has("-a", "--append") else ">"
        files = (
            walk.origins.get(arg)
            if arg in walk.origins and walk.origins[arg].mode
            else Stream(path=command.path(arg), mode=mode)
            for arg in options.operands
        )
        return [(file, source) for file in files if file and file.path != "/dev/null"]
    if command.name not in ("cp", "mv") or len(options.operands) != 2 or not walk.versions:
        return []
    first, target = options.operands
    original = flows.content(scope, walk, first, command.cwd)
    paths = [command.path(target), command.path(f"{target}/{posixpath.basename(first)}")]  # it may be a folder
    if original is None and paths[0] not in walk.versions:
        return []
    return [(Stream(path=path, mode=">"), original or Stream(exact=False)) for path in paths]


def _echo(args: list[str]) -> str:
    count = next((i for i, arg in enumerate(args) if arg[:1] != "-" or not arg[1:] or arg[1:].strip("neE")), len(args))
    flags, text = "".join(args[:count]), " ".join(args[count:])
    if "e" in flags:
        from crosshook.runtime.effects.shell.scanner import unescape

        text = unescape(text, zero_leads_octal=True)
    return text if "n" in flags else text + "\n"


def format_printf(template: str, args: list[str], expander: Expander) -> str:
    """printf's output, without padding. The template is used again while arguments remain."""
    from crosshook.runtime.effects.shell.scanner import unescape

    if not is_known(template):
        return " ".join([unescape(template), *args])
    pieces: list[tuple[str, str]] = []  # a conversion letter, and the text after it
    for number, span in enumerate(template.split("%%")):
        first, *conversions = span.split("%")
        pieces.append(("", "%" * bool(number) + unescape(first)))
        for conversion in conversions:
            rest = conversion.lstrip("-+ #0123456789.*")
            pieces += [("*", "")] * conversion.count("*", 0, len(conversion) - len(rest))
            pieces.append((rest[:1], unescape(rest[1:])))
    out: list[str] = []
    used = 0
    while True:
        expander.spend(len(template))
        for letter, text in pieces:
            value = args[used] if letter and letter != "*" and used < len(args) else ""
            used += bool(letter)
            out += (unescape(value, zero_leads_octal=True) if letter == "b" else value, text)
        if not 0 < used < len(args):
            return "".join(out)


def _filtered(command: SimpleCommand) -> str | None:
    text = command.stdin.text
    if text and command.name == "base64" and Options(command.args).has("-d", "-D", "--decode"):
        import binascii

        try:
            return binascii.a2b_base64(text).decode("utf-8", "replace")
        except ValueError:
            pass
    return text


def _path(command: SimpleCommand) -> str | None:
    name = command.name
    options = Options(command.args, "-p -t --suffix")
    operand = options.operands[0] if options.operands else ""
    if name == "pwd":
        return command.cwd
    if name == "git":
        is_here = not command.remote and not command.env and os.path.isdir(on_disk(command.cwd))
        top = top_of(on_disk(command.cwd)) if is_here and command.cwd.startswith("/") else None
        return top and portable(top)
    if name == "mktemp":
        folder = options.value("-p", "--tmpdir") or posixpath.dirname(operand) or "/tmp"
        return f"{folder}/{MADE_BY_MKTEMP}"
    if len(options.operands) != 1 or not is_known(operand):
        return None
    if name == "dirname":
        return posixpath.dirname(operand.rstrip("/")) or ("/" if operand.startswith("/") else ".")
    if name == "basename":
        return posixpath.basename(operand.rstrip("/"))
    return operand if name == "which" else command.path(operand)
