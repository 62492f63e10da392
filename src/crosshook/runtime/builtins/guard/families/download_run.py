"""Running code straight from the network."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.shell.model import OPEN, SimpleCommand
from crosshook.runtime.effects.shell.wrappers import SHELLS, shell_program
from crosshook.runtime.effects.survey import Access

FAMILY = Family("download-run")

_DOWNLOADERS = ("curl", "wget", "fetch", "http", "https", "xh", "aria2c", "lynx", "nc", "ncat")
_SHELLS = SHELLS | {"source", ".", "su"}
_INTERPRETERS = ("python", "node", "bun", "deno", "ruby", "perl", "php", "pwsh", "powershell", "cmd")
_READ_FIRST = "save it to a file, read it, and run it in a later command"


def _code_origin(command: SimpleCommand) -> tuple[str, str]:
    """Where a program gets its code, as `shell_program` tells it, and the code or the file's name."""
    name = program(command.name)
    if name in _SHELLS:
        origin, operands = shell_program(command)
        return origin, "".join(operands[:1])
    if name in _INTERPRETERS:
        from crosshook.runtime.effects.code.functions import code_origin

        return code_origin(name, command)
    if name == "sudo":
        return "stdin" if not command.wraps and {"-s", "-i"} & set(command.argv) else "none", ""
    if name == "ssh":
        return "none" if command.wraps else "stdin", ""
    return "inline", command.argv[0]


@FAMILY.rule(
    " ".join(["@run-download @computed sudo ssh", *_SHELLS, *_INTERPRETERS]), "runs a download unseen", _READ_FIRST
)
def piped(subject: SimpleCommand | Access, judge: Judge) -> bool | str:
    if isinstance(subject, Access):
        return True
    if (subject.stdin.path or "").startswith("/dev/tcp/") and _code_origin(subject)[0] == "stdin":
        return True
    if not (judge.walk.origins or subject.stdin.writers):
        return False
    origin, code = _code_origin(subject)
    runs_input = (
        origin == "inline" and "stdin" in code.lower() and ("exec(" in code or "eval(" in code.replace("_eval(", ""))
    )
    if origin == "stdin" or runs_input:
        sources = subject.stdin.writers[-16:]
        passed_on = (arg for each in sources if each.name in ("cat", "echo", "printf") for arg in each.args[:4])
        sources += [each for arg in passed_on if arg.startswith(OPEN) for each in judge.walk.producers(arg)[-16:]]
    elif origin == "file":
        script = judge.walk.source(code, subject.cwd) if code.startswith(OPEN) else None
        sources = script.writers[-16:] if script else []
    else:  # a download inside a longer command or script is data to it
        sources = judge.walk.producers(code) if code.lstrip().startswith(OPEN) else []
    downloads = [str(each) for each in judge.walk.upstream(sources, limit=64) if each.name in _DOWNLOADERS]
    return bool(downloads) and (
        f"{min(downloads)} | {subject}" if origin == "stdin" else str(subject.parent or subject)
    )


@FAMILY.rule("curl wget", "saves a script that the same line then runs unseen", _READ_FIRST, "ask")
def saved_and_run(command: SimpleCommand, judge: Judge) -> bool:
    if len(judge.walk.commands) < 2:
        return False
    from crosshook.runtime.effects.programs.senders import saved_as

    key = ("scripts run", judge.walk)
    if key not in judge.memo:
        judge.memo[key] = {_script_of(each) for each in judge.walk.commands} - {None}
    return not judge.memo[key].isdisjoint([command.stdout.path, *map(command.path, saved_as(command))])


def _script_of(command: SimpleCommand) -> str | None:
    origin, file = _code_origin(command)
    if origin == "stdin":
        return command.stdin.path
    is_script = file == command.argv[0] and file.lower().endswith((".sh", ".ps1", ".bat", ".cmd"))
    return command.path(file) if origin == "file" or is_script else None
