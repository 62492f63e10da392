"""What a command prints, where its words alone tell."""

from __future__ import annotations

import posixpath

from crosshook.runtime.effects.shell.model import is_known, placeholder
from crosshook.runtime.effects.shell.options import Options, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander
    from crosshook.runtime.effects.shell.model import SimpleCommand

_SILENT = frozenset(("cd", "pushd", "popd", "true", ":", "export", "set", "mkdir", "test", "[", "sleep", "read"))
# Their output is taken to be their input, so that text is not lost on its way to a file.
_FILTERS = names(
    "awk base64 column cut dd dos2unix egrep envsubst expand fmt fold gawk grep gsed head iconv jq nl paste perl pv "
    "sed sort tac tail tr unexpand uniq unix2dos yq"
)
_PATH_PRINTERS = frozenset(
    ("pwd", "dirname", "basename", "realpath", "readlink", "which", "mktemp", "cygpath", "wslpath")
)


def printed(command: SimpleCommand, expander: Expander) -> tuple[str | None, bool]:
    """The text as far as it is known, and whether that is exactly all of it."""
    name, args = command.name, command.args
    if name == "echo":
        return _echo(args), True
    if name == "printf":
        args = args[1:] if args[:1] == ["--"] else args
        return format_printf(args[0], args[1:], expander) if args and args[0] != "-v" else None, True
    if name in ("cat", "tee"):
        files = Options(args).operands if name == "cat" else []
        streams = [command.stdin if file == "-" else expander.walk.source(file, command.cwd) for file in files or "-"]
        texts = [stream.text for stream in streams if stream and stream.text is not None]
        expander.spend(sum(map(len, texts)) // 4)
        return "".join(texts) if texts else None, all(stream and stream.exact for stream in streams)
    if name in _FILTERS:
        return _filtered(command), False
    if name in _PATH_PRINTERS:
        path = _path(command)
        return (None, False) if path is None else (path + "\n", True)
    return None, name in _SILENT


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
    if name == "mktemp":
        folder = options.value("-p", "--tmpdir") or posixpath.dirname(operand) or "/tmp"
        return f"{folder}/{placeholder('$(mktemp)')}"
    if len(options.operands) != 1 or not is_known(operand):
        return None
    if name == "dirname":
        return posixpath.dirname(operand.rstrip("/")) or ("/" if operand.startswith("/") else ".")
    if name == "basename":
        return posixpath.basename(operand.rstrip("/"))
    return operand if name == "which" else command.path(operand)
