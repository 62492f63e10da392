"""Whether a call would show a real secret, going by today's files and environment."""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard import searches
from crosshook.runtime.builtins.guard.exposure import Flow, printed_variables
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.secret_files import is_secret
from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.secrets import hiding
from crosshook.runtime.secrets.real_values import text_of
from crosshook.runtime.undo import asking_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.exposure import Lines

_MOST_LINES = 200


def by_a_search(command: SimpleCommand | None, judge: Judge) -> str | None:
    """The file from which it would. With no command, the call is the agent's own search tool."""
    event = judge.effects.event
    spoken = dialect.find(event.agent)
    skips = spoken.tools.get(event.tool or "", {}).get("skips", []) if spoken else []
    search = searches.of_a_command(command) if command else searches.of_a_tool(event, judge.cwd, skips)
    if search is None or not searches.may_reach(search, judge.root):
        return None
    named = [path for path in search.paths[:64] if os.path.isfile(on_disk(path))]
    holders = _holders(judge) if len(named) < len(search.paths) else []
    for path in dict.fromkeys([*named, *holders]):
        if not search.opens(path) or (path in named and is_secret(path, judge)):  # which has a rule of its own
            continue
        lines, found = _secret_lines(path, judge)
        label = os.path.relpath(path, command.cwd if command else judge.cwd)
        shown = [(f"./{label}:{at + 1}:{lines[at]}", s) for at, s in found if search.prints(lines, at, s, judge.memo)]
        shown = [(line.split(":", 2)[2], secret) for line, secret in shown] if search.paths == [path] else shown
        if shown and not _is_skipped(path, search, judge) and (not command or _reaches(command, shown, judge)):
            return label
    return None


def by_a_read(path: str, command: SimpleCommand | None, judge: Judge) -> list[int]:
    """The numbers of the lines with which it would, for a file that is not one of secrets."""
    lines, found = _secret_lines(path, judge)
    if (
        not found
        or is_secret(path, judge)
        or (command and not _reaches(command, [(lines[n], s) for n, s in found], judge))
    ):
        return []
    return sorted({at + 1 for at, _ in found})


def by_the_environment(command: SimpleCommand, judge: Judge) -> bool:
    wanted = printed_variables(command, judge.walk)
    values = (each for each in judge.setup.secrets.values if each.source is None)
    lines = [(f"{each.name}={os.environ.get(each.name, '')}", each.name, each.text) for each in values]
    is_whole = wanted is None
    shown = [(line if is_whole else text, text) for line, name, text in lines if is_whole or name in (wanted or ())]
    return bool(shown) and _reaches(command, shown, judge)


def _reaches(command: SimpleCommand, lines: Lines, judge: Judge) -> bool:
    judge.rests_on_state = True
    return Flow(judge, "", has_names=True, lines=lines, trusts_programs=True).onwards(command, picked=True)


def _holders(judge: Judge) -> list[str]:
    """The secret files, and the files that git would take in which one of the values stands."""
    if "holders" not in judge.memo:
        known = judge.setup.secrets
        wanted = "\n".join(each.text for each in known.values if each.distinctive and "\n" not in each.text)
        words = ("grep", "-lIFz", "--untracked", "--no-color", "-f", "-")
        found = wanted and asking_git.ask(on_disk(judge.root), *words, stdin=wanted.encode(errors="replace"))
        judge.memo["holders"] = [
            *known.files,
            *(f"{judge.root}/{n}" for n in os.fsdecode(found or b"").split("\0")[:-1]),
        ]
    holders: list[str] = judge.memo["holders"]
    return holders


def _secret_lines(path: str, judge: Judge) -> tuple[list[str], list[tuple[int, str]]]:
    """Its lines, and each secret with the place of its line. In an ordinary file only a real value counts."""
    known, text = judge.setup.secrets, text_of(on_disk(path))
    spans = hiding.spans(text, known) if path in known.files else known.spans(text)
    found = [(text.count("\n", 0, start), text[start:end]) for start, end in spans[:_MOST_LINES]]
    return text.replace("\r\n", "\n").split("\n"), found


def _is_skipped(path: str, search: searches.Search, judge: Judge) -> bool:
    folder, _, name = on_disk(path).rpartition("/")
    if "untracked" in search.skips:
        return not asking_git.ask(folder, "ls-files", "--", f":(literal){name}")
    is_asked_for = search.names(path) or bool(search.includes)
    return "ignored" in search.skips and not is_asked_for and bool(asking_git.ask(folder, "check-ignore", "--", name))
