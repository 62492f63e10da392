"""What one tool call would run, read, write and fetch."""

from __future__ import annotations

import os

from crosshook.runtime.effects import programs
from crosshook.runtime.effects.following import ShellSurvey
from crosshook.runtime.effects.shell.model import MADE_BY_MKTEMP, OPEN, SOME, is_known, placeholders, shown
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.matching.globs import is_glob
from crosshook.runtime.matching.spelling import absolute, anchored, is_within, on_disk, portable, real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator

    from crosshook.runtime.effects.programs.sieves import Sieve
    from crosshook.runtime.effects.shell.model import SimpleCommand, Walk
    from crosshook.runtime.event import Event
    from crosshook.runtime.matching.checkouts import Checkouts
    from crosshook.runtime.matching.paths import PathList

_READS = ("read", "send", "move", "link")  # a move or a link takes the text out from under its name
_WRITES = ("create", "overwrite", "edit", "delete", "delete-tree", "move", "unpack")
_TREES = ("delete-tree", "move")
# Any other program that we know nothing of is taken to read each existing file that it is given.
_NOT_READERS = programs.READERS | names(
    "[ basename cd chmod dirname du echo find ls mkdir printf pushd realpath rm rmdir stat tee test touch"
)
_MESSAGE_OPTIONS = "-m --message --title --body --grep"
_FOLDER_OPTIONS = {"git": "-C", "make": "-C --directory", "npm": "--prefix", "pnpm": "-C --dir", "yarn": "--cwd"}
_NEW = "$(mktemp)"  # how a folder that the call makes for itself is shown
_MAX_TAKEN_ALONG = 20_000


def effects_of(event: Event, root: str) -> Effects:
    """Worked out once for an Event, which all that judge a call share."""
    kept: dict[str, Effects] = vars(event).setdefault("_effects", {})
    if root not in kept:
        kept[root] = Effects(event, root)
    return kept[root]


