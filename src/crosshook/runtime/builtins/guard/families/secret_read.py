"""Putting a secret's contents in front of the model."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.survey import Access

FAMILY = Family("secret-read")

_LOADERS = ("export", "env", "eval", "source", ".", "declare")


def _is_loaded(command: SimpleCommand | None, judge: Judge) -> bool:
    """Whether the output only becomes variables, as in `export $(cat .env | xargs)`."""
    key = ("loaded", judge.walk)
    if key not in judge.memo:
        loaders = [each for each in judge.walk.commands if each.name in _LOADERS]
        producers = [producer for each in loaders for arg in each.args[:1] for producer in judge.walk.producers(arg)]
        judge.memo[key] = judge.walk.upstream(producers)
    return command in judge.memo[key]


def _reads_secret(access: Access, judge: Judge) -> bool:
    from crosshook.runtime.builtins.guard.secret_files import is_secret

    return is_secret(access.target, judge)


@FAMILY.rule(
    "@read",
    "shows the contents of a file that holds secrets",
    "list its names with cut -d= -f1, read its .example file, or let the program load it",
)
def file(access: Access, judge: Judge) -> bool:
    if not _reads_secret(access, judge):
        return False
    made = judge.walk.written.get(access.target)
    if (
        made
        and made.exact
        and made.mode == ">"
        and judge.places.is_scratch(access.target)
        and not judge.walk.producers(made.text or "")
    ):
        return False  # a fixture that the same line spells out
    from crosshook.runtime.builtins.guard.exposure import is_exposed

    return access.command is None or is_exposed(access.command, access.target, judge)


@FAMILY.rule("source .", "prints a secret that the line has loaded", 'test it instead: [ -n "$NAME" ] && echo set')
def loaded(command: SimpleCommand, judge: Judge) -> bool | str:
    from crosshook.runtime.secrets.files import is_env_file

    if command.wraps or command not in judge.walk.commands[:64] or not any(map(is_env_file, command.args[:1])):
        return False
    from crosshook.runtime.builtins.guard.exposure import shows_loaded_secret

    printer = shows_loaded_secret(command, judge)
    return printer is not None and f"{command}; {printer}"


@FAMILY.rule("@mention", "puts a file that holds secrets in front of the model", "mention its .example file", "warn")
def mention(access: Access, judge: Judge) -> bool:
    return _reads_secret(access, judge) or ignored(access, judge)


@FAMILY.rule("@read @send", "shows or sends a file that one of ignore_files lists", "work without it, or ask the user")
def ignored(access: Access, judge: Judge) -> bool:
    if not judge.settings.ignore_files:
        return False
    return judge.is_ignored(access.target)


@FAMILY.rule("kubectl gh aws gcloud az security", "prints a stored login", "let the tool use its login itself")
def stored_login(command: SimpleCommand, judge: Judge) -> bool:
    if command.stdout is not judge.walk.stdout:
        return False
    options = Options(command.args)
    words = " ".join(options.operands)
    if program(command.name) == "kubectl":
        return "config view" in words and options.has("--raw", "--flatten")
    if command.name == "gh":
        return words.startswith("auth token") or (words.startswith("auth status") and options.has("-t", "--show-token"))
    if command.name == "security":
        return words.startswith(("find-", "dump-keychain")) and options.has("-w", "-g", "-d")
    if command.name in ("gcloud", "az"):
        return any(verb in words.split() for verb in ("print-access-token", "get-access-token")) and not options.has(
            "--query"
        )
    return "configure export-credentials" in words or "configure get aws_secret_access_key" in words


@FAMILY.rule("source . @read", "loads secrets into the shell", "let the program load the file itself", "off")
def load(subject: SimpleCommand | Access, judge: Judge) -> bool:
    if isinstance(subject, Access):
        return _reads_secret(subject, judge) and _is_loaded(subject.command, judge)
    from crosshook.runtime.secrets.files import is_env_file

    return any(map(is_env_file, subject.args[:1]))


@FAMILY.rule("env printenv", "prints every variable, secrets included", "print the one variable that is needed", "off")
def environment(command: SimpleCommand, judge: Judge) -> bool:
    return not Options(command.args).operands
