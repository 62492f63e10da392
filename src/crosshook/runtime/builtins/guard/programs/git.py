"""Git's command line, and the files that its subcommands print, stage or rewrite."""

from __future__ import annotations

from crosshook.runtime.shell.model import resolve
from crosshook.runtime.shell.options import GIT_OPTIONS, Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.shell.model import Command

_VALUED = {
    "checkout": "-b -B --orphan --conflict",
    "switch": "-c -C --create --force-create",
    "restore": "-s --source",
    "clean": "-e --exclude",
    "push": "-o --push-option --repo --receive-pack",
    "commit": "-m -F -C -c --message --file --author",
    "grep": "-e -f -A -B -C -m",
    "log": "-S -G -n --grep --author --format --pretty",
}
_NAMES_ONLY = ("--stat", "--name-only", "--name-status", "--numstat", "--shortstat", "--quiet", "--no-patch", "-s")


class Git(Options):
    """A subcommand (`verb`), its options, the directory it works in, and the `-c` settings before it."""

    __slots__ = ("directory", "settings", "verb")

    def __init__(self, command: Command) -> None:
        outer = Options(command.args, GIT_OPTIONS, stop=True)
        self.verb = "".join(outer.operands[:1])
        super().__init__(outer.operands[1:], _VALUED.get(self.verb, ""))
        if self.has("-h") and self.verb != "grep":
            self.verb = "help"
        self.settings = [setting.lower() for setting in outer.values("-c")]
        self.directory = command.cwd
        for folder in outer.values("-C", "--work-tree"):
            self.directory = resolve(folder, self.directory)

    def path(self, arg: str) -> str:
        return resolve(arg, self.directory)


def accesses(command: Command, judge: Judge) -> Iterator[tuple[str, str]]:
    git = Git(command)
    if git.has("--dry-run") or (git.has("-n") and git.verb in ("add", "rm", "mv")):
        return
    if git.verb in ("apply", "mv"):
        from crosshook.runtime.builtins.guard.programs.changers import known_changes

        yield from known_changes(command, judge)
    action, files = _touched(git)
    yield from ((action, git.path(file)) for file in files if file)


def _touched(git: Git) -> tuple[str, list[str]]:
    verb, files = git.verb, git.operands
    if verb == "add" and git.has("-f", "--force"):
        return "send", [".env" if file == "." else file for file in files or ["."]]  # `.` takes all that is ignored
    if verb == "rm" and not git.has("--cached"):
        return "delete-tree" if git.has("-r") else "delete", files
    if verb == "checkout" or (verb == "restore" and (git.has("-W", "--worktree") or not git.has("-S", "--staged"))):
        return "edit", files
    if verb == "grep":
        return "read", files if git.has("-e", "-f") else files[1:]
    prints = verb in ("show", "diff", "blame") or (verb == "log" and git.has("-p", "--patch", "-u"))
    if (prints and not git.has(*_NAMES_ONLY)) or (verb == "cat-file" and not git.has("-e", "-t", "-s")):
        return "read", [file.rpartition(":")[2] for file in files if not file.startswith((":!", ":^", ":("))]
    return "", []
