"""What a call may change, as far as can be told before it runs."""

from __future__ import annotations

import os

from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.call_effects import effects_of
from crosshook.runtime.effects.programs import READERS
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.undo import places, versions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.effects.shell.scanner import Node
    from crosshook.runtime.event import Event

# Whatever these write, their arguments show. Those that can run a script or another program are not among them.
_PLAIN = READERS - names("sed gsed awk gawk yq openssl gpg less more most view sort ag ack") | names(
    "[ basename cd date df dirname du echo false file id ls printenv printf ps pwd readlink realpath sleep stat test "
    "tr true type uname wc which whoami"
)
_PLAIN_GIT = names("blame diff log ls-files rev-parse show status")
_BRINGING = names("am checkout cherry-pick merge pull rebase reset restore revert stash submodule switch")
_DETACHING = names("nohup setsid disown daemonize screen tmux pm2 at systemd-run Start-Process Start-Job")
_BACKGROUND_KEYS = ("run_in_background", "is_background", "isBackground", "background", "detach")
_NO_FILES = ("/dev/", "/proc/", "/sys/")
_MAX_OUTSIDE = 2000


class Reach:
    """`is_whole` says that it may change any file. A call that was `rewritten` may."""

    def __init__(self, event: Event, root: str, *, rewritten: bool = False) -> None:
        self._event, self._root = event, os.path.realpath(root)
        spoken = dialect.find(event.agent)
        is_harmless = spoken is not None and event.tool in spoken.data.get("harmless_tools", ())
        if is_harmless or event.kind in (None, "read", "search", "fetch"):
            self.is_whole = self.may_write = False
            return
        self._effects = effects_of(event, root)
        is_plain = event.kind == "shell" and not self._effects.problem and all(map(_is_plain, self._effects.run))
        is_plain = is_plain and not self._effects.written()
        self.is_whole = rewritten or not (is_plain or (event.kind in ("write", "edit") and bool(event.files)))
        self.may_write = self.is_whole or not is_plain

    def paths(self) -> tuple[list[str], list[str]]:
        """Those that it names: in the project, from the root; and what is there to lose outside it."""
        from crosshook.runtime.undo.changed_files import name_of

        written = [on_disk(path) for path in self._effects.written()]
        ends = {each for path in written for each in (path, os.path.realpath(path))}
        spelt = {name_of(each, self._root) for each in ends}
        inside = sorted(name for name in spelt if not os.path.isabs(name))
        outside: list[str] = []
        for path in sorted(spelt.difference(inside)):
            if os.path.lexists(path) and not path.startswith(_NO_FILES) and not places.is_in_a_store(path):
                outside += [*versions.with_journals(path), *self._below(path, _MAX_OUTSIDE - len(outside))]
            inside += [""] * self._root.startswith(os.path.join(path, ""))
        return inside, list(dict.fromkeys(outside[:_MAX_OUTSIDE]))

    def _below(self, tree: str, most: int) -> list[str]:
        from crosshook.runtime.matching.generated import GENERATED

        is_taken = any(a.action in ("delete-tree", "move") for a in self._effects.accesses) and not os.path.islink(tree)
        found: list[str] = []
        for folder, folders, files in os.walk(tree) if is_taken else ():
            paths = {name: os.path.join(folder, name) for name in folders if name not in GENERATED}
            folders[:] = [name for name, path in paths.items() if path != self._root and not places.is_in_a_store(path)]
            found += [os.path.join(folder, name) for name in (*folders, *files)]
            if len(found) > most:
                break
        return found

    @property
    def is_by_git(self) -> bool:
        """Whether all that it changes is what git brings from a commit."""
        writers = [each for each in self._effects.run if not _is_plain(each) and not each.wraps]
        is_redirected = any(file.mode != "<" and file.path != "/dev/null" for file in self._effects.redirections)
        brings = any(_git_verb(each) in _BRINGING or each.argv[:3] == ["gh", "pr", "checkout"] for each in writers)
        others = (
            each for each in writers if _git_verb(each) not in (*_BRINGING, "fetch", "branch") and each.name != "gh"
        )
        return brings and not is_redirected and not any(others)

    @property
    def is_only_ours(self) -> bool:
        """Such as `crosshook sync`, which the guard has judged, and which is meant to change the wiring."""
        writers = [each for each in self._effects.run if not _is_plain(each) and not each.wraps]
        return bool(writers) and all(each.name == "crosshook" for each in writers)

    @property
    def outlives_its_call(self) -> bool:
        arguments = self._event.input if isinstance(self._event.input, dict) else {}
        if any(arguments.get(key) in (True, "true") for key in _BACKGROUND_KEYS) or arguments.get("mode") == "async":
            return True
        commands = self._effects.commands
        if any(each.name in _DETACHING for each in commands):
            return True
        if "&" not in (self._event.command or "") or (commands and commands[-1].argv == ["wait"]):
            return False
        from crosshook.runtime.effects.shell.parser import parse

        inner = [each.argv[-1] for each in commands if each.wraps and "-c" in each.argv]
        return any(_has_a_job(parse(text)[0]) for text in (self._event.command or "", *inner))


def _has_a_job(nodes: list[Node]) -> bool:
    return any(node.kind == "job" or _has_a_job(node.body) for node in nodes)


def _git_verb(command: SimpleCommand) -> str | None:
    if command.name != "git":
        return None
    from crosshook.runtime.effects.programs.git import Git

    return Git(command).verb


def _is_plain(command: SimpleCommand) -> bool:
    """By its bare name alone: `./cat` may be any script."""
    if command.env or command.argv[0] != command.name or any(arg.startswith("--pre") for arg in command.args):
        return False
    if command.name == "find":
        return not any(arg.startswith(("-exec", "-ok", "-delete", "-fprint", "-fls")) for arg in command.args)
    return command.name in _PLAIN or (command.name == "git" and "".join(command.args[:1]) in _PLAIN_GIT)
