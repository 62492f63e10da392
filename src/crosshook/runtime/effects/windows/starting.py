"""What powershell.exe, pwsh and cmd.exe are told to run."""

from crosshook.runtime.effects.shell import flows
from crosshook.runtime.effects.shell.launching import Launch
from crosshook.runtime.effects.shell.model import SimpleCommand, Walk
from crosshook.runtime.effects.shell.scope import Scope

_VALUED = ("executionpolicy", "ep", "windowstyle", "workingdirectory", "wd", "inputformat", "outputformat", "version")


def code_origin(command: SimpleCommand) -> tuple[str, str]:
    """As `code.interpreters.code_origin`."""
    args, index = command.args, 0
    if command.name == "cmd":
        start = next(
            (i for i, arg in enumerate(args) if arg.lstrip("/")[:1].lower() in ("c", "k") and arg[0] == "/"), None
        )
        if start is None:
            return "stdin", ""
        words = [word for word in (args[start].lstrip("/")[1:], *args[start + 1 :]) if word]
        # cmd drops the quotes round its whole command, and Git Bash's users double a switch's slash.
        quoted = [f'"{word}"' if " " in word and (i or word.endswith(".exe")) else word for i, word in enumerate(words)]
        return "inline", " ".join(word[1:] if word[:2] == "//" and len(word) == 3 else word for word in quoted)
    while index < len(args) and args[index].startswith(("-", "/")) and args[index].count("/") < 2:
        name, rest = args[index].lstrip("-/").lower(), args[index + 1 :]
        if not name or rest == ["-"]:
            return "stdin", ""
        if "command".startswith(name) or name in ("cwa", "commandwithargs"):
            return "inline", " ".join(rest)
        if "encodedcommand".startswith(name) or name == "ec":
            return "inline", _decoded("".join(rest[:1]))
        if "file".startswith(name):
            return "file", "".join(rest[:1])
        index += 1 + any(each.startswith(name) for each in _VALUED)
    if index >= len(args):
        return "stdin", ""
    return ("file", args[index]) if args[index].lower().endswith(".ps1") else ("inline", " ".join(args[index:]))


def _decoded(text: str) -> str:
    import binascii

    try:
        return binascii.a2b_base64(text).decode("utf-16-le", "replace")
    except ValueError:
        return text


def launches(command: SimpleCommand, scope: Scope, walk: Walk) -> list[Launch]:
    origin, code = code_origin(command)
    if origin != "inline":
        source = (
            flows.drawn(scope, command.stdin) if origin == "stdin" else flows.content(scope, walk, code, command.cwd)
        )
        code = source.text or "" if source else ""
    if code.startswith("{") and code.endswith("}"):
        code = "& " + code
    return [Launch([], code, shell="cmd" if command.name == "cmd" else "powershell")] if code else []
