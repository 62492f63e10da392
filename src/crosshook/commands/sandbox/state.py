"""The state folder as a run sees it: this project's part, and a store of stops and grants of its own."""

import os
from pathlib import Path

from crosshook.commands.sandbox.mounts import How, Mount, Mounts, real
from crosshook.runtime.store import answers
from crosshook.runtime.store.folders import (
    SANDBOXES,
    USUAL_BASES,
    make_private_folder,
    repo_key,
    state_folder,
    state_home,
    walls_file,
)
from crosshook.runtime.store.repos import main_checkout
from crosshook.runtime.store.worktrees import checkouts


def usual_folder(kind: str) -> str:
    """Ours where no variable has moved it."""
    return os.path.expanduser(f"{USUAL_BASES[kind]}/crosshook")


def show_only_its_own(mounts: Mounts, project: Path, notes_folder: Path) -> None:
    root, main, home = str(project), main_checkout(str(project)), real(state_home())
    own = home / SANDBOXES / repo_key(main)
    for folder in (home, real(usual_folder("state"))):
        mounts.forget_below(folder)
        mounts[folder] = Mount(How.HIDDEN)
    mounts[home] = Mount(How.OPEN, own)
    within = [each for each in checkouts(root) if real(each).is_relative_to(project)]
    shown = {name: home / name for name in (Path(state_folder(each)).name for each in (main, *within))}
    shown |= {Path(answers.folder()).name: own / "answers", Path(walls_file()).parent.name: notes_folder}
    for name, source in shown.items():
        if (own / name).is_symlink():  # left by an earlier run, to have us mount something else
            (own / name).unlink()
        make_private_folder(str(own / name))
        make_private_folder(str(source))
        mounts[home / name] = Mount(How.OPEN, source)
    for given in answers.grants():
        if not given["once"] and given["root"] in checkouts(root):
            answers.keep_grant(given, str(own / "answers"))
