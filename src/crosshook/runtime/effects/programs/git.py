"""Git's command line, and the files that its subcommands print, stage or rewrite."""

from __future__ import annotations

import os

from crosshook.runtime.effects.programs.copying import as_accesses, changes_in_patch, destinations, text_of
from crosshook.runtime.effects.shell.model import SimpleCommand, resolve
from crosshook.runtime.effects.shell.options import GIT_OPTIONS, Options
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.values import FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.model import Walk
    from crosshook.runtime.effects.survey import Survey

_VALUED = {
    "apply": "-p --directory --exclude --include",
    "subtree": "-P --prefix",
    "checkout": "-b -B --orphan --conflict -U --unified --inter-hunk-context --pathspec-from-file",
    "switch": "-c -C --create --force-create",
    "restore": "-s --source --conflict -U --unified --inter-hunk-context --pathspec-from-file",
    "clean": "-e --exclude",
    "push": "-o --push-option --repo --receive-pack",
    "commit": "-m -F -C -c --message --file --author",
    "stash": "-m --message",
    "rebase": "--onto -x --exec -s --strategy -X --strategy-option",
    "grep": "-e -f -A -B -C -m",
    "log": "-S -G -n --grep --author --format --pretty",
}
_SHORTENED = {
    "reset": ("--hard",),
    "push": ("--delete", "--mirror", "--force"),
    **dict.fromkeys(("clean", "checkout", "worktree", "branch"), ("--force", "--delete", "--dry-run")),
    "switch": ("--discard-changes",),
}
_UNSTASH = ("stash", ["branch"])
_NAMES_ONLY = ("--stat", "--name-only", "--name-status", "--numstat", "--shortstat", "--quiet", "--no-patch", "-s")


class Git(Options):
    """A subcommand (`verb`), its options, the directory it works in, and the `-c` settings before it."""

    __slots__ = ("directory", "settings", "verb", "windows")

    def __init__(self, command: SimpleCommand) -> None:
        outer = Options(command.args, GIT_OPTIONS, stop=True)
        self.verb = "".join(outer.operands[:1])
        super().__init__(outer.operands[1:], _VALUED.get(self.verb, ""))
        if self.verb in _SHORTENED:  # git takes any start of a long option that is not ambiguous
            cut = [flag for flag in self.flags if len(flag) > 3 and flag[1] == "-"]
            self.flags.update(full for full in _SHORTENED[self.verb] for flag in cut if full.startswith(flag))
        if self.has("-h") and self.verb != "grep":
            self.verb = "help"
        self.settings = [setting.lower() for setting in outer.values("-c")]
        self.directory, self.windows = command.cwd, command.windows
        for folder in outer.values("-C", "--work-tree"):
            self.directory = self.path(folder)

    def path(self, arg: str) -> str:
        return resolve(arg, self.directory, self.windows)

    def renames(self, command: SimpleCommand) -> list[FileChange]:
        """What `git mv` moves."""
        move = SimpleCommand(["mv"], self.directory, command.stdin, command.stdout, command)
        pairs = [] if self.has("-n", "--dry-run") else destinations(move, self)
        return [FileChange(self.path(source), "rename", path) for source, path in pairs]

    def switches_to(self) -> str | None:
        """The branch that it checks out: empty when the words do not tell, and None when it is no switch."""
        operands = self.operands
        if self.verb == "branch" and self.has("-m", "-M", "--move") and operands:
            return operands[0] if len(operands) == 1 else ""
        if (self.verb, len(operands)) in (("rebase", 2), ("symbolic-ref", 2)) or (self.verb, operands[:1]) == _UNSTASH:
            return "".join(operands[1:2]).removeprefix("refs/heads/")
        if self.verb not in ("checkout", "switch") or self.after_dashes is not None:
            return None
        made = self.value("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
        if made or len(self.operands) != 1 or (self.verb == "checkout" and self._is_path(self.operands[0])):
            return made
        if self.has("-t", "--track"):
            return operands[0].removeprefix("refs/").removeprefix("remotes/").partition("/")[2]
        return "" if self.has("--detach", "-d") else self.operands[0].strip("-")

    def checked_out_paths(self) -> list[str]:
        if self.after_dashes is not None:
            return self.operands[self.after_dashes :]
        return self.operands if self.operands and self._is_path(self.operands[0]) else self.operands[1:]

    def _is_path(self, word: str) -> bool:
        """Git itself takes the word for a branch if there is one of that name, which the words do not tell."""
        name = word.rpartition("/")[2]
        has_suffix = "." in name and name.rpartition(".")[2][:2].isalpha() and name[-2:] != ".x"
        return (
            word.startswith((".", ":/", "/")) or "*" in word or has_suffix or os.path.lexists(on_disk(self.path(word)))
        )


def accesses(command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    git = Git(command)
    if git.has("--dry-run") or (git.has("-n") and git.verb in ("add", "rm", "mv")):
        return
    if git.verb in ("apply", "mv"):
        yield from as_accesses(applied_by(git, command, survey.walk) if git.verb == "apply" else git.renames(command))
    action, files = _touched(git)
    yield from ((action, git.path(file)) for file in files if file)


def _touched(git: Git) -> tuple[str, list[str]]:
    verb, files = git.verb, git.operands
    if verb == "add" and git.has("-f", "--force"):
        return "send", [".env" if file == "." else file for file in files or ["."]]  # `.` takes all that is ignored
    if verb == "rm" and not git.has("--cached"):
        return "delete-tree" if git.has("-r") else "delete", files
    if verb == "checkout":
        return "edit", git.checked_out_paths()
    if verb == "restore" and (git.has("-W", "--worktree") or not git.has("-S", "--staged")):
        return "edit", files
    if verb == "grep":
        return "read", files if git.has("-e", "-f") else files[1:]
    prints = verb in ("show", "diff", "blame") or (verb == "log" and git.has("-p", "--patch", "-u"))
    if (prints and not git.has(*_NAMES_ONLY)) or (verb == "cat-file" and not git.has("-e", "-t", "-s")):
        return "read", [file.rpartition(":")[2] for file in files if not file.startswith((":!", ":^", ":("))]
    return "", []


def applied_by(git: Git, command: SimpleCommand, found: Walk) -> list[FileChange]:
    if git.has("--check", "--stat", "--numstat", "--summary") and not git.has("--apply"):
        return []
    root = git.path(git.value("--directory") or ".")
    texts = [text_of(file, command, found, git.directory) for file in git.operands or ["-"]]
    return [change for text in texts for change in changes_in_patch(text, root, git.value("-p"))]
