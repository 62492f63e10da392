"""Works out what one run can write and read. Each step overrides those before it."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from crosshook.adapters.registry import Agent, every_agent
from crosshook.commands.sandbox import logins, run_later, ssh, state
from crosshook.commands.sandbox.accepting import Policy
from crosshook.commands.sandbox.mounts import IN_MEMORY, How, Mount, Mounts, real
from crosshook.commands.sandbox.stand_ins import StandIns
from crosshook.config.scope import home_path
from crosshook.editing import git
from crosshook.runtime.engine.ancestry import is_named
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.sandbox import caches
from crosshook.runtime.sandbox.planted import ignoring
from crosshook.runtime.secrets.in_text import find
from crosshook.runtime.store.folders import (
    own_folder,
    state_home,
)
from crosshook.runtime.store.repos import git_folder, top_of

_NPM_LOGINS = ("_auth", "_password", "private key")
_STARTERS = ("env", "npx", "bunx", "pnpm", "pnpx", "yarn", "uvx", "uv", "pipx", "node", "mise", "nice", "timeout")


def agent_started_by(command: Sequence[str]) -> Agent | None:
    words = command[:6] if os.path.basename(command[0]) in _STARTERS else command[:1]
    for word in (os.path.basename(each).partition("@")[0] for each in words):
        for each in every_agent():
            if any(is_named(word, program) for program in each.data.get("programs", ())):
                return each
    return None


class Layout:
    """`scratch` is a folder that is dropped when the run ends."""

    def __init__(self, project: Path, agent: Agent | None, policy: Policy, scratch: Path, stand_ins: StandIns) -> None:
        self.mounts = Mounts()
        #: What no mount can hold, and so is compared when the run ends.
        self.watched: list[Path] = run_later.redirects_git(project)
        self.notes_folder = scratch / "run"
        self._project, self._agent, self._policy = project, agent, policy
        self._scratch, self._stand_ins = scratch, stand_ins
        self._state = [real(each) for each in _state_of(agent)] if agent else []
        self._open_the_usual()
        self._hide_logins()
        self._keep_what_runs_later()
        self._follow_the_policy()
        self._have_git_ignore_the_hidden()
        self._keep_our_own()
        state.show_only_its_own(self.mounts, project, self.notes_folder)
        self.mounts.pin_the_folders_above()

    def _open(self, paths: Iterable[Path], *, making: bool = False) -> None:
        for path in map(real, paths):
            if making:
                self._stand_ins.make(path, is_folder=True)
            if path.exists() and not real(Path.home()).is_relative_to(path):
                self.mounts[path] = Mount(How.OPEN)

    def _open_the_usual(self) -> None:
        home, named = real(Path.home()), [os.environ.get(name, "") for name in ("TMPDIR", *caches.NAMED_BY)]
        for temp in map(real, ("/tmp", "/var/tmp")):
            self.mounts.update({temp: Mount(How.OPEN)} if temp.is_dir() else {})
            # Work that happens to lie in there is no scratch space.
            for work in (each for each in (home, self._project) if temp in each.parents):
                self.mounts[temp / work.relative_to(temp).parts[0]] = Mount(How.OUTSIDE)
        usual = [folder for folders in caches.CACHES.values() for folder in folders]
        self._open(Path(each).expanduser() for each in usual)
        self._open(home_path(each, caches.MOVED_BY) for each in usual)
        self._open((home_path(each, caches.MOVED_BY) for each in caches.in_use()), making=True)
        self._open([*map(Path, filter(os.path.isabs, named)), *self._state], making=True)
        if shutil.which("uv"):  # uvx takes a lock there, though it installs nothing
            self._stand_ins.make(
                lock := real(home_path("~/.local/share/uv/tools/.lock", caches.MOVED_BY)), is_folder=False
            )
            self._stand_ins.make(lock.with_name(".gitignore"), is_folder=False)
            self._open([lock])
        common = git_folder(str(self._project))
        self._open([self._project, *([Path(common)] if common and Path(common, "HEAD").is_file() else [])])

    def _hide_logins(self) -> None:
        theirs = [each.home_path(name, own=True) for each in every_agent() for name in _logins_of(each)]
        own = [
            *self._state,
            *(real(self._agent.home_path(n, own=True)) for n in _logins_of(self._agent) if self._agent),
        ]
        skipped = {self._project, real(state_home()), real(Path.home() / ".ssh"), *self._state}
        for path in sorted(map(real, (*logins.expected(), *theirs, *logins.found(skipped)))):
            is_own = any(path.is_relative_to(each) for each in own) or self._project.is_relative_to(path)
            if not is_own and not self.mounts.at(path).how.hides:
                self.mounts[path] = Mount(How.HIDDEN)
        ssh.hide_keys(self.mounts, self._scratch)
        ssh.own_the_systems_config(self.mounts, self._scratch)
        self._keep_npms_settings(real(Path.home() / ".npmrc"))

    def _keep_npms_settings(self, file: Path) -> None:
        """Without them npm would take a company's packages from the public registry."""
        if file.is_file() and os.access(file, os.R_OK):
            lines = file.read_text("utf-8", "surrogateescape").splitlines(keepends=True)
            plain = [each for each in lines if not (find(each) or any(key in each.lower() for key in _NPM_LOGINS))]
            (copy := self._scratch / "npmrc").write_text("".join(plain), "utf-8", "surrogateescape")
            self.mounts[file] = Mount(How.HIDDEN if plain != lines else How.OUTSIDE, copy)

    def _keep(self, names: Iterable[str], how: How = How.KEPT, *, making: bool = False) -> None:
        for name in names:
            path = real(name)
            if os.path.islink(link := name.rstrip("/")) and self.mounts.is_really_written(real(Path(link).parent)):
                self.watched.append(Path(link))
            if self.mounts.is_really_written(path) and (path not in self.mounts or how == How.OURS):
                if making:
                    self._stand_ins.make(path, is_folder=name.endswith("/"))
                self.mounts[path] = Mount(how)

    def _keep_what_runs_later(self) -> None:
        self._open([path for path in self._policy.writable if not self.mounts.at(path).how.hides], making=True)
        facts = self._agent.facts("sandbox") if self._agent else {}
        if self._agent:
            for number, name in enumerate(facts.get("own_copy", ())):
                self._stand_ins.make(file := real(self._agent.home_path(name)), is_folder=False)
                self.mounts[file] = Mount(How.OPEN, Path(shutil.copy(file, self._scratch / f"copy-{number}")))
            self._give_empty(self._agent.home_path(name) for name in facts.get("private", ()) if name[0] == "~")
            sockets = (path for folder in self._state for path in folder.glob("*") if path.is_socket())
            self.mounts.update(dict.fromkeys(map(real, sockets), Mount(How.HIDDEN)))  # a daemon's, which runs outside
            unheld = [self._agent.home_path(name) for name in facts.get("no_stand_in", ())]
            self.watched += unheld
            self._keep((each for each in run_later.of_an_agent(self._agent) if Path(each) not in unheld), making=True)
        in_temp = [name for name in facts.get("private", ()) if name[0] == "/"]
        for folder in (Path(name.replace("UID", str(os.getuid()))) for name in in_temp):
            folder.mkdir(0o700, exist_ok=True)  # no stand-in, as runs from other homes rest on it too
            self.mounts[real(folder)] = IN_MEMORY  # Codex would try to cover the source of any other
        self._keep([*run_later.of_git(self._project), *run_later.of_inner_repos(self._project)], making=True)
        self._keep([*run_later.of_the_user(), *run_later.of_every_agent(), *run_later.programs(self._project)])

    def _give_empty(self, folders: Iterable[Path]) -> None:
        for folder in map(real, folders):
            if self.mounts.is_really_written(folder):
                self._stand_ins.make(folder, is_folder=True)
                (empty := self._scratch / f"empty-{len(self.mounts)}").mkdir(0o700)
                self.mounts[folder] = Mount(How.OPEN, empty)

    def _follow_the_policy(self) -> None:
        """To name a protected place, or one in it, opens that. A folder that only holds one does not."""
        for path in self._policy.writable:
            if self.mounts.get(path, Mount(How.OPEN)).source:  # the real one is shown, so what stood in it goes
                self.mounts.forget_below(path)
            self.mounts[path] = Mount(How.OPEN, path if self.mounts.at(path.parent).source else None)
            if self.mounts.is_really_written(path.parent):  # as a mount, it could not be saved by rename
                del self.mounts[path]
        for path in self._policy.hide:
            spared = [each for each in (self._project, *self._state, *self._policy.writable) if path in each.parents]
            self.mounts.forget_below(path, spared)
            if not self.mounts.at(path.parent).how.hides:
                self.mounts[path] = Mount(How.LISTED)

    def _have_git_ignore_the_hidden(self) -> None:
        """A hidden file is a device, which `git add -A` refuses."""
        top, common = top_of(str(self._project)), git_folder(str(self._project))
        hidden = [path for path in self._policy.hide if top and path.is_relative_to(top) and path.is_file()]
        if top and common and hidden:
            self._stand_ins.make(file := real(Path(common, "info/exclude")), is_folder=False)
            names = [str(path.relative_to(top)) for path in hidden]
            (copy := self._scratch / "exclude").write_bytes(file.read_bytes() + b"\n" + ignoring(names))
            self.mounts[file] = Mount(How.KEPT, copy)
            if tracked := git.names(Path(top), "--literal-pathspecs", "ls-files", "-z", "--", *names):
                raise CrosshookError(
                    f'"hide" names {tracked[0]}, which git tracks, so its text would still be in the history and git '
                    "would fail on it. Take it out of git, or out of that list"
                )

    def _keep_our_own(self) -> None:
        ours = {
            f"{folder}/"
            for folder in (
                own_folder("config"),
                own_folder("cache"),
                state.usual_folder("config"),
                state.usual_folder("cache"),
            )
        }
        for temp in filter(os.path.isdir, ("/tmp", os.environ.get("TMPDIR", ""))):  # the launcher's second choice
            ours.add(fallback := f"{temp}/crosshook-{os.getuid()}/")
            os.makedirs(fallback, 0o700, exist_ok=True)
        for folder in ours:
            self.mounts.forget_below(real(folder))
        self._give_empty([Path(own_folder("cache"), "code")])
        self._keep(ours, How.OURS, making=True)
        linked = (str(each) for each in Path(own_folder("config")).glob("*") if each.is_symlink())
        self._keep([*linked, *run_later.personal_policy(self._project)], How.OURS)


def _state_of(each: Agent) -> list[Path]:
    names = (*each.data.get("folders", ()), *each.facts("sandbox").get("state", ()))
    return [
        each.home_path(name, own=True) if name[:8] != "~/.local" else home_path(name, caches.MOVED_BY) for name in names
    ]


def _logins_of(each: Agent | None) -> list[str]:
    return each.facts("sandbox").get("logins", []) if each else []
