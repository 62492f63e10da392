"""Whether a call would show a real secret, going by today's files and environment."""

from __future__ import annotations

import os
import posixpath
import re

from crosshook.runtime.builtins.guard.exposure import Flow, printed_variables
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.secret_files import is_secret
from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.matching.generated import GENERATED
from crosshook.runtime.matching.globs import is_glob, matches
from crosshook.runtime.matching.spelling import is_within, on_disk
from crosshook.runtime.rules import searches
from crosshook.runtime.secrets import hiding
from crosshook.runtime.secrets.files import is_env_file
from crosshook.runtime.secrets.real_values import text_of
from crosshook.runtime.store import asking_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.exposure import Lines
    from crosshook.runtime.effects.survey import Access

_MOST_LINES, _MOST_COMMITS, _MOST_FILES, _MOST_CHARACTERS = 200, 200, 10_000, 64 << 20
_NO_TEXT = ("--name-only", "--name-status", "--quiet", "--check", "--no-patch", "-s")
_PATCH = ("-p", "-u", "--patch")
# The options that pick commits or changes. No other is handed to git, since some write files or start programs.
_PICKING = re.compile(
    r"-n?\d+|--max-count=\d+|--(all|cached|staged|first-parent)|-[SG].+|--(since|until|author|grep)=.+"
)


def by_a_search(command: SimpleCommand | None, judge: Judge) -> str | None:
    """The file from which it would. With no command, the call is the agent's own search tool."""
    search = searches.of_a_command(command) if command else searches.of_a_tool(judge.effects.event, judge.cwd)
    if search is None:
        return None
    listed = [each for each in judge.effects.accesses if each.command is command and each.listed]
    search.paths = [path for each in listed for path in _listed(each, judge)] if listed else search.paths
    named = [path for path in search.paths[:64] if os.path.isfile(on_disk(path))]
    is_wide = len(named) < len(search.paths) and searches.may_reach(search, judge.root)
    holders = [*_holders(judge), *_ignored_holders(search, judge)] if is_wide else []
    for path in dict.fromkeys([*named, *holders]):
        if not search.opens(path) or (
            path in named and not listed and is_secret(path, judge)
        ):  # which has a rule of its own
            continue
        lines, found = _secret_lines(path, judge)
        label = posixpath.relpath(path, command.cwd if command else judge.cwd)
        shown = [(f"./{label}:{at + 1}:{lines[at]}", s) for at, s in found if search.prints(lines, at, s, judge.memo)]
        shown = [(line.split(":", 2)[2], secret) for line, secret in shown] if search.paths == [path] else shown
        if shown and not search.passes_over(path) and (not command or _reaches(command, shown, judge)):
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
    """Of `git diff`, and of what prints earlier commits or files."""
    git = Git(command)
    words = _same_question(git, command)
    text = ((words and asking_git.ask(on_disk(git.directory), *words)) or b"").decode(errors="replace")
    spans = judge.setup.secrets.spans(text)[:_MOST_LINES]
    lines = [(text[text.rfind("\n", 0, start) + 1 : end], text[start:end]) for start, end in spans]
    return bool(lines) and _reaches(command, lines, judge)


def _same_question(git: Git, command: SimpleCommand) -> list[str] | None:
    """The words with which git prints us what it would print the agent. None if that holds no text of a file."""
    at = len(git.operands) if git.after_dashes is None else git.after_dashes
    operands = [each for each in git.operands[:at] if is_known(each) and each[:1] != "-"]
    paths = [] if git.after_dashes is None else ["--", *filter(is_known, git.operands[at:])]
    options = ["--no-ext-diff", "--no-textconv", "--no-color", *filter(_PICKING.fullmatch, command.args)]
    only_counts = git.has("--stat", "--numstat", "--shortstat") and not git.has(*_PATCH)
    if git.verb == "cat-file":
        return None if git.has("-e", "-t", "-s") or not operands else ["cat-file", "-p", operands[-1]]
    if git.verb == "blame":
        return ["blame", "--no-textconv", *operands[-1:], *paths]
    if only_counts or git.has(*_NO_TEXT) or (git.verb in ("log", "stash") and not git.has(*_PATCH)):
        return None
    if git.verb == "stash":
        return ["stash", "show", "-p", *options, *operands[1:]] if operands[:1] == ["show"] else None
    if git.verb == "log":
        counts = [count for count in git.values("-n") if count.isdecimal()] or [str(_MOST_COMMITS)]
        picks = [f"{name}{value}" for name, value in git.pairs if name in ("-S", "-G") and value]
        options = ["-p", f"-n{counts[-1]}", *options, *picks[-1:]]
    unsigned = ["--no-show-signature"] * (git.verb != "diff")
    return [git.verb, *unsigned, *options, *operands, *paths] if git.verb in ("diff", "show", "log") else None


def by_compose(command: SimpleCommand, judge: Judge) -> bool:
    """It prints the services with the values that it has put in from `.env`."""
    lines = [(f"{v.name}: {v.text}", v.text) for v in judge.setup.secrets.values if v.source == command.path(".env")]
    return bool(lines) and _reaches(command, lines, judge)


def by_the_environment(command: SimpleCommand, judge: Judge) -> bool:
    wanted = printed_variables(command, judge.walk)
    values = (each for each in judge.setup.secrets.values if each.source is None)
    lines = [(f"{each.name}={os.environ.get(each.name, '')}", each.name, each.text) for each in values]
    is_whole = wanted is None
    loaded = (each for each in judge.setup.secrets.values if each.source and is_env_file(each.source))
    lines += [("", each.name, each.text) for each in loaded if not is_whole]  # an earlier call may have loaded the file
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


def _ignored_holders(search: searches.Search, judge: Judge) -> list[str]:
    """The files that git ignores, such as logs, which the search opens and in which one of the values stands."""
    wanted = [each.text for each in judge.setup.secrets.values if each.distinctive]
    if not wanted or "untracked" in search.skips or ("ignored" in search.skips and not search.includes):
        return []
    listed = asking_git.names(on_disk(judge.root), "ls-files", "-zoi", "--exclude-standard", "--directory")
    waiting, found, left = [f"{judge.root}/{name.rstrip('/')}" for name in listed], [], _MOST_CHARACTERS
    for count, path in enumerate(waiting):
        if count > _MOST_FILES or left < 0:
            break
        if os.path.isdir(on_disk(path)):
            is_entered = path.rpartition("/")[2] not in GENERATED or any(is_within(top, path) for top in search.paths)
            waiting += [f"{path}/{name}" for name in _names_in(path)] if is_entered else []
        elif search.opens(path):
            text = text_of(path)
            left -= len(text)
            found += [path] * any(value in text for value in wanted)
    return found


def _names_in(folder: str) -> list[str]:
    try:
        return [] if os.path.islink(on_disk(folder)) else os.listdir(on_disk(folder))
    except OSError:
        return []
