"""What a shell, git or an agent will run outside the sandbox. A name that ends in `/` is a folder."""

import glob
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import crosshook
from crosshook.adapters.registry import Agent, every_agent
from crosshook.commands.sandbox.mounts import real
from crosshook.config.scope import home_path
from crosshook.editing import git
from crosshook.runtime.engine.hooklist import LOCAL_LIST, LOCAL_SOURCE
from crosshook.runtime.matching.generated import GENERATED
from crosshook.runtime.store.repos import git_folder, own_git_folder, top_of

_IN_THE_HOME = """
    .profile .bash_profile .bash_login .bash_logout .bashrc .bash_aliases .bashrc.d .zshenv .zprofile .zshrc .zlogin
    .zlogout .oh-my-zsh .kshrc .cshrc .tcshrc .xprofile .config/fish .config/zsh .config/nushell .config/environment.d
    .config/autostart .config/systemd .gitconfig .config/git .local/bin
    .local/share/systemd .local/share/applications .local/share/bash-completion .cache/p10k-*
"""


def of_the_user() -> Iterator[str]:
    """Those that exist. They count where `writable` takes them in, or a link leads into the project."""
    for name in _IN_THE_HOME.split():
        path = home_path(f"~/{name}")
        for each in glob.glob(name.rpartition("/")[2], root_dir=path.parent, include_hidden=True):
            yield str(path.parent / each)
            yield from (str(link) for link in (path.parent / each).glob("*") if link.is_symlink())
    yield from filter(os.path.isabs, (os.environ.get(name, "") for name in ("ZDOTDIR", "BASH_ENV", "ENV")))


def programs(project: Path) -> Iterator[str]:
    """The folders on PATH, and crosshook itself. The project's own are what it installs packages into."""
    folders = [*os.get_exec_path(), sys.prefix, sys.base_prefix, str(Path(crosshook.__file__).parent)]
    return (each for each in folders if os.path.isabs(each) and not real(each).is_relative_to(project))


def of_an_agent(each: Agent) -> Iterator[str]:
    switches = [file for switch in each.data.get("off", ()) for file in switch.get("files", ())]
    for name in (*each.dialect.data.get("protect", ()), *switches, *each.facts("sandbox").get("run_later", ())):
        if name.startswith("~"):
            for path in {each.home_path(name), home_path(name, each.data.get("moved_by")), Path(name).expanduser()}:
                found = glob.glob(str(path)) if "*" in name else [str(path)]
                yield from (one + "/" * name.endswith("/") for one in found)


def of_every_agent() -> Iterator[str]:
    return (path for each in every_agent() for path in of_an_agent(each))


def personal_policy(project: Path) -> list[str]:
    return [str(project / LOCAL_SOURCE), str(project / ".crosshook" / LOCAL_LIST)]


def of_git(project: Path) -> Iterator[str]:
    """Tracked files are left out: over a read-only one, `git switch` succeeds and leaves the old text."""
    top, common = top_of(str(project)), git_folder(str(project))
    if not (top and common):
        return
    yield from [f"{top}/.git"] if not os.path.isdir(f"{top}/.git") or os.path.islink(f"{top}/.git") else []
    folders = [common, *map(str, _modules(Path(common)))]
    yield from (f"{folder}/{name}" for folder in folders for name in ("config", "hooks/"))
    own, by_worktree = real(own_git_folder(top)), git.ask(project, "config", "--bool", "extensions.worktreeConfig")
    yield from [f"{own}/config.worktree", f"{common}/config.worktree"] if by_worktree == b"true\n" else []
    for other in Path(common).glob("worktrees/*/gitdir"):
        if real(other.parent) == own:
            yield from (str(other), str(other.with_name("commondir")))
        elif not real(other.parent / other.read_text("utf-8", "surrogateescape").strip()).is_relative_to(project):
            yield f"{other.parent}/"
    origins = git.names(Path(top), "config", "--list", "--show-origin", "-z")[::2]
    named = {each.removeprefix("file:") for each in origins if each.startswith("file:")}
    includes = git.names(Path(top), "config", "--local", "--path", "-z", "--get-regexp", r"^include(if\..*)?\.path$")
    named |= {str(real(Path(common, each.partition("\n")[2]))) for each in includes}
    hooks = os.fsdecode(git.ask(Path(top), "config", "--path", "core.hooksPath") or b"").strip()
    hook_folders = [*(f"{each}/hooks" for each in folders), *([os.path.join(top, hooks)] if hooks else [])]
    named |= {str(real(each)) for folder in hook_folders for each in Path(folder).glob("*") if each.is_symlink()}
    for name in (*named, *([f"{hooks}/"] if hooks else [])):
        if not git.ask(Path(top), "--literal-pathspecs", "ls-files", "--", name):
            yield os.path.join(top, name)


def of_inner_repos(project: Path) -> Iterator[str]:
    """Two folders deep. Deeper ones are dependencies, which a build must be able to delete."""
    for folder in (*project.glob("*/.git/HEAD"), *project.glob("*/*/.git/HEAD")):
        if GENERATED.isdisjoint(folder.relative_to(project).parts):
            yield from (str(folder.with_name("config")), f"{folder.with_name('hooks')}/")


def redirects_git(project: Path) -> list[Path]:
    """Files that would send git to another config, and for which no stand-in is harmless."""
    common = git_folder(str(project))
    return [folder / "commondir" for folder in (Path(common), *_modules(Path(common)))] if common else []


def _modules(folder: Path) -> Iterator[Path]:
    for above, inner, files in os.walk(folder / "modules"):
        if "HEAD" in files and "objects" in inner:
            inner.clear()
            yield from (Path(above), *_modules(Path(above)))
