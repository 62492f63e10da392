"""Putting a secret's contents in front of the model."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.programs import READERS
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.survey import Access

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.matching.paths import PathList

FAMILY = Family("secret-read")

_LOADERS = ("export", "env", "eval", "source", ".", "declare")
_SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag", "ack")
_SEARCHES = " ".join([*_SEARCHERS, "git", "@search"])
_LEAVE_IT_OUT = (
    "leave that file out (grep --exclude=NAME, rg -g '!NAME'), search one folder or kind of file, or list only names"
)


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
    "list a .env's names with grep -o '^[A-Z0-9_]*=', read its .example file, or let the program load it",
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


def _searched(subject: SimpleCommand | Access, lists: list[PathList], judge: Judge) -> str | None:
    from crosshook.runtime.rules.searched_files import printed_from

    command = None if isinstance(subject, Access) else subject
    path = next(printed_from(command, lists, judge.effects), None)
    return path and f"{subject}  # {path.removeprefix(judge.root + '/')}"


@FAMILY.rule(_SEARCHES, "would print from a file that one of ignore_files lists", _LEAVE_IT_OUT)
def ignored_search(subject: SimpleCommand | Access, judge: Judge) -> str | None:
    return _searched(subject, judge.ignore_lists(), judge) if judge.settings.ignore_files else None


@FAMILY.rule(_SEARCHES, "would print from a file that secret_paths lists", _LEAVE_IT_OUT)
def listed_search(subject: SimpleCommand | Access, judge: Judge) -> str | None:
    is_wanted = any(judge.settings.path_lists["secret_paths"])
    return _searched(subject, judge.lists_of("secret_paths"), judge) if is_wanted else None


def _prints_from_a_store(command: SimpleCommand, judge: Judge, *, logins: bool) -> bool:
    from crosshook.runtime.builtins.guard import stores

    if not stores.prints(command, stores.LOGINS if logins else stores.SECRETS):
        return False
    from crosshook.runtime.builtins.guard.exposure import Flow

    return Flow(judge, "", has_names=False, trusts_programs=True).onwards(command, picked=True)


@FAMILY.rule(
    "kubectl oc gh glab aws gcloud az security heroku fly flyctl vault",
    "prints a stored login",
    "let the tool use its login itself, or capture it: NAME=$(...) program",
    "ask",
)
def stored_login(command: SimpleCommand, judge: Judge) -> bool:
    return _prints_from_a_store(command, judge, logins=True)


@FAMILY.rule(
    "kubectl oc aws gcloud az vault bao heroku doppler infisical op bw pass gopass secret-tool sops ansible-vault "
    "railway netlify pulumi rails",
    "prints a secret from a store",
    "capture it, and do not print it: NAME=$(...) program",
    "ask",
)
def stored_secret(command: SimpleCommand, judge: Judge) -> bool:
    return _prints_from_a_store(command, judge, logins=False)


def _would_reach_the_model(command: SimpleCommand | None, judge: Judge) -> bool:
    """Whether there are real secrets, and nothing would hide one in this call's output."""
    if "unhidden" not in judge.memo:
        from crosshook.runtime.builtins.guard.live_git import assumes_work

        judge.memo["unhidden"] = not (_is_hidden(judge) or assumes_work(judge))
    is_local = command is None or not command.remote
    return judge.memo["unhidden"] and is_local and bool(judge.setup.secrets.values or judge.setup.secrets.files)


def _is_hidden(judge: Judge) -> bool:
    spoken = dialect.find(judge.effects.event.agent)
    hooks = (hook for hook, _ in judge.setup.wired() if hook.get("builtin") == "redact")
    is_wired = any("post_tool" in hook["events"] and not hook.keys() & {"mode", "paths", "matcher"} for hook in hooks)
    if not (is_wired and spoken and spoken.honours("post_tool", "transform")):
        return False
    return judge.effects.event.kind != "shell" or not spoken.data.get("shows_failed_commands")


@FAMILY.rule(_SEARCHES, "would print a line that holds a secret", _LEAVE_IT_OUT)
def search(subject: SimpleCommand | Access, judge: Judge) -> str | None:
    command = None if isinstance(subject, Access) else subject
    if (command and command.name == "git" and "grep" not in command.args) or not _would_reach_the_model(command, judge):
        return None
    from crosshook.runtime.builtins.guard.showing import by_a_search

    path = by_a_search(command, judge)
    return path and f"{subject}  # {path}"


@FAMILY.rule(
    "@read git docker docker-compose",
    "would print the value of a secret",
    "leave those lines or that file out: sed 'Nd' FILE drops line N, and git diff -- ':!FILE' a file",
)
def value(subject: Access | SimpleCommand, judge: Judge) -> str | bool:
    command = subject.command if isinstance(subject, Access) else subject
    if not (_may_print_lines(subject, judge) and _would_reach_the_model(command, judge) and judge.setup.secrets.values):
        return False
    from crosshook.runtime.builtins.guard import showing

    if isinstance(subject, Access):
        place = showing.by_a_read(subject, judge)
        return bool(place) and f"{subject}  # {place}"
    return (showing.by_a_diff if subject.name == "git" else showing.by_compose)(subject, judge)


def _may_print_lines(subject: Access | SimpleCommand, judge: Judge) -> bool:
    """A search has a rule of its own."""
    if isinstance(subject, Access):
        command = subject.command
        return (
            command.name in READERS and command.name not in _SEARCHERS
            if command
            else judge.effects.event.kind == "read"
        )
    if subject.name == "git":
        return not {"diff", "show", "blame", "cat-file", "-p", "-u", "--patch"}.isdisjoint(subject.args)
    is_compose = "config" in subject.args and "compose" in f"{subject.name} {subject.args[0]}"
    return is_compose and not Options(subject.args).has("-q", "--quiet", "--services", "--images", "--volumes")


@FAMILY.rule(
    "env printenv set export declare typeset echo printf cat Get-ChildItem Get-Item",
    "would print a secret that the environment holds",
    'print only the variables that are needed, list names with env | cut -d= -f1, or test one: [ -n "$NAME" ]',
)
def variable(command: SimpleCommand, judge: Judge) -> bool:
    is_plain = command.name in ("echo", "printf", "cat") and is_known(
        "".join([*command.args, command.stdin.text or ""])
    )
    if is_plain or not _would_reach_the_model(command, judge):
        return False
    from crosshook.runtime.builtins.guard.showing import by_the_environment

    return by_the_environment(command, judge)


@FAMILY.rule("source . @read", "loads secrets into the shell", "let the program load the file itself", "off")
def load(subject: SimpleCommand | Access, judge: Judge) -> bool:
    if isinstance(subject, Access):
        return _reads_secret(subject, judge) and _is_loaded(subject.command, judge)
    from crosshook.runtime.secrets.files import is_env_file

    return any(map(is_env_file, subject.args[:1]))


@FAMILY.rule("env printenv", "prints every variable, secrets included", "print the one variable that is needed", "off")
def environment(command: SimpleCommand, judge: Judge) -> bool:
    return not Options(command.args).operands
