"""The files on a list from which a search of a whole folder would print a line."""

from __future__ import annotations

import fnmatch
import os
import re

from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.searching import MAX_FOLDERS
from crosshook.runtime.effects.shell.model import is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.matching.generated import GENERATED
from crosshook.runtime.matching.globs import is_glob
from crosshook.runtime.matching.paths import folded
from crosshook.runtime.matching.spelling import is_within, on_disk
from crosshook.runtime.rules import searches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from crosshook.runtime.effects.call_effects import Effects
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.matching.paths import PathList

_NO_LINES = ("-c", "-q", "-l", "--count", "--quiet", "--files", "--files-with-matches", "--name-only")


def printed_from(command: SimpleCommand | None, lists: list[PathList], effects: Effects) -> Iterator[str]:
    """The listed files from which this search would print. With no command, it is the agent's own search tool."""
    from crosshook.runtime.secrets.real_values import text_of

    if command and not _prints_lines(command):
        return
    search = searches.of_a_command(command) if command else searches.of_a_tool(effects.event, effects.cwd)
    if not (search and search.is_deep and lists):
        return
    for path in _below(search, lists, effects.root):
        is_opened = search.opens(path) and any(each.lists(path, is_folder=False) for each in lists)
        if is_opened and search.prints_from(text_of(path), effects.memo) and not search.passes_over(path):
            yield path


def _prints_lines(command: SimpleCommand) -> bool:
    if command.remote or (command.name == "git" and Git(command).verb != "grep"):
        return False
    return not Options(command.args, "-e -f -g -t -m -A -B -C").has(*_NO_LINES)


def _below(search: searches.Search, lists: list[PathList], root: str) -> Iterator[str]:
    """The files that may be listed, nearest first. A dependency or build folder is entered only where it is named."""
    is_named = _name_test(lists)
    tops = (_without_globs(path) for path in search.paths if is_known(path))
    starts = dict.fromkeys(each for top in tops for each in (top, *[root] * is_within(root, top)))
    waiting = [(top, any(map(is_named, top.split("/")))) for top in starts]
    for count, (folder, is_below_a_name) in enumerate(waiting):
        try:
            entries = list(os.scandir(on_disk(folder))) if count < MAX_FOLDERS else []
        except (OSError, ValueError):
            continue
        for entry in entries:
            path, may_be_listed = f"{folder.rstrip('/')}/{entry.name}", is_below_a_name or is_named(entry.name)
            if not entry.is_dir(follow_symlinks=False):
                yield from [path] * may_be_listed
            elif (entry.name not in GENERATED and entry.name != ".git") or any(
                each.lists(path) or each.may_hold(path) for each in lists
            ):
                waiting.append((path, may_be_listed))


def _name_test(lists: list[PathList]) -> Callable[[str], bool]:
    """Some step of each listed path passes it. That spares most files the slow test against every line."""
    globs = {re.sub(r"[\[\\].*", "*", name) for each in lists for name in each.last_names()}
    expression = re.compile("|".join(map(fnmatch.translate, sorted(globs))) or "(?!)")
    return lambda name: bool(expression.match(folded(name)))


def _without_globs(path: str) -> str:
    while is_glob(path) and "/" in path:
        path = path.rpartition("/")[0]
    return path or "/"