class Effects(ShellSurvey):
    """`problem` says why some of the command could not be read. Paths are absolute, and globs are expanded."""

    def __init__(self, event: Event, root: str, home: str | None = None) -> None:
        super().__init__(root, event.cwd, home)
        self.event = event
        self.unsearched: dict[str, list[tuple[str, str]]] = {"read": [], "write": []}  # a folder, and a name in it
        self._unsure: set[str] = set()
        self.assumed_branch: str | None = None  # for a trial: take the project to be on this branch
        if event.kind == "shell":
            self.shell(event.command or "", absolute(event.workdir or ".", event.cwd or self.cwd), event.shell)
            for url in event.urls:
                self.access("fetch", url, None, f"{event.tool} {url}")
        elif event.kind:
            from crosshook.runtime.effects.tool_calls import survey_tool_call

            survey_tool_call(event, self)
        self.accesses = [each for _, _, each in self.steps if isinstance(each, Access)]
        self.redirections = [file for walk in self.walks for file in walk.files]
        self.problem: str | None = next((each.target for each in self.accesses if each.action == "unreadable"), None)

    @property
    def checkouts(self) -> Checkouts:
        if "checkouts" not in self.memo:
            from crosshook.runtime.matching.checkouts import Checkouts

            self.memo["checkouts"] = Checkouts(self.root)
        found: Checkouts = self.memo["checkouts"]
        return found

    def is_spelt_out(self, command: SimpleCommand) -> bool:
        """Whether its `spans` are places in the event's own command."""
        return self.event.kind == "shell" and command in self.walks[0].commands

    def command_lines(self) -> list[tuple[list[str], SimpleCommand]]:
        """Each argv. A program that is only known when it runs, `$(which x)`, counts as each word of its source."""
        lines = []
        for command in self.run:
            spellings = list(dict.fromkeys([command.argv[0], command.name] if command.windows else command.argv[:1]))
            if not is_known(command.argv[0]):
                spellings += "".join(" " if char in "$(){}`'\":" else char for char in shown(command.argv[0])).split()
            lines += [([shown(program), *map(shown, command.args)], command) for program in spellings[:32]]
        return lines

    def written(self) -> list[str]:
        return self._paths(_WRITES)

    def taken_along(self, lists: Callable[[], Collection[PathList]]) -> list[str]:
        """The files in each folder that is removed or moved, where it may hold what a list names."""
        trees = self._paths(_TREES)
        wanted = lists() if trees else ()
        return [file for tree in trees for file in self.files_below(tree, wanted)]

    def files_below(self, tree: str, lists: Collection[PathList]) -> list[str]:
        """A name that counts at any depth is looked for in the project, but for its dependency and build folders."""
        from crosshook.runtime.matching.generated import GENERATED

        found: list[str] = []
        left_out = {*GENERATED, ".git"}
        at_any_depth, root = any(each.has_any_depth for each in lists), self.root.rstrip("/") + "/"
        for parent, folders, files in os.walk(on_disk(tree)):
            here = portable(parent)
            own = (self.checkouts.twin(here) or here) + "/"
            leads_on = any(each.may_hold(spelt) for each in lists for spelt in {here, real(here)}) or (
                at_any_depth and own.startswith(root) and left_out.isdisjoint(own[len(root) :].split("/"))
            )
            if len(found) > _MAX_TAKEN_ALONG:
                self.unsearched["write"] += [(here, "*")] * leads_on
            elif leads_on or (found and own.rstrip("/").rpartition("/")[2] not in GENERATED):
                found += [portable(os.path.join(parent, name)) for name in files + folders]
            if not leads_on or (here, "*") in self.unsearched["write"][-1:]:
                folders.clear()
        return found

    def is_certain(self, path: str) -> bool:
        """False for one with a part that only running would tell, which could lead anywhere."""
        plain = (MADE_BY_MKTEMP, SOME, *(mark for walk in self.walks for mark in walk.plain)) if OPEN in path else ()
        return path not in self._unsure and all(mark in plain for mark in placeholders(path))

    def read(self) -> list[str]:
        paths = self._paths(_READS)
        if self.event.kind == "search" and not self.event.files:
            paths.append(self.cwd)
        paths += [file.path for file in self.redirections if file.path and file.mode == "<"]
        paths += [path for command in self.commands for path in self._given_files(command)]
        return list(dict.fromkeys(paths))

    def fetched(self) -> list[str]:
        """A fetch tool that names no address, such as a web search, gives an empty one."""
        urls = [shown(access.target) for access in self.accesses if access.action == "fetch"]
        return urls or ([""] if self.event.kind == "fetch" else [])

    def places(self) -> list[str]:
        """Those of the whole call, and those of each command in it."""
        return self._once("places", lambda: [*{p: 0 for each in (None, *self.commands) for p in self.places_of(each)}])

    def places_of(self, command: SimpleCommand | None) -> list[str]:
        """Where one command runs and the files that it names; or the same for the whole call."""
        if command is None:
            return [self.cwd, *self.written(), *self.read()]
        return self._once(("places", command), lambda: self._find_places(command))

    def _find_places(self, command: SimpleCommand) -> list[str]:
        own = [a.target for a in self.accesses if a.command is command and a.action in (*_READS, *_WRITES)]
        return [*self._with_expansions(self._folders_of(command)), *own, *self._given_files(command)]

    def spellings(self, path: str) -> list[str]:
        """The path, and last where its links lead."""
        return self._once(("spellings", path), lambda: list(dict.fromkeys((portable(path), real(portable(path))))))

    def may_reach(self, listed: PathList, command: SimpleCommand | None = None) -> bool:
        """Whether the call, or one command, may touch what is listed though none of its places shows that."""
        folders = self._once(("reached", command), lambda: self._find_reached(command))
        return any(listed.may_hold(each) for folder in folders for each in self.spellings(folder))

    def _find_reached(self, command: SimpleCommand | None) -> list[str]:
        trees = [a.target for a in self.accesses if a.action in _TREES and command in (None, a.command)]
        folders = [*self.unsure_folders(command), *self._with_expansions(trees)]
        return [folder.removesuffix("/*") for folder in folders if is_known(folder)]

    def unsure_folders(self, command: SimpleCommand | None = None) -> list[str]:
        """Where only running would tell a command's folder: the nearest folder above it that is known."""
        if command is None and self.problem:
            return ["/"]
        commands = [each for each in ([command] if command else self.commands) if not each.remote]
        unknown = (folder for each in commands for folder in self._folders_of(each) if not is_known(folder))
        return [each.partition(OPEN)[0].rpartition("/")[0] or "/" for each in unknown if _NEW not in shown(each)]

    def _folders_of(self, command: SimpleCommand) -> list[str]:
        option = _FOLDER_OPTIONS.get(command.name, "")
        moved = [command.path(each) for each in Options(command.args, option).values(*option.split())]
        return list({each: 0 for folder in moved or [command.cwd] for each in (self.with_root(folder), folder)})

    def _paths(self, actions: tuple[str, ...]) -> list[str]:
        return self._once(("paths", actions), lambda: self._find_paths(actions))

    def _once(self, key: object, find: Callable[[], list[str]]) -> list[str]:
        """Globs and `find` search the disk, so each list is worked out once for all rules."""
        if key not in self.memo:
            self.memo[key] = find()
        return list(self.memo[key])

    def _find_paths(self, actions: tuple[str, ...]) -> list[str]:
        paths, subject, links = [], "read" if actions == _READS else "write", list[tuple[str, str]]()
        for walk, _, access in self.steps:
            if not isinstance(access, Access) or (access.command and access.command.remote):
                continue
            if access.action == "made" and access.command and access.command.name == "ln":
                links += _link_made(access.command, *access.target)
            elif access.action in actions:
                path = anchored(shown(access.target), self.cwd)
                self._unsure.update([] if self.is_certain(access.target) else [path])
                paths += [path, *(to + path[len(link) :] for link, to in links[-16:] if is_within(path, link))]
                if access.listed:
                    paths += self._listed(access, walk, subject)
                elif access.command:
                    paths += self._expanded(path, subject)
        return list(dict.fromkeys(paths))

    def _listed(self, access: Access, walk: Walk, subject: str) -> list[str]:
        from crosshook.runtime.effects.programs.sieves import Sieve

        key = ("sieve", *access.listers)
        sieve = self.memo.get(key) or self.memo.setdefault(key, Sieve(list(access.listers), walk))
        path = anchored(shown(access.target.replace(SOME, "*")), self.cwd)
        return self._expanded(self._at_any_depth(path), subject, sieve) + self._expanded(path, subject, sieve)

    def _at_any_depth(self, path: str) -> str:
        """As for `find -name`. Of a search from above the project, the project is what counts."""
        start, _, name = path.rpartition("/")
        return f"{self.root if is_within(self.root, start or '/') else start}/**/{name}"

    def _given_files(self, command: SimpleCommand) -> Iterator[str]:
        for path in _given_names(command):
            yield from [path] if os.path.lexists(on_disk(path)) else self._expanded(path, "read")

    def _with_expansions(self, paths: list[str]) -> list[str]:
        return [each for path in paths for each in (path, *self._expanded(path, "read"))]

    def _expanded(self, path: str, subject: str, sieve: Sieve | None = None) -> list[str]:
        if not is_glob(path):
            return []
        from crosshook.runtime.effects.searching import Search

        key = ("search", path, sieve)
        search: Search = self.memo.get(key) or self.memo.setdefault(key, Search(path, sieve))
        self.unsearched[subject] += [(folder, search.name) for folder in search.left]
        return search.found


