"""Whether a call would show a real secret, going by today's files and environment."""

from __future__ import annotations

import os
import posixpath

from crosshook.runtime.builtins.guard import searches
from crosshook.runtime.builtins.guard.exposure import Flow, printed_variables
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.secret_files import is_secret
from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.matching.globs import is_glob, matches
from crosshook.runtime.matching.spelling import is_within, on_disk
from crosshook.runtime.secrets import hiding
from crosshook.runtime.secrets.real_values import text_of
from crosshook.runtime.store import asking_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.exposure import Lines
    from crosshook.runtime.effects.survey import Access

_MOST_LINES = 200


def by_a_search(command: SimpleCommand | None, judge: Judge) -> str | None:
    """The file from which it would. With no command, the call is the agent's own search tool."""
    event = judge.effects.event
    spoken = dialect.find(event.agent)
    skips = spoken.tools.get(event.tool or "", {}).get("skips", []) if spoken else []
    search = searches.of_a_command(command) if command else searches.of_a_tool(event, judge.cwd, skips)
    if search is None:
        return None
    listed = [each for each in judge.effects.accesses if each.command is command and each.listed]
    search.paths = [path for each in listed for path in _listed(each, judge)] if listed else search.paths
    named = [path for path in search.paths[:64] if os.path.isfile(on_disk(path))]
    holders = _holders(judge) if len(named) < len(search.paths) and searches.may_reach(search, judge.root) else []
    for path in dict.fromkeys([*named, *holders]):
        if not search.opens(path) or (
            path in named and not listed and is_secret(path, judge)
        ):  # which has a rule of its own
            continue
        lines, found = _secret_lines(path, judge)
        label = posixpath.relpath(path, command.cwd if command else judge.cwd)
        shown = [(f"./{label}:{at + 1}:{lines[at]}", s) for at, s in found if search.prints(lines, at, s, judge.memo)]
        shown = [(line.split(":", 2)[2], secret) for line, secret in shown] if search.paths == [path] else shown
        if shown and not _is_skipped(path, search, judge) and (not command or _reaches(command, shown, judge)):
            return label
    return None


def by_a_read(access: Access, judge: Judge) -> str | None:
    """The file and the lines with which it would. A secret file that is named has a rule of its own."""
    command, target = access.command, access.target
    paths = _listed(access, judge) if access.listed else [] if is_secret(target, judge) else [target]
    if is_glob(target) and not access.listed:
        paths.extend(filter(searches.Search([target], "").names, _holders(judge)))
    for path in paths:
        lines, found = _secret_lines(path, judge)
        found = [(at, secret) for at, secret in found if not (command and _is_dropped(at + 1, command))]
        if found and (not command or _reaches(command, [(lines[at], secret) for at, secret in found], judge)):
            numbers = sorted({at + 1 for at, _ in found})[:20]
            return f"{posixpath.relpath(path, judge.cwd)}, line {', '.join(map(str, numbers))}"
    return None


def _is_dropped(line: int, command: SimpleCommand) -> bool:
    steps = (step.strip() for arg in command.args for step in arg.split(";")) if command.name == "sed" else ()
    return f"{line}d" in steps


def _listed(access: Access, judge: Judge) -> list[str]:
    """The files with a secret that a `find` or the like may hand on."""
    folder, _, name = access.target.rpartition("/")
    found = [path for path in _holders(judge) if is_within(path, folder)]
    found = [path for path in found if not is_known(name) or matches(name, path.rpartition("/")[2])]
    if any(each.name in ("git", "rg", "fd") for each in access.listers):
        return [path for path in found if not asking_git.is_ignored(on_disk(folder), on_disk(path))]
    is_shallow = all(each.name == "ls" for each in access.listers)
    shows_all = not is_shallow or any(Options(each.args).has("-a", "-A") for each in access.listers)
    return [
        p
        for p in found
        if not is_shallow or (p.count("/") == folder.count("/") + 1 and (shows_all or f"{folder}/." not in p))
    ]


def by_a_diff(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    if git.has("--stat", "--name-only", "--name-status", "--numstat", "--shortstat", "--quiet", "--check"):
        return False
    options = ["--no-ext-diff", "--no-textconv", "--no-color", *git.flags & {"--cached", "--staged"}]
    operands = [each for each in git.operands if is_known(each) and each[:1] != "-"]
    text = (asking_git.ask(on_disk(git.directory), "diff", *options, *operands) or b"").decode(errors="replace")
    spans = judge.setup.secrets.spans(text)[:_MOST_LINES]
    lines = [(text[text.rfind("\n", 0, start) + 1 : end], text[start:end]) for start, end in spans]
    return bool(lines) and _reaches(command, lines, judge)


def by_compose(command: SimpleCommand, judge: Judge) -> bool:
    """It prints the services with the values that it has put in from `.env`."""
    lines = [(f"{v.name}: {v.text}", v.text) for v in judge.setup.secrets.values if v.source == command.path(".env")]
    return bool(lines) and _reaches(command, lines, judge)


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
        found = asking_git.names(on_disk(judge.root), *words, stdin=wanted.encode(errors="replace")) if wanted else []
        judge.memo["holders"] = [*known.files, *(f"{judge.root}/{name}" for name in found)]
    holders: list[str] = judge.memo["holders"]
    return holders


def _secret_lines(path: str, judge: Judge) -> tuple[list[str], list[tuple[int, str]]]:
    """Its lines, and each secret with the place of its line."""
    known, text = judge.setup.secrets, text_of(on_disk(path))
    spans = hiding.spans_in_a_file(path, text, known)
    found = [(text.count("\n", 0, start), text[start:end]) for start, end in spans[:_MOST_LINES]]
    return text.replace("\r\n", "\n").split("\n"), found


def _is_skipped(path: str, search: searches.Search, judge: Judge) -> bool:
    folder, _, name = on_disk(path).rpartition("/")
    if "untracked" in search.skips:
        return not asking_git.ask(folder, "ls-files", "--", f":(literal){name}")
    is_asked_for = search.names(path) or bool(search.includes)
    return "ignored" in search.skips and not is_asked_for and asking_git.is_ignored(folder, name)
