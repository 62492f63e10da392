"""Turns a program's arguments into accesses, which the rules about paths then survey."""

from __future__ import annotations

from crosshook.runtime.effects import programs
from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, is_known, placeholders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from crosshook.runtime.effects.survey import Survey

_SENDERS = frozenset(programs.SENDERS.split())
_ECHOERS = ("echo", "printf", "tr", "tee", "xargs", "envsubst", "dd", "gzip", "perl", "pbcopy", "xclip")
_QUIET_GIT = ("commit", "push", "branch", "switch", "stash", "merge", "rebase", "reset")
_LOGGING_IN = (["auth"], ["secret"], ["login"])
_MAX_PATTERNS = 256
_NO_SIEVE = SimpleCommand(["ls"], "/", Stream(), Stream(), None)  # for names that are made from the listed ones


def accesses_by(program: str, command: SimpleCommand, survey: Survey) -> Iterable[tuple[str, str]]:
    """Pairs of action and argument. An argument may be relative to the command's directory."""
    found = list(_of_its_kind(program, command, survey)) if program in programs.ACCESSORS else []
    if programs.may_have_outputs(program, command.args):
        from crosshook.runtime.effects.programs.acting_options import outputs
        from crosshook.runtime.effects.programs.git import Git

        place = Git(command).path if program == "git" else command.path
        known = {command.path(arg) for action, arg in found if action in ("overwrite", "create")}
        found += [
            ("delete-tree" if option == "--basetemp" else "overwrite", place(file))
            for option, file in outputs(command)
            if place(file) not in (*known, "/dev/null")
        ]
    return found


def _of_its_kind(program: str, command: SimpleCommand, survey: Survey) -> Iterable[tuple[str, str]]:
    if program == "git" and "".join(command.argv[1:2]) in _QUIET_GIT:
        return ()
    if program in programs.READERS:
        from crosshook.runtime.effects.programs.readers import accesses
    elif program in _SENDERS:
        from crosshook.runtime.effects.programs.senders import accesses
    elif program in programs.ARCHIVERS:
        from crosshook.runtime.effects.programs.archivers import accesses
    elif program == "git":
        from crosshook.runtime.effects.programs.git import accesses
    else:
        from crosshook.runtime.effects.programs.changers import accesses
    return accesses(command, survey)


def survey_accesses(program: str, command: SimpleCommand, survey: Survey) -> None:
    for action, arg in accesses_by(program, command, survey):
        if action == "run":
            survey.shell(arg, command.cwd, "bash")
        elif action == "fetch":
            survey.access(action, arg, command)
        elif arg:
            survey_path(action, arg, command, survey)


def survey_path(action: str, arg: str, command: SimpleCommand, survey: Survey, words: str = "") -> None:
    path = command.path(arg)
    if arg.endswith("/") and action == "delete-tree":
        path = path.rstrip("/") + "/*"  # the slash follows a link, and leaves `/` when a variable is empty
    own = [command] if command.name == "find" else []
    if is_known(path):
        survey.access(action, path, command, words, own)
        return
    if (guess := survey.with_root(path)) != path:
        survey.access(action, guess, command, words, own)
    patterns, listers = _listed(path, survey)
    if len(patterns) > _MAX_PATTERNS:
        survey.access("unreadable", "it names too many places to search", command)
        del patterns[_MAX_PATTERNS:]
    for pattern in patterns:  # deleting all that a search finds is as good as recursion
        survey.access("delete-tree" if action == "delete" else action, pattern, command, words, listers)
    if not patterns:
        survey.access(action, path, command, words, own)


def _listed(path: str, survey: Survey) -> tuple[list[str], list[SimpleCommand]]:
    """The patterns that it stands for, and the commands that print the names."""
    marks, walk = placeholders(path), survey.walk
    if not marks or not path.startswith(marks[0]) or marks[0] not in walk.origins:
        return [], []
    from crosshook.runtime.effects.programs.listings import listed_by, writers_of

    stream = walk.origins[marks[0]]
    if stream not in survey.memo:
        writers = writers_of(stream, walk)
        survey.memo[stream] = (
            list(dict.fromkeys(each for writer in writers for each in listed_by(writer, walk))),
            writers,
        )
    patterns, writers = survey.memo[stream]
    patterns, rest = patterns[: _MAX_PATTERNS + 1], path[len(marks[0]) :]
    if rest not in ("", "/*"):  # `$dir/build` is some part of each, and `$file.bak` another file
        patterns = [pattern.replace("*", marks[0]) for pattern in patterns]
    return [pattern + rest for pattern in patterns], writers if not rest else [_NO_SIEVE]


def survey_redirection(action: str, path: str, words: str, writer: SimpleCommand | None, survey: Survey) -> None:
    if action == "read":
        # `< file` is a read when the program prints its input. Any other program is using the file.
        users = _stdin_users(survey).get(path, [])
        if any(user.name in programs.NETWORK and user.args[:1] not in _LOGGING_IN for user in users):
            action = "send"
        elif users and not any(user.name in programs.READERS or user.name in _ECHOERS for user in users):
            return
        writer = users[-1] if users else None
    elif path.startswith(("/dev/tcp/", "/dev/udp/")):
        action = "send"
    if writer:
        words = f"{' '.join(writer.argv[:1])} {words}"
    for each in dict.fromkeys([path] if is_known(path) else [survey.with_root(path), path]):
        survey.access(action, each, writer, words)


def _stdin_users(survey: Survey) -> dict[str, list[SimpleCommand]]:
    key = ("stdin users", survey.walk)
    if key not in survey.memo:
        users: dict[str, list[SimpleCommand]] = {}
        for command in survey.walk.commands:
            if command.stdin.path:
                users.setdefault(command.stdin.path, []).append(command)
        survey.memo[key] = {path: commands[-16:] for path, commands in users.items()}
    found: dict[str, list[SimpleCommand]] = survey.memo[key]
    return found
