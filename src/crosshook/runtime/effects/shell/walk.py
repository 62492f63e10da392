"""Follows a shell text as the shell would, without running anything.

    found = walk("cd app && sudo rm -r $tmp/x", "/repo")
    [(command.argv, command.cwd) for command in found.commands]     # cd, sudo and rm; see `model`

Every branch is taken, and a statement gives a command for each thing that it may come to: see `scope`.
A function's body runs at each call, or once at the end if nothing calls it.
"""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import OPEN, SimpleCommand, Walk
from crosshook.runtime.effects.shell.scope import Scope
from crosshook.runtime.effects.shell.walker import Walker
from crosshook.runtime.matching.spelling import WINDOWS, home_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    Reading = tuple[list[tuple[str, ...]], list[tuple[str, str | None]]]

_CMDLET_ENDS = (
    "-item -childitem -content -location -expression -webrequest -restmethod out-file select-string format-volume "
    "clear-disk -computer start-process iwr irm"
)


def walk(text: str, cwd: str | None = None, variables: dict[str, str] | None = None, shell: str | None = None) -> Walk:
    """Every simple command that `text` would run from `cwd`. Never raises: see `Walk.problem`.

    `variables` are those known at the start; by default only HOME, from this process. `shell` is an Event's.
    Not every agent says which shell it uses. On Windows the text is then read in both languages; elsewhere, as
    PowerShell too if it plainly is that.
    """
    if variables is None:
        variables = {"HOME": home_folder()}
    walker = Walker(text, _follow_windows)
    text = text.lstrip("\ufeff").replace("\0", "").replace(OPEN, "\ufffd")
    language = language_of(shell, cwd)
    walker.start(text, cwd, variables, language)
    found = walker.walk
    if language == "sh":
        is_foreign = any(_is_for_windows(each, text) for each in found.commands)
        other = "powershell" if is_foreign and not walker.gave_up else None
    else:
        other = "sh" if shell is None and not walker.gave_up else None
    if other:
        problem, found.problem = found.problem, None
        first = _reading(found)
        walker.start(text, cwd, variables, other)
        if other == "sh" and not (found.problem or walker.gave_up):
            _drop_the_first(first, found, is_impossible=bool(problem and found.heredocs), is_alike="\\" not in text)
        found.problem = found.problem if walker.gave_up else found.problem and problem
    return found


def _reading(found: Walk) -> Reading:
    commands = [(each.cwd, each.name, *each.argv) for each in found.commands]
    return commands, [(each.mode, each.path) for each in found.files]


def _drop_the_first(first: Reading, found: Walk, *, is_impossible: bool, is_alike: bool) -> None:
    """PowerShell's reading goes if it has nothing of its own, or if the text has a heredoc, which it cannot run."""
    commands, files = first
    if is_impossible or (is_alike and _reading(found) == (commands * 2, files * 2)):
        del found.commands[: len(commands)], found.files[: len(files)]


def _is_for_windows(command: SimpleCommand, text: str) -> bool:
    name = command.name.lower()
    if name in ("rd", "rmdir", "del", "erase", "format", "robocopy", "reg", "icacls", "takeown", "powershell", "cmd"):
        has_switch = any(arg[:1] == "/" and arg.lower().lstrip("/") in ("s", "q", "f", "mir") for arg in command.args)
        return ":\\" in text or has_switch or name in ("format", "robocopy")
    return name.endswith(tuple(_CMDLET_ENDS.split())) and not command.parent


def language_of(shell: str | None, cwd: str | None) -> str:
    """Where a tool does not name its shell, that is the system's own."""
    if shell is None and (WINDOWS or (cwd or "")[1:3] in (":/", ":\\")):
        return "powershell"
    return shell if shell in ("powershell", "cmd") else "sh"


def _follow_windows(language: str, text: str, scope: Scope, walker: Walker) -> None:
    from crosshook.runtime.effects.windows import cmd, powershell

    (cmd.follow if language == "cmd" else powershell.follow)(text, scope, walker)
