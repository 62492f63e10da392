"""Putting a secret's contents in front of the model."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.rule import Access, Family
from crosshook.runtime.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.shell.model import Command

FAMILY = Family("secret-read")

_LOADERS = ("export", "env", "eval", "source", ".", "declare")


def _is_loaded(command: Command | None, judge: Judge) -> bool:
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
    "read its .example file, test that it exists, or let the program load it",
)
def file(access: Access, judge: Judge) -> bool:
    return _reads_secret(access, judge) and not _is_loaded(access.command, judge)


@FAMILY.rule("kubectl gh aws", "prints a stored login", "let the tool use its login itself")
def stored_login(command: Command, judge: Judge) -> bool:
    if command.stdout is not judge.walk.stdout:
        return False
    options = Options(command.args)
    words = " ".join(options.operands)
    if command.name == "kubectl":
        return "config view" in words and options.has("--raw", "--flatten")
    if command.name == "gh":
        return words.startswith("auth token") or (words.startswith("auth status") and options.has("-t", "--show-token"))
    return "configure export-credentials" in words or "configure get aws_secret_access_key" in words


@FAMILY.rule("source . @read", "loads secrets into the shell", "let the program load the file itself", "off")
def load(subject: Command | Access, judge: Judge) -> bool:
    if isinstance(subject, Access):
        return _reads_secret(subject, judge) and _is_loaded(subject.command, judge)
    from crosshook.runtime.builtins.guard.secret_files import is_env_file

    return any(map(is_env_file, subject.args[:1]))


@FAMILY.rule("env printenv", "prints every variable, secrets included", "print the one variable that is needed", "off")
def environment(command: Command, judge: Judge) -> bool:
    return not Options(command.args).operands
