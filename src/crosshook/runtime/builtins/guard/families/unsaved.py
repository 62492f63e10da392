"""Narrow deletions that lose what git has no copy of."""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.places import is_made
from crosshook.runtime.builtins.guard.secret_files import is_secret_file
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.matching.globs import is_glob
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.secrets.files import has_secret_name, is_backup
from crosshook.runtime.store.sessions import OwnFiles

FAMILY = Family("unsaved")


def _has_text(path: str) -> bool:
    return os.path.isfile(on_disk(path)) and os.path.getsize(on_disk(path)) > 0


def _is_agents_own(path: str, judge: Judge) -> bool:
    """A file that it made in this session, and now names. A folder or a glob may take more than it has in mind."""
    return judge.session is not None and on_disk(path) in OwnFiles(judge.setup.root, judge.session)


@FAMILY.rule(
    "@delete @delete-tree @overwrite",
    "loses a file of secrets, of which git has no copy",
    "change only the lines that are meant, or move it to a .bak name",
    "ask",
)
def secret_file(access: Access, judge: Judge) -> bool:
    path, command = access.target, access.command
    if not is_secret_file(path, judge) or is_backup(path) or path.endswith("/.*") or judge.places.is_scratch(path):
        return False
    from crosshook.runtime.builtins.guard import live_git

    commands = judge.commands[:64]
    earlier = commands[: commands.index(command)] if command in commands else []
    if access.action == "overwrite" and not (command and command.name == "truncate"):
        # A line that first tests for the file, or reads it, is creating or editing it.
        users = [each for each in earlier if not each.wraps and each.name not in ("ls", "echo", "rm")]
        if any(each.path(arg) == path for each in users for arg in each.args[:16]):
            return False
        judge.rests_on_state = True
        if not (_has_text(path) or live_git.assumes_work(judge)):
            return False
    elif not _has_text(path) and (path in judge.made_from or path in judge.walk.written):
        return False  # the same line makes it
    elif os.path.islink(on_disk(path)):
        return False
    from crosshook.runtime.builtins.guard.undoing import not_made_by_the_session

    is_kept = live_git.was_saved(path, command, judge, by_git=False) or not not_made_by_the_session([path], judge)
    return not (is_kept or (judge.settings.git_excuses and live_git.is_committed(path, judge)))


@FAMILY.rule(
    "@delete @delete-tree",
    "deletes work that git has no copy of",
    "git add it first, which keeps a copy, or ask the user",
    "ask",
)
def files(access: Access, judge: Judge) -> bool | str:
    path, command = access.target.removesuffix("/*"), access.command
    if not judge.settings.live_git or not is_known(path) or (command and command.remote):
        return False
    top = judge.places.checkout_of(path)
    if top is None or is_made(path[len(top) :]) or "/.git/" in path + "/":
        return False
    if command and command.name == "git" and not {"-f", "-rf", "-fr", "--force"} & set(command.argv):
        return False  # git rm refuses by itself
    if access.action == "delete-tree" and judge.places.zone(access.target) != "project":
        return False  # another rule's
    from crosshook.runtime.builtins.guard import live_git

    if live_git.assumes_work(judge):
        return not live_git.was_saved(path, command, judge)
    judge.rests_on_state = True
    if not (access.listed or is_glob(path) or os.path.lexists(on_disk(path))) or live_git.was_saved(
        path, command, judge
    ):
        return False
    if not access.listed and _is_agents_own(path, judge):
        return False
    folder, _, name = access.target[len(top) :].rpartition("/")
    pattern = f"{folder}/**/{name}" if access.listed else f"{folder}/{name}"
    pattern = pattern.lstrip("/")
    wanted = [f":(literal){pattern}", f":(glob){pattern}", *[f":(glob){pattern}/**"] * (access.action == "delete-tree")]
    found = live_git.unsaved_files(top, wanted, judge)
    if found is not None and access.action == "delete-tree" and not access.listed:
        found += [each for each in live_git.ignored_files(top, wanted, judge) if has_secret_name(each.lower())]
    if found is None:
        return os.path.lexists(on_disk(top + "/.git"))
    # Git lists a repository within this one as a folder.
    lost = [each for each in found if not is_made(each) and (each.endswith("/") or _has_text(f"{top}/{each}"))]
    if lost:
        from crosshook.runtime.builtins.guard.undoing import not_made_by_the_session

        lost = [path[len(top) + 1 :] for path in not_made_by_the_session([f"{top}/{each}" for each in lost], judge)]
    return bool(lost) and f"{access} ({lost[0]}{f' and {len(lost) - 1} more' * (len(lost) > 1)})"


@FAMILY.rule(
    "@overwrite",
    "writes over work that git has no copy of, and that is too large for crosshook undo to keep",
    "move it aside first, or ask the user",
    "ask",
)
def too_large(access: Access, judge: Judge) -> bool:
    path = access.target
    if not _has_text(path) or not judge.settings.live_git:
        return False
    from crosshook.runtime.builtins.guard.undoing import settings_in_force

    top, settings = judge.places.checkout_of(path), settings_in_force(judge)
    if top is None or settings is None or os.path.getsize(on_disk(path)) <= settings.max_file_bytes:
        return False
    from crosshook.runtime.builtins.guard import live_git

    judge.rests_on_state = True
    is_safe = (
        is_made(path[len(top) :]) or _is_agents_own(path, judge) or live_git.was_saved(path, access.command, judge)
    )
    return not is_safe and not live_git.is_committed(path, judge)


@FAMILY.rule(
    "crosshook", "restores files over what somebody has changed since", "leave --force out, or ask the user", "ask"
)
def forced_undo(command: SimpleCommand, judge: Judge) -> bool:
    options = Options(command.args, "--repo")
    is_forced = any(len(flag) > 2 and "--force".startswith(flag) for flag in options.flags)
    return options.operands[:1] == ["undo"] and is_forced and not options.has("--dry-run")