def mentions_sandbox(event: Event) -> bool:
    """Whether a shell call has an argument about its sandbox, which may be a request to leave it."""
    arguments = event.input if event.kind == "shell" and isinstance(event.input, dict) else {}
    return any("sandbox" in key.lower() or "escalat" in key for key in arguments)


def _link_made(command: SimpleCommand, link: str, sources: list[str]) -> list[tuple[str, str]]:
    """Its path, and where it leads. A symbolic link's text counts from the link's own folder."""
    options = Options(command.args)
    typed = [each for each in options.operands if command.path(each) in sources]
    is_relative = options.has("-s", "--symbolic") and not options.has("-r", "--relative")
    targets = [absolute(each, link.rpartition("/")[0]) for each in typed] if is_relative else sources
    return [(shown(link), shown(each)) for each in targets]


def _given_names(command: SimpleCommand) -> Iterator[str]:
    is_cmdlet = command.windows and command.name[:1].isupper()
    if command.name in _NOT_READERS or command.remote or command.wraps or is_cmdlet:
        return
    messages = Options(command.args, _MESSAGE_OPTIONS).values(*_MESSAGE_OPTIONS.split())
    for arg in command.args:
        if arg not in messages or command.name not in ("git", "gh", "glab"):
            yield from map(command.path, {arg, arg.rpartition("=")[2].lstrip("@"), arg.rpartition(":")[2]} - {""})
