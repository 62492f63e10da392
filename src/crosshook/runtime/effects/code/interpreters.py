"""Finds the code that an interpreter is given on its command line, or by a heredoc."""

from __future__ import annotations

from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.wrappers import STDIN_NAMES, WINDOWS_SHELLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand, Walk
    from crosshook.runtime.effects.survey import Survey

# Program: (options that give the code, other options that take a value).
_OPTIONS = {
    "python": ("-c", "-m -W -X"),
    "node": ("-e -p --eval --print", "-r --require --import --input-type --loader"),
    "bun": ("-e -p --eval --print", ""),
    "ruby": ("-e", "-r -I -C"),
    "perl": ("-e -E", "-I -M -m -F"),
    "php": ("-r", "-d"),
}
_CHECKS_ONLY = {"node": ("-c", "--check"), "ruby": ("-c",), "perl": ("-c",), "php": ("-l",), "python": ("-m",)}
# Code with none of these words makes no access that we know, and is not worth reading.
_TELLING = "open read write append rm remove unlink delete rename replace move copy link chmod truncate system exec "
_TELLING += "eval spawn subprocess ` qx %x query run drop flush get post fetch touch put_contents"


def code_origin(program: str, command: SimpleCommand) -> tuple[str, str]:
    """Where the code comes from ("inline", "file", "stdin" or "none"), and the code or the file's name."""
    args = command.args
    if program in WINDOWS_SHELLS:
        from crosshook.runtime.effects.windows import starting

        return starting.code_origin(command)
    if program in ("awk", "gawk"):
        return "inline", "".join(Options(args, "-F -v -f").operands[:1])
    if program in ("deno", "bun") and args[:1] in (["eval"], ["run"]):
        args = ["-e" if args[0] == "eval" else "--", *Options(args[1:]).operands]
    inline, valued = _OPTIONS.get(program, _OPTIONS["node"])
    args = ["-e" if arg == "-pe" and program == "node" else "-i" if arg.startswith("-i.") else arg for arg in args]
    options = Options(args, f"{inline} {valued}", stop=True)
    code = options.values(*inline.split())
    if options.has(*_CHECKS_ONLY.get(program, ()), "--version"):
        return "none", ""
    if code and code != ["-"]:
        return "inline", "\n".join(code)
    if options.operands and options.operands[0] not in STDIN_NAMES and not (program == "php" and "--" in args):
        return "file", options.operands[0]
    return "stdin", ""


def code_of(program: str, command: SimpleCommand, walk: Walk) -> tuple[str, str] | None:
    """The code and its language, if it is worth reading."""
    origin, code = code_origin(program, command)
    if origin == "stdin":
        code = command.stdin.text or ""
    elif origin == "file":
        script = walk.source(code, command.cwd)
        code = script.text or "" if script else ""
        if "shell" in command.argv or "runner" in command.argv:  # a framework's console: manage.py shell -c
            code = Options(command.args, "-c").value("-c") or command.stdin.text or ""
    lowered = code.lower()
    if any(word in lowered for word in (("system",) if program.endswith("awk") else _TELLING.split())):
        return code, {"bun": "node", "deno": "node", "gawk": "awk"}.get(program, program)
    return None


def survey_interpreter(program: str, command: SimpleCommand, survey: Survey) -> None:
    if code := code_of(program, command, survey.walk):
        from crosshook.runtime.effects.code.functions import survey_code

        survey_code(*code, command, survey)
