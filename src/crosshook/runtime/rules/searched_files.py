"""The files under a `read` rule from which a search of a whole folder would print a line."""

from __future__ import annotations

import os

from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.searching import MAX_FOLDERS
from crosshook.runtime.effects.shell.model import is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.matching.generated import GENERATED
from crosshook.runtime.matching.globs import is_glob
from crosshook.runtime.matching.spelling import is_within, on_disk
from crosshook.runtime.rules import searches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from crosshook.runtime.effects.call_effects import Effects
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.matching.paths import PathList
    from crosshook.runtime.rules.records import CompiledRule

    Meeting = Callable[[list[str]], Iterator[tuple[CompiledRule, str]]]  # the rules that these files meet

_NO_LINES = ("-c", "-q", "-l", "--count", "--quiet", "--files", "--files-with-matches", "--name-only")


def shown(
    commands: list[SimpleCommand], lists: list[PathList], meeting: Meeting, effects: Effects
) -> Iterator[tuple[CompiledRule, str]]:
    """For these searches, and for the call itself if it is a search tool's. An approval gains nothing by it."""
    found = [searches.of_a_command(each) for each in commands if _prints_lines(each)]
    tool = searches.of_a_tool(effects.event, effects.cwd) if effects.event.kind == "search" else None
    for search in (each for each in (*found, tool) if each and each.is_deep):
        met = set()
        for rule, path in meeting(list(_below(search, lists, effects.root))):
            is_new = rule["action"] != "approve" and rule["at"] not in met
            if is_new and search.opens(path) and _prints_from(path, search, effects):
                met.add(rule["at"])
                yield rule, path


def _prints_lines(command: SimpleCommand) -> bool:
    if command.remote or (command.name == "git" and Git(command).verb != "grep"):
        return False
    return not Options(command.args, "-e -f -g -t -m -A -B -C").has(*_NO_LINES)


def _below(search: searches.Search, lists: list[PathList], root: str) -> Iterator[str]:
    """The nearest folders first. A dependency or build folder is entered only if a rule names it, or a path in it."""
    tops = (_without_globs(path) for path in search.paths if is_known(path))
    waiting = list(dict.fromkeys(each for top in tops for each in (top, *[root] * is_within(root, top))))
    for count, folder in enumerate(waiting):
        try:
            entries = list(os.scandir(on_disk(folder))) if count < MAX_FOLDERS else []
        except (OSError, ValueError):
            continue
        for entry in entries:
            path = f"{folder.rstrip('/')}/{entry.name}"
            if not entry.is_dir(follow_symlinks=False):
                yield path
            elif (entry.name not in GENERATED and entry.name != ".git") or any(
                each.lists(path) or each.may_hold(path) for each in lists
            ):
                waiting.append(path)


def _without_globs(path: str) -> str:
    while is_glob(path) and "/" in path:
        path = path.rpartition("/")[0]
    return path or "/"


def _prints_from(path: str, search: searches.Search, effects: Effects) -> bool:
    from crosshook.runtime.secrets.real_values import text_of

    return search.prints_from(text_of(path), effects.memo) and not search.passes_over(path)
